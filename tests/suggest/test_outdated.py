import pytest

from recollate.curate.pin import pin
from recollate.suggest.decide import reject
from tests.home import read, write
from tests.suggest.hindsight import found_by, remember

RULE = "outdated"


@pytest.mark.parametrize(
    "news",
    [
        "This supersedes the second half of [[old-cache-design]].",
        "Corrects [[old-cache-design]]: entries live for a day.",
        "Entries live for a day, so `old-cache-design.md` is now stale.",
        "The leak in [the design](old-cache-design.md) has since\nbeen fixed.",
        "Compare [[old-cache-design]]. That leak was real. It has since been fixed.",
        "This resolves the leak in old-cache-design.",
        "[[old-cache-design]] の記述は古い。",
        "本文取代 [[old-cache-design]] 中关于过期时间的说法。",
        "[[old-cache-design]]를 대체한다.",
        "Dies korrigiert [[old-cache-design]].",
    ],
)
def test_a_memory_that_another_corrects_by_name_gets_the_correction_on_top(home, news):
    older = remember(home, "old-cache-design", "Entries live for an hour.\n")
    newer = remember(home, "cache", f"{news}\n")
    [found] = found_by(home, RULE)
    assert found.paths == [str(older), str(newer)]
    home.approve(found)
    assert "(cache): " in read(older)
    assert read(older).endswith("\n\nEntries live for an hour.\n")
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    "news",
    [
        "The header is wrong and the total is stale. See [[old-cache-design]].",
        "This does not supersede [[old-cache-design]].",
        "The flag overrides the config (see [[old-cache-design]]).",
        "If [[old-cache-design]] is wrong, say so.",
        "Fixed a typo. Related: [[old-cache-design]]",
        "```\nsupersedes [[old-cache-design]]\n```",
    ],
)
def test_a_link_that_is_merely_near_a_cue_outdates_nothing(home, news):
    remember(home, "old-cache-design", "Entries live for an hour.\n")
    remember(home, "cache", f"{news}\n")
    assert found_by(home, RULE, None) == []


def test_a_memory_that_is_replaced_whole_is_superseded_unless_it_is_pinned(home):
    older = remember(home, "hourly", "Entries live for an hour.\n")
    remember(home, "daily", "Entries live for a day. Supersedes [[hourly]].\n")
    remember(home, "kept", "Keys are short.\n")
    remember(home, "long", "Keys are long. Supersedes [[kept]].\n")
    home.catch_up()
    home.do(pin, home.ids("kept"))
    home.approve(*found_by(home, RULE))
    assert not older.exists()
    assert "CORRECTION" in read(older.with_name("kept.md"))


def test_a_memory_that_names_its_successor_is_already_right(home):
    remember(home, "hourly", "**Superseded by [[daily]].**\n\nEntries live for an hour.\n")
    remember(home, "daily", "Supersedes [[hourly]].\n")
    assert found_by(home, RULE, None) == []


def test_a_rename_is_one_suggestion_across_subagents_and_changes_only_whole_names(home):
    agents = home.project() / ".claude" / "agent-memory"
    remember(home, "names", "We renamed `APP_ENV` to `SHOP_ENV`.\n", folder=agents / "builder")
    tests = remember(
        home,
        "tests",
        "Set APP_ENV=ci, and APP_ENV_FILE.\n",
        "Set APP_ENV",
        "APP_ENV!",
        agents / "qa",
    )
    deploys = remember(home, "deploys", "Deploys read `APP_ENV`.\n")
    remember(home, "aware", "`APP_ENV` is `SHOP_ENV` these days.\n")
    remember(home, "files", "`APP_ENV_FILE` is optional.\n")
    [found] = found_by(home, RULE)
    assert set(found.paths[:-1]) == {str(tests), str(deploys)}
    home.approve(found, fix=1)
    assert read(tests).endswith("Set SHOP_ENV=ci, and APP_ENV_FILE.\n")
    assert read(tests.with_name("MEMORY.md")).endswith("— SHOP_ENV!\n")
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    ("news", "is_found"),
    [
        ("The rename (APP_ENV→SHOP_ENV) is in.", True),
        ("`SHOP_ENV` (formerly `APP_ENV`) picks the tier.", True),
        ("`APP_ENV` を `SHOP_ENV` にリネームした。", True),
        ("APP_ENV 已重命名为 SHOP_ENV。", True),
        ("`APP_ENV` was removed in May.", True),
        ("We should rename `APP_ENV` to `SHOP_ENV`.", False),
        ("TODO: rename APP_ENV → SHOP_ENV.", False),
        ("`APP_ENV` was removed from the sample.", False),
        ("Lookup order: APP_ENV → SHOP_ENV.", False),
        ("On 2026-01-05 `APP_ENV` was renamed to `SHOP_ENV`.", False),
    ],
)
def test_only_a_change_that_has_happened_since_outdates_a_name(home, news, is_found):
    remember(home, "deploys", "Checked on 2026-03-01.\n", "Deploys read APP_ENV")
    remember(home, "names", f"{news}\n")
    assert len(found_by(home, RULE)) == is_found


@pytest.mark.parametrize(
    ("claim", "news", "is_found"),
    [
        ("PR #41 is awaiting review.", "PR #41 merged on Monday.", True),
        ("- BUG-A2 (low): refunds round down.", "BUG-A2 fixed: refunds round evenly.", True),
        ("- BUG-A2 (low): refunds round down.", "BUG-A2 fixed: login hung.", False),
        ("PAY-7 は未対応。", "PAY-7 は対応済み。", True),
        ("Invoice export phase 2 is not started.", "Invoice export phase 2 is complete.", True),
        ("Invoice export phase 2 is not started.", "Login phase 2 is complete.", False),
        ("PR #41 is awaiting review.", "Deploy once PR #41 is merged.", False),
        ("PR #41 is awaiting review.", "PR #42 merged, PR #41 is not.", False),
        ("2026-06-01: #41 is still open.", "2026-05-01: #41 fixed.", False),
    ],
)
def test_work_that_one_memory_calls_open_and_another_done(home, claim, news, is_found):
    remember(home, "before", f"{claim}\n")
    remember(home, "since", f"{news}\n")
    assert len(found_by(home, RULE)) == is_found


STATUS = "State as of 2026-05-01.\n\nNot yet done:\n- refunds, receipts and vouchers"


@pytest.mark.parametrize(
    ("status", "news", "is_found"),
    [
        ("On 2026-05-01 carts work. Refunds are next.", "Status 2026-05-09: refunds done.", True),
        ("On 2026-05-01 carts work. Refunds are next.", "Status 2026-05-02: refunds begun.", False),
        ("On 2026-05-01 carts work. Refunds are next.", "Status 2026-05-09: login done.", False),
        (STATUS, "Checkout shipped 2026-05-20. It has refunds, receipts and vouchers.", True),
        (STATUS, "Checkout shipped 2026-05-04. It needs refunds, receipts and vouchers.", False),
        (STATUS, "Login shipped 2026-05-20. It does without vouchers.", False),
        ("Mail is not yet wired as of sprint 1.", "Sprint 4 is done.", True),
        ("Mail is not yet wired as of sprint 4.", "Sprint 3 is done.", False),
        ("Sprint 2 in progress.\n\nSprint 2 is done.", "Sprint 4 is done.", False),
        ("Phase 1 is in progress.", "Phase 3 is done.", False),
    ],
)
def test_a_status_that_later_work_has_left_behind(home, status, news, is_found):
    remember(home, "before", f"{status}\n")
    remember(home, "since", f"{news}\n")
    assert len(found_by(home, RULE)) == is_found


def test_a_rejected_old_status_stays_away_as_the_work_goes_on(home):
    remember(home, "before", "Sprint 2 is in progress.\n")
    remember(home, "since", "Sprint 4 is done.\n")
    [found] = found_by(home, RULE)
    home.do(reject, [found.id])
    remember(home, "latest", "Sprint 5 is done.\n")
    assert found_by(home, RULE, None) == []


def test_a_plan_is_outdated_by_the_summary_of_its_outcome(home):
    plan = remember(home, "invoice-queue-plan", "Steps.\n", "Invoice queue migration is planned")
    remember(home, "invoice-queue", "Notes.\n", "Invoice queue migration shipped")
    remember(home, "login", "Notes.\n", "Login rework shipped")
    assert [each.paths[0] for each in found_by(home, RULE)] == [str(plan)]


def test_an_open_matter_is_settled_by_a_linked_summary_but_not_by_a_sibling(home):
    remember(home, "billing-webhooks", "Notes.\n", "Billing webhooks shipped")
    remember(home, "billing", "Billing refunds are not built yet. [[billing-webhooks]]\n")
    for name in ("login", "search", "mail", "cache"):
        remember(home, name, "Notes.\n")
    assert found_by(home, RULE) == []
    late = remember(home, "launch", "Wait, as webhooks are not built yet. [[billing-webhooks]]\n")
    assert [each.paths[0] for each in found_by(home, RULE)] == [str(late)]


def test_words_that_another_memory_quotes_as_wrong_are_outdated(home):
    older = remember(home, "orders", "Note that every order has one invoice.\n")
    remember(home, "splits", '"Every order has one invoice" is false for split payments.\n')
    assert [each.paths[0] for each in found_by(home, RULE)] == [str(older)]


def test_a_reversal_that_only_shares_words_is_folded_away(home):
    older = remember(home, "mail", "The worker sends receipts through `smtp_relay`.\n")
    remember(home, "relay", "The worker no longer sends receipts through `smtp_relay`.\n")
    assert [each.paths[0] for each in found_by(home, RULE, doubtful=True)] == [str(older)]


def test_the_old_entries_of_a_log_are_never_outdated(home):
    write(home.project() / "docs/project_notes/issues.md", "- #41 is still open. Set `APP_ENV`.\n")
    remember(home, "since", "PR #41 merged. We renamed `APP_ENV` to `SHOP_ENV`.\n")
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Until #231 is fixed, restart the worker after an import", "Issue #231 was fixed in v2.4"),
        ("Tests run with Jest", "We migrated from Jest to Vitest"),
    ],
)
def test_a_workaround_or_a_tool_that_another_summary_has_ended(home, earlier, later):
    older = remember(home, "one", f"{earlier}.\n", earlier)
    newer = remember(home, "two", f"{later}.\n", later)
    assert [each.paths for each in found_by(home, RULE)] == [[str(older), str(newer)]]


@pytest.mark.parametrize(("stem", "count"), [("project_status", 1), ("incident", 0)])
def test_a_later_snapshot_of_the_same_status_leaves_the_earlier_behind(home, stem, count):
    older = remember(home, f"{stem}_2026_03_02", "The rebuild is still pending.\n")
    newer = remember(home, f"{stem}_2026_03_03", "All containers run.\n")
    found = [each.paths for each in found_by(home, RULE)]
    assert found == [[str(older), str(newer)]] * count
