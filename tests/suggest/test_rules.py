import pytest

from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.errors import Conflict, Invalid, NotFound
from recollate.suggest.check import scratch_workspace
from recollate.suggest.decide import reject
from recollate.suggest.findings import refresh
from recollate.suggest.listing import Tray, list_suggestions
from recollate.suggest.undo import undo
from tests.home import TOKEN, append, note, read, write

INDEX = "- [alpha](alpha.md) — About alpha\n- [beta](beta.md) — About beta\n"


def push_pin_down(home, folder):
    home.do(pin, home.ids("beta"))
    write(folder / "MEMORY.md", INDEX)


# For each rule: what makes the fault, the file that the fix mends, and what it then holds.
FAULTS = {
    "no-pointer": (
        lambda _, folder: write(folder / "c.md", note("c")),
        "MEMORY.md",
        INDEX + "- [c](c.md) — A note\n",
    ),
    "dead-pointer": (
        lambda _, folder: append(folder / "MEMORY.md", "- [Gone](gone.md)\n- Fact\n"),
        "MEMORY.md",
        INDEX + "- Fact\n",
    ),
    "broken-link": (
        lambda _, folder: append(folder / "beta.md", "[[nowhere|See]] [[alpha]] `[[code]]`\n"),
        "beta.md",
        "See [[alpha]] `[[code]]`\n",
    ),
    "bad-frontmatter": (
        lambda _, folder: write(folder / "beta.md", note("beta", "Rule: run tests")),
        "beta.md",
        'description: "Rule: run tests"\n',
    ),
    "index-limit": (
        lambda _, folder: write(folder / "MEMORY.md", "- Fact\n" * 199 + INDEX),
        "MEMORY.md",
        "About alpha / [beta](beta.md)",
    ),
    "pin-not-on-top": (push_pin_down, "MEMORY.md", "About beta\n- [alpha]"),
}


@pytest.fixture
def folder(home):
    folder = home.indexed("alpha", "beta")
    assert home.suggestions() == []
    return folder


def only_suggestion(home):
    home.catch_up()
    [suggestion] = home.suggestions()
    return suggestion


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_is_found_can_be_rejected_and_has_a_revertible_fix(home, folder, rule):
    make, file, mended = FAULTS[rule]
    make(home, folder)
    faulty, found = home.files(), only_suggestion(home)
    assert (found.rule, found.paths[0], home.files()) == (rule, str(folder / file), faulty)

    home.do(reject, [found.id])
    home.edit("alpha", text="Unrelated\n")
    assert (home.suggestions(), len(home.suggestions(tray=Tray.DECIDED))) == ([], 1)
    home.do(undo, [found.id])

    faulty, change = home.files(), home.approve(found).change_id
    assert mended in read(folder / file)
    assert home.suggestions() == []
    home.do(revert, change)
    assert (home.files(), only_suggestion(home).id) == (faulty, found.id)


def test_a_misspelt_link_is_led_to_the_memory_but_never_to_another_number(home, folder):
    home.remember("release-phase-2")
    append(folder / "beta.md", "[[relase-phase-2]] [[release-phase-3]]\n")
    home.catch_up()
    home.approve(*home.suggestions())
    assert read(folder / "beta.md").endswith("[[release-phase-2]] release-phase-3\n")


def test_links_that_are_left_open_by_habit_are_folded_away_unless_misspelt(home, folder):
    append(folder / "alpha.md", "[[to-write]] [[CLAUDE.md]]\n")
    assert "[[to-write]]" in only_suggestion(home).message
    append(folder / "beta.md", "[[a-skill]]\n")
    write(folder / "c.md", note("c", body="[[alphaa]]\n"))
    append(folder / "MEMORY.md", "- [c](c.md)\n")
    assert "[[alphaa]]" in only_suggestion(home).message
    assert len(home.suggestions(rules=["broken-link"], doubtful=True)) == 3


def test_a_memory_in_a_table_or_marked_as_superseded_needs_no_pointer(home, folder):
    write(folder / "c.md", note("c"))
    write(folder / "d.md", note("d", "Superseded by alpha"))
    append(folder / "MEMORY.md", "\n| File | About |\n|---|---|\n| c.md | Carts |\n")
    home.catch_up()
    assert home.suggestions(doubtful=False) == []
    assert len(home.suggestions(rules=["no-pointer"], doubtful=True)) == 1


def test_accepting_every_fix_for_a_moved_file_leaves_it_one_pointer(home, folder):
    (folder / "sub").mkdir()
    for old, new in (("beta.md", "sub/beta.md"), ("sub/beta.md", "beta.md")):
        (folder / old).rename(folder / new)
        home.catch_up()
        found = home.suggestions()
        home.approve(*(found if new == "beta.md" else found[::-1]))
        assert read(folder / "MEMORY.md") == INDEX.replace("beta.md", new)


@pytest.mark.parametrize(
    ("rule", "mend"),
    [
        ("broken-link", lambda home, _: home.remember("nowhere")),
        ("dead-pointer", lambda _, folder: write(folder / "gone.md", note("gone"))),
        ("no-pointer", lambda _, folder: append(folder / "MEMORY.md", "- [c](c.md)\n")),
    ],
)
def test_a_fix_for_what_was_mended_a_moment_ago_changes_nothing(home, folder, rule, mend):
    FAULTS[rule][0](home, folder)
    found = only_suggestion(home)
    mend(home, folder)
    before = home.files()
    with pytest.raises((Conflict, NotFound), match="mended"):
        home.approve(found)
    assert home.files() == before


def test_an_index_that_cannot_be_made_to_fit_has_no_fix(home, folder):
    append(folder / "MEMORY.md", "- Fact\n" * 300)
    with pytest.raises(Invalid, match="no safe fix"):
        home.approve(only_suggestion(home))


def test_a_date_that_we_cannot_read_is_no_fault_of_the_frontmatter(home, folder):
    write(folder / "beta.md", "---\nname: beta\ndate: 03/04/2025\n---\nText\n")
    home.catch_up()
    assert home.suggestions() == []


def test_a_block_that_is_never_closed_is_closed(home, folder):
    write(folder / "beta.md", "---\nname: beta\n\nText\n")
    home.approve(only_suggestion(home))
    assert read(folder / "beta.md") == "---\nname: beta\n---\n\nText\n"


def test_a_fix_beside_a_secret_neither_shows_it_nor_writes_it_masked(home, folder):
    append(folder / "MEMORY.md", f"- Use {TOKEN}\n- [{TOKEN}](gone.md)\n")
    found = only_suggestion(home)
    assert TOKEN not in repr(found)
    home.approve(found)
    assert read(folder / "MEMORY.md") == f"{INDEX}- Use {TOKEN}\n"


def test_checking_a_folder_finds_the_same_and_stores_nothing(home):
    folder = home.remember("a")
    append(folder / "MEMORY.md", "- [Gone](gone.md)\n")
    before = home.files()
    with scratch_workspace(str(folder)) as workspace:
        refresh(workspace)
        with workspace.reading() as session:
            assert [each.rule for each in list_suggestions(session)] == ["dead-pointer"]
    assert (home.files(), home.data.exists()) == (before, False)


def test_a_file_of_countless_broken_links_gets_a_hundred_suggestions(home):
    write(home.remember("a") / "a.md", " ".join(f"[[gone-{n}]]" for n in range(150)))
    home.catch_up()
    assert len(home.suggestions(rules=["broken-link"], doubtful=None)) == 100
