"""What a person corrected or forgot stays that way."""

import pytest

from recollate.curate.correct.choices import Choices
from recollate.curate.forget import forget
from recollate.curate.revert import revert
from recollate.curate.unforget import unforget
from tests.correcting import RIGHT, WRONG, corrected, plant
from tests.home import append, note, read, write

RESET = "The staging database is reset every Monday morning.\n"


def watched(home, rule="correction-undone", **wanted):
    home.catch_up()
    return [each for each in home.suggestions(**wanted) if each.rule == rule]


def test_a_consolidator_that_restores_the_claim_is_answered_by_one_suggestion(home):
    folder = plant(home)
    corrected(home)
    after = home.files()
    for _ in range(2):
        assert watched(home) == []
        plant(home)
        [suggestion] = watched(home)
        assert suggestion.paths == [str(folder / "api.md"), str(folder / "MEMORY.md")]
        assert suggestion.fixes[0]["label"] == "Apply again"
        home.approve(suggestion)
        assert home.files() == after


def test_the_claim_is_seen_where_it_is_added_again_below_its_correction(home):
    path = plant(home) / "api.md"
    corrected(home)
    append(path, "\nSomething else.\n")
    assert watched(home) == []
    before = read(path)
    append(path, f"- {WRONG}\n")
    home.approve(*watched(home))
    assert read(path) == f"{before}- {RIGHT}\n" and watched(home) == []


def test_the_claim_is_seen_in_any_new_file(home):
    plant(home)
    corrected(home)
    path = write(home.project() / "GEMINI.md", f"{WRONG.lower()}\n")
    home.approve(*watched(home))
    assert read(path) == f"{RIGHT}\n"


@pytest.mark.parametrize("text", [note("api", body="About other things.\n"), None])
def test_a_correction_that_was_removed_or_deleted_is_put_back(home, text):
    path = plant(home) / "api.md"
    corrected(home)
    write(path, text) if text else path.unlink()
    home.approve(*watched(home))
    assert RIGHT in read(path) and watched(home) == []


def test_copies_that_were_left_out_are_not_nagged_about(home):
    plant(home), plant(home, "blog")
    rules = write(home.project() / "AGENTS.md", f"{WRONG}.\n")
    corrected(home, choices=Choices(leave_out=[str(rules)]))
    append(rules, "Be brief.\n")
    assert watched(home, doubtful=None) == []


def test_a_reverted_correction_is_watched_only_once_the_revert_is_reverted(home):
    plant(home)
    undone = home.do(revert, corrected(home).change_id)
    assert watched(home) == []
    home.do(revert, undone.change_id)
    plant(home)
    assert len(watched(home)) == 1


def test_a_claim_that_became_right_again_is_not_watched(home):
    plant(home)
    corrected(home)
    corrected(home, RIGHT, WRONG)
    assert watched(home) == []


def test_codex_is_sent_another_note_only_after_a_consolidation_that_kept_the_claim(home):
    summary = write(home.path / ".codex/memories/memory_summary.md", f"{WRONG}\n")
    corrected(home)
    assert watched(home) == []
    append(summary, "Consolidated.\n")
    home.approve(*watched(home))
    assert len(list(summary.parent.glob("extensions/ad_hoc/notes/*"))) == 2
    assert watched(home) == []


@pytest.mark.parametrize(
    ("name", "body"),
    [("reset", RESET), ("db", "Every Monday morning the **staging** database gets reset.\n")],
)
def test_a_forgotten_memory_that_returns_can_be_forgotten_again(home, name, body):
    write(home.auto_memory() / "reset.md", note("reset", body=RESET))
    home.catch_up()
    home.do(forget, home.ids("reset"))
    home.remember(*(f"other-{number}" for number in range(12)))
    path = write(home.auto_memory() / f"{name}.md", note(name, body=body))
    [suggestion] = watched(home, "forgotten-returned")
    home.approve(suggestion)
    assert not path.exists() and watched(home, "forgotten-returned") == []


def test_a_forgotten_fact_is_seen_in_an_indexs_own_lines(home):
    index = home.remember("other") / "MEMORY.md"
    write(index.with_name("reset.md"), note("reset", body=RESET))
    home.catch_up()
    home.do(forget, home.ids("reset"))
    append(index, f"- {RESET}")
    assert [each.paths for each in watched(home, "forgotten-returned")] == [[str(index)]]


def test_a_twin_that_stayed_a_new_fact_and_an_unforget_are_no_return(home):
    for name in ("reset", "twin"):
        twin = write(home.auto_memory() / f"{name}.md", note(name, body=RESET))
    home.catch_up()
    home.do(forget, home.ids("reset"))
    append(twin, "\n")
    write(twin.with_name("new.md"), note("new", body=RESET.replace("Monday", "Friday")))
    assert watched(home, "forgotten-returned") == []
    home.do(unforget, home.ids("reset"))
    append(twin.with_name("reset.md"), "\n")
    assert watched(home, "forgotten-returned") == []
