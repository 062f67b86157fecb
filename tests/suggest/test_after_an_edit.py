import random

import pytest
from sqlmodel import select

from recollate.store.suggestion_tables import State, Suggestion
from recollate.suggest import caches, findings, kept_views, ripples
from recollate.suggest.findings import is_behind, look_at_everything_again, refresh
from recollate.suggest.hindsight import verdicts
from recollate.suggest.rule import Fault
from tests.home import append, note, write
from tests.suggest.made_up import add_rule, only_rule

PROJECTS = ("shop", "blog", "atlas")
NAMES = ("deploys", "ports", "linting", "queue", "release-plan")
SENTENCES = (
    "Deploys are allowed on Friday.",
    "Deploys are not allowed on Friday.",
    "The staging database listens on port 5433.",
    "The staging database listens on port 6543.",
    "Format Python files with ruff before each commit.",
    "PR #41 is still open.",
    "PR #41 was merged.",
    "This supersedes [[queue]].",
    "See [[release-plan]].",
    "The variable `QUEUE_URL` was renamed to `BROKER_URL`.",
    "Workers read `QUEUE_URL` at start.",
    "Do not merge until 2021-03-04.",
)


def user_wide(home):
    return home.workspace.folder / "memory" / "users" / home.author.person_id


def pending(home):
    with home.workspace.reading() as session:
        assert not is_behind(session)
        found = session.exec(select(Suggestion).where(Suggestion.state == State.PENDING))
        return {each.id: each.model_dump(exclude={"since"}) for each in found}


def forget_all_that_is_known():
    caches.versions.let_go()
    caches._blanks.clear()


def change_something(home, draw):
    if draw.random() < 0.1:
        write(home.path / ".claude" / "CLAUDE.md", "\n\n".join(draw.sample(SENTENCES, 2)))
        return
    folder = draw.choice([*map(home.auto_memory, PROJECTS), user_wide(home), user_wide(home)])
    name, sentence = draw.choice(NAMES), draw.choice(SENTENCES)
    path, action = folder / f"{name}.md", draw.random()
    if not path.exists() or action < 0.4:
        write(path, note(name, sentence, f"{sentence}\n"))
    elif action < 0.7:
        append(path, f"\n{sentence}\n")
    elif action < 0.85 or folder == user_wide(home):
        path.unlink()
    else:
        write(folder / "MEMORY.md", f"- [{name}]({name}.md) — {sentence}\n")


@pytest.mark.parametrize(("seed", "few_files"), [(1, 0), (3, 500)])
def test_after_any_edits_the_findings_are_those_of_a_full_run(home, monkeypatch, seed, few_files):
    monkeypatch.setattr(ripples, "_FEW_FILES", few_files)
    monkeypatch.setattr(kept_views, "WORTH_KEEPING", few_files)
    draw, rules = random.Random(seed), set()
    for count in (25, *draw.choices([1, 1, 2], k=10)):
        for _ in range(count):
            change_something(home, draw)
        home.catch_up()
        refresh(home.workspace)
        found = pending(home)

        forget_all_that_is_known()
        look_at_everything_again(home.workspace)
        refresh(home.workspace)

        assert found == pending(home)
        rules |= {each["rule"] for each in found.values()}
    assert {"conflict", "duplicate"} <= rules


@pytest.fixture
def looked_at(home, monkeypatch):
    """Catches up, runs the rules, and returns the projects that they read."""
    monkeypatch.setattr(ripples, "_FEW_FILES", 0)
    names = []
    add_rule(monkeypatch, lambda scope: names.append(scope.scope.name) or [])
    for project, text in zip(PROJECTS, (SENTENCES[0], SENTENCES[4], "See [[tone]]."), strict=True):
        write(home.auto_memory(project) / "fact.md", note("fact", text, f"{text}\n"))

    def run():
        names.clear()
        home.catch_up()
        refresh(home.workspace)
        return set(names) & set(PROJECTS)

    assert run() == set(PROJECTS)
    return run


def test_a_user_wide_edit_reruns_only_the_projects_that_it_bears_on(home, looked_at):
    path = user_wide(home) / "tone.md"
    write(path, note("tone", "Answer tersely", "Answer tersely.\n"))
    assert looked_at() == {"atlas"}  # its link now leads somewhere

    append(path, "\nSpell colour the British way.\n")
    assert looked_at() == set()

    append(path, f"\n{SENTENCES[1]}\n")
    assert looked_at() == {"shop"} and home.suggestions(rules=["conflict"], doubtful=None)

    write(path, note("tone", "Answer tersely", "Answer tersely.\n"))
    assert looked_at() == {"shop"} and not home.suggestions(rules=["conflict"], doubtful=None)


@pytest.mark.parametrize("candidates", [(1,), (1, 16)])
def test_a_user_wide_copy_is_found_in_more_projects_than_one_search_gives(
    home, looked_at, monkeypatch, candidates
):
    monkeypatch.setattr(ripples, "_CANDIDATES", candidates)
    copy = note("port", SENTENCES[2], f"{SENTENCES[2]}\n")
    for project in PROJECTS:
        write(home.auto_memory(project) / "port.md", copy)
    looked_at()

    write(user_wide(home) / "port.md", copy)

    assert looked_at() == set(PROJECTS)


def test_a_new_user_wide_instruction_reruns_the_project_that_repeats_it(home, looked_at):
    write(home.path / ".claude" / "CLAUDE.md", f"{SENTENCES[4]}\n")
    assert looked_at() == {"blog"} and home.suggestions(rules=["restates-instructions"])


def test_a_user_wide_edit_during_a_run_is_not_lost(home, looked_at, monkeypatch):
    def save_meanwhile(_workspace):
        ripples.mark_ripples(home.workspace)
        append(user_wide(home) / "days.md", f"\n{SENTENCES[1]}\n")
        home.catch_up()

    write(user_wide(home) / "days.md", note("days", "Answer tersely", "Answer tersely.\n"))
    with monkeypatch.context() as once:
        once.setattr(findings, "mark_ripples", save_meanwhile)
        assert looked_at() == set()
    with home.workspace.reading() as session:
        assert is_behind(session)
    assert looked_at() == {"shop"}


def test_only_what_differs_is_stored_and_a_little_at_a_time(home, monkeypatch):
    def find(scope):
        for each in scope.notes:
            yield Fault(each.memory, [each.memory.path], each.document.body)

    def store_rows(session, ids, *more):
        stored.append(len(ids))
        store(session, ids, *more)

    stored, store = [], findings.store_rows
    monkeypatch.setattr(findings, "store_rows", store_rows)
    monkeypatch.setattr(findings, "_MOST_STORED_AT_ONCE", 2)
    add_rule(monkeypatch, find)
    only_rule(monkeypatch)
    home.indexed(*"abcde")
    refresh(home.workspace)
    home.edit("a", text="Changed.\n")
    refresh(home.workspace)
    assert stored == [2, 2, 1, 1] and len(pending(home)) == 5


def test_the_caches_hold_the_largest_scope_and_little_more(home, monkeypatch):
    monkeypatch.setattr(caches, "_SPARE_CHARACTERS", 600)
    forget_all_that_is_known()
    for project in PROJECTS:
        home.indexed(*(f"{project}-{number}" for number in range(4)), project=project)
    refresh(home.workspace)
    assert len(caches.versions._documents) == 4


@pytest.mark.parametrize(("projects", "held"), [(4, 16), (5, 0)])
def test_the_caches_hold_four_scopes_of_a_size(home, monkeypatch, projects, held):
    monkeypatch.setattr(caches, "_LEAST_SPARE_CHARACTERS", 600)
    for project in range(projects):
        home.indexed(*(f"n{project}-{number}" for number in range(4)), project=f"p{project}")
    forget_all_that_is_known()
    refresh(home.workspace)
    assert len(caches.versions._documents) == held


def test_a_text_that_said_nothing_is_not_read_again_once_it_was_let_go(monkeypatch):
    plain, telling = "The build is fixed by hand.", "This supersedes [[queue]]."
    found = [verdicts.mentions(text) for text in (plain, telling)]
    caches.versions.let_go()
    read, blocks = [], verdicts.blocks
    monkeypatch.setattr(verdicts, "blocks", lambda text: read.append(text) or blocks(text))

    assert [verdicts.mentions(text) for text in (plain, telling)] == found and read == [telling]
