import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.curate.claims import brings_back, claims_in, rough_gist, wording

RESET = "The staging database is reset every Monday morning."
PNPM = "Use pnpm for every install in the storefront repo."
WHY = "\n\n**Why:** A second lockfile breaks the nightly build and confuses reviewers."


def is_repeat(first, second):
    return wording(claims_in(first)) == wording(claims_in(second))


def is_back(new, old):
    return brings_back(new, claims_in(new), old, claims_in(old))


@pytest.mark.parametrize(
    "text",
    [
        "the **staging** database is reset every\nMonday morning",
        "> The `staging` database is _reset_ every Monday morning!\r\n",
        "- Remember: the staging database is reset, every Monday morning",
        "1. **Note:** THE STAGING DATABASE IS RESET EVERY MONDAY MORNING.",
        "## Ｔhe staging database is reset every Monday\u00a0morning",
    ],
)
def test_formatting_does_not_tell_two_texts_apart(text):
    assert is_repeat(text, RESET)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Reach the proxy over https", "Reach the proxy over http"),
        ("Delete with git branch -d", "Delete with git branch -D"),
        ("I review your code", "You review my code"),
        ("Servers are in the US", "Servers are in IT"),
        ("Query the user table", "Query the users table"),
        ("Config is in .env", "Config is in env"),
        ("Logs go to /tmp/logs", "Logs go to tmp/logs"),
        ("The key is max_size", "The key is max-size"),
        ("Deploys on Friday ✅", "Deploys on Friday ❌"),
        ("Data flows api → cache", "Data flows api ← cache"),
        ("Pin it to 3.11", "Pin it to 3.1.1"),
        (">= 3 replicas", "= 3 replicas"),
        ("The engine is in C", "The engine is in C++"),
        ("आज दिन है", "आज दान है"),
    ],
)
def test_a_small_difference_in_meaning_is_no_repeat(first, second):
    assert not is_repeat(first, second)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Every Monday morning the staging database gets reset.", RESET),
        ("We reset the staging databases on Mondays.", RESET),
        (f"Lint with ruff before a commit. {RESET} Logs are kept for a month.", RESET),
        (f"{RESET} For formatting Python files, run ruff instead of black.", RESET),
        ("Always use pnpm for installs in the storefront project.", PNPM + WHY),
        ("Don't deploy on a Friday", "Never deploy on Fridays."),
        ("The build server is named falcon.", "The build server is called falcon."),
        ("生产数据库迁移之前必须先做完整备份", "在生产数据库上迁移之前，必须先做完整备份。"),
    ],
)
def test_a_light_rewording_brings_a_text_back(new, old):
    assert is_back(new, old)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("The staging database isn’t reset every Monday morning.", RESET),
        ("The staging database is no longer reset every Monday morning.", RESET),
        (f"{RESET} That is wrong.", RESET),
        ("The staging database is reset every Friday morning.", RESET),
        ("The production database is reset every Monday morning.", RESET),
        (PNPM.replace("pnpm", "yarn") + WHY, PNPM + WHY),
        ("The ledger listens on port 7411.", "The ledger listens on port 7410."),
        ("Reach the mail proxy over https.", "Reach the mail proxy over http."),
        ("Indent with spaces, not tabs.", "Indent with tabs, not spaces."),
        ("Prefer rebase over merge.", "Prefer merge over rebase."),
        ("Deploy on Fridays.", "Never deploy on Fridays."),
        ("周五不可以部署生产环境", "周五可以部署生产环境"),
        ("周四可以部署生产环境", "周五可以部署生产环境"),
        ("金曜日に本番へデプロイしない", "金曜日に本番へデプロイする"),
    ],
)
def test_a_negation_or_another_value_brings_nothing_back(new, old):
    assert not is_back(new, old)


def test_a_rough_gist_leaves_out_endings_and_filler():
    text = "We **don't** deploy the `api`—it's Friday, and tests are running. Café"
    assert rough_gist(text) == {"deplo", "api", "s", "frida", "test", "runn", "café"}


PIECES = [
    *("Remember: ", "Per NOTES.md, ", "# ", "> ", "- ", "1. ", "**", "`", "_", "’", "'", "-D"),
    *("couldn't", "CANNOT", "team's", "tests", "Deploying", "80", "Straße", "ﬁle", "—", "🧪"),
    *(" ", " ", ". ", "!", "\n", "\n\n", "\r\n"),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_rough_gist_of_a_text_holds_that_of_its_claims(text):
    assert rough_gist("\n\n".join(claim.text for claim in claims_in(text))) <= rough_gist(text)


def test_emphasis_around_a_contraction_does_not_tell_two_texts_apart():
    assert is_repeat("It _doesn't_ work, and __cannot__.", "It does not work, and can not.")
