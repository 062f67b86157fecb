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


def test_a_paraphrase_is_found_though_it_shares_hardly_a_word(home):
    jot(home, "dead-code", "Delete unused code instead of commenting it out.", "Delete unused code")
    body = "The user dislikes obsolete functions being commented out. Remove them."
    jot(home, "leftovers", body, "Get rid of leftovers")
    jot(home, "area-code", "Phone numbers are shown with their area code.", "Show the area code")

    assert [sorted(stems(each)) for each in found(home, "duplicate")] == [
        ["dead-code", "leftovers"]
    ]


def test_wordy_notes_of_one_project_that_share_a_few_words_are_no_duplicates(home):
    jot(
        home,
        "holds",
        "A basket holds its stock for 15 minutes, and a job releases it afterwards.\n\n"
        "**Why:** Two customers once paid for the last lamp during a sale.\n\n"
        "**How to apply:** Never change the stock column from a view. Call the service.",
        "Baskets hold stock",
    )
    jot(
        home,
        "smoke",
        "Watch the error graph for 15 minutes after a release, then close the ticket.\n\n"
        "**Why:** Customers found a broken page before we did during a campaign.\n\n"
        "**How to apply:** Never leave for lunch straight away. Call support if it rises.",
        "Watch each release",
    )

    assert found(home, "duplicate") == []


TOLD = (
    "The thumbnail cache is keyed by file name alone, so a replaced upload keeps its old "
    "thumbnail. We saw it when a seller swapped a product photo and the listing kept the first "
    "one for a week. The resizer looks in the thumbnail cache before it opens the upload, and "
    "nothing compares the checksum.\n\n**Why:** The resizer was written when uploads could not "
    "be replaced, and the key was left as it was.\n\n**How to apply:** When an upload is "
    "replaced, call `evict_thumbnail` with the file name before the listing is saved. In the "
    "long run the checksum belongs in the key, which would make the eviction needless."
)
RETOLD = (
    "A seller reported a listing with an old product photo. The upload had been replaced, but "
    "the resizer served the thumbnail from its cache, where the key is just the file name. A "
    "checksum is never compared, so the thumbnail stays for a week, until the cache lets it go."
    "\n\n**Why:** Uploads could not be replaced at the time when somebody wrote the resizer, and "
    "nobody thought of the key afterwards.\n\n**How to apply:** Any code that replaces an upload "
    "has to run `evict_thumbnail` on that file name, and only then save the listing. Putting the "
    "checksum into the key would be the lasting cure for the thumbnail cache."
)
KEYED = "The thumbnail cache is keyed by file name"


@pytest.mark.parametrize(
    ("description", "body", "is_unfolded"),
    [
        ("File name is the key of the thumbnail cache", RETOLD, True),
        ("The thumbnail cache is not keyed by file name", RETOLD, False),
        (f"{KEYED} on staging", RETOLD, False),
        (KEYED, TOLD.replace("seller", "buyer").replace("resizer", "cropper"), False),
    ],
    ids=["retold", "denied", "another case", "one pattern"],
)
def test_a_long_note_is_unfolded_only_if_it_retells_another(home, description, body, is_unfolded):
    jot(home, "thumbnail-cache", TOLD, KEYED)
    jot(home, "thumbnail-key", body, description)

    assert bool(found(home, "duplicate", doubtful=False)) == is_unfolded
