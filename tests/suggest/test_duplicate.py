import pytest

from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.preferences import AGENTS_ENABLED, set_preference
from recollate.curate.revert import revert
from recollate.files.document import Fields
from recollate.suggest.decide import reject
from tests.home import append, git, note, read, write
from tests.suggest.stores import found, jot, left, stems

FACT = "Use pnpm for every install in the storefront. Running npm creates a second lockfile."


def test_a_merge_keeps_one_mends_links_and_pointers_and_can_be_reverted(home):
    jot(home, "installs", FACT)
    jot(home, "packages", FACT)
    guide = jot(home, "guide", "Start with [[installs]] or [[packages]].", "Where to begin")
    [suggestion] = found(home, "duplicate", doubtful=False)
    gone, kept = stems(suggestion)
    before = home.files()

    outcome = home.approve(suggestion)

    assert left(home) == sorted(["guide", kept])
    assert gone not in read(guide) + read(guide.with_name("MEMORY.md"))
    home.do(revert, outcome.change_id)
    assert home.files() == before


def test_eight_hundred_copies_are_one_suggestion(home):
    folder = home.auto_memory()
    for number in range(800):
        text = FACT.replace("every", "each") if number % 3 else FACT
        write(folder / f"copy-{number}.md", note(f"copy-{number}", "Installs", text))

    [suggestion] = found(home, "duplicate")

    assert len(suggestion.paths) == 800
    assert "and 798 more" in suggestion.message
    assert not suggestion.is_doubtful


def test_notes_that_differ_only_in_a_number_are_one_doubtful_suggestion(home):
    for number in range(30):
        jot(home, f"run-{number}", f"The import finished after {number + 20} minutes.")

    [suggestion] = found(home, "duplicate")

    assert suggestion.is_doubtful
    assert found(home, "conflict") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            FACT,
            "use **pnpm** for all installs in the storefront.\r\nnpm leaves a second lockfile",
        ),
        ("コミットの前に必ずリンターを実行する。", "コミットの前に、必ずリンターを実行すること。"),
        ("Don't commit generated files.", "Never commit the generated files."),
    ],
)
def test_a_slight_rewording_is_unfolded(home, first, second):
    jot(home, "first", first)
    jot(home, "second", second)

    assert len(found(home, "duplicate", doubtful=False)) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Deploys are allowed.", "Deploys are not allowed."),
        (
            "The queue worker pool holds 10 connections.",
            "The queue worker pool holds 60 connections.",
        ),
        ("Nightly deploys are allowed.", "Nightly deploys are allowed on staging."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Run the linter before the formatter.", "Run the formatter before the linter."),
        ("Clean up with git branch -d daily.", "Clean up with git branch -D daily."),
        ("The firmware is written in C.", "The firmware is written in C++."),
        ("Phase 2 of the import is done.", "Phase 3 of the import is done."),
    ],
)
def test_texts_that_say_something_else_are_never_sure_duplicates(home, first, second):
    jot(home, "first", first)
    jot(home, "second", second)

    assert found(home, "duplicate", doubtful=False) == []


def test_one_body_under_two_subjects_is_no_sure_duplicate(home):
    body = "Restart it with systemctl after changing its unit file, then tail the journal."
    jot(home, "orders", body, "Restarting the orders service")
    jot(home, "billing", body, "Restarting the billing service")

    assert found(home, "duplicate", doubtful=False) == []


def test_a_paraphrase_is_doubtful_and_its_merge_keeps_what_only_the_other_says(home):
    jot(home, "sample-data", "Run `make fixtures` to load sample data into the local database.")
    body = "An empty local database gets its sample data from `make fixtures`. Allow ten minutes."
    jot(home, "empty-database", body, "Filling the local database")
    [suggestion] = found(home, "duplicate")
    assert suggestion.is_doubtful

    home.approve(suggestion)

    [name] = left(home)
    assert "Allow ten minutes." in read(home.auto_memory() / f"{name}.md")


def test_the_pinned_one_stays(home):
    for name in ("a", "b", "c"):
        jot(home, name, FACT)
    home.catch_up()
    home.do(pin, home.ids("c"))

    home.approve(*found(home, "duplicate"))

    assert left(home) == ["c"]


def test_a_project_memory_gives_way_to_a_user_wide_one_that_its_agent_gets(home):
    jot(home, "installs", FACT)
    home.catch_up()
    home.do(create, home.scope("user").id, Fields("everywhere", "Installs", "user", FACT))
    assert [each.is_doubtful for each in found(home, "duplicate")] == [True]
    set_preference(home.workspace, AGENTS_ENABLED, "true")
    append(home.auto_memory() / "installs.md", "\n")

    home.approve(*found(home, "duplicate", doubtful=False))

    assert left(home) == ["everywhere"]


def test_a_rejection_holds_until_a_text_changes(home):
    paths = [jot(home, name, FACT) for name in ("a", "b")]
    home.do(reject, [found(home, "duplicate")[0].id])
    append(paths[0], "\n")
    assert found(home, "duplicate") == []

    for path in paths:
        append(path, "Corepack picks its version.\n")

    assert len(found(home, "duplicate")) == 1


def test_the_copies_in_a_worktree_are_neither_duplicates_nor_conflicts(home):
    project = home.project()
    folder = project / ".claude" / "agent-memory" / "reviewer"
    jot(home, "installs", FACT, folder=folder)
    jot(home, "deploys", "Deploys are allowed.", folder=folder)
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Begin")
    git(project, "worktree", "add", str(tree := home.project("shop-next")))
    changed = tree / folder.relative_to(project) / "deploys.md"
    write(changed, read(changed).replace("are allowed", "are not allowed"))

    assert found(home, "duplicate") == found(home, "conflict") == []
    assert home.names().count("installs") == 2
