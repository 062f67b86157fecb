import pytest

from recollate.curate.revert import revert
from tests.home import note, read, write
from tests.suggest.hindsight import found_by, remember

RULE = "buried-correction"
CLAIM = "The export is slow because of the\nPDF renderer.\n\n**Why:** It tops the profile.\n\n"


@pytest.mark.parametrize(
    "correction",
    [
        "**Correction (2026-05-02):** it is the missing index.",
        "CORRECTION 2026-05-02 (Ana): it is the missing index.",
        "> ⚠️ **Correction:** it is the missing index.",
        "## Correction, 2 May 2026\n\nIt is the missing index.",
        "**Update 2026-05-02:** the renderer is no longer to blame.",
        "UPDATE: that was wrong, it is the missing index.",
        "- **RETRACTED 2026-05-02** — it is the missing index.",
        "The diagnosis above was wrong. It is the missing index.",
        '"Slow because of the PDF renderer" was wrong: an index is missing.',
        "**Corrected 2026-05-02: it is the missing index, and nothing else.**",
        '**It is the index: my earlier "renderer too slow" was wrong.**',
        "**RESOLVED 2026-05-02:** an index mended it.",
        "**訂正（2026年5月2日）**: 原因はインデックスの欠落だった。",
        "**追記 2026-05-02:** レンダラーが原因という見立ては誤りだった。",
        "更正：原因是缺少索引。",
        "**정정 (2026-05-02):** 원인은 인덱스 누락이다.",
        "**Korrektur:** Es liegt am fehlenden Index.",
    ],
)
def test_a_correction_below_its_claim_is_lifted_and_then_leaves(home, correction):
    path = remember(home, "export", f"{CLAIM}{correction}\n")
    home.approve(*found_by(home, RULE))
    assert read(path).split("---\n\n")[1].startswith("CORRECTION 20")
    assert CLAIM.rstrip() in read(path)
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    "body",
    [
        f"CORRECTION 2026-05-02 (Ana): it is the index.\n\n{CLAIM}",
        f"CORRECTION 2026-05-02 (Ana): a.\n\nCORRECTION 2026-06-02 (Bo): b.\n\n{CLAIM}",
        f"# Export\n\n**Correction:** it is the index.\n\n{CLAIM}",
        "Export.\n\n~~It is the renderer.~~ **Correction:** it is the index.\n",
        f"{CLAIM}**Why:** User correction (2026-05-02): measure first.\n",
        f"{CLAIM}**User correction:** measure first.\n",
        f"{CLAIM}The cached total is stale, and the header is wrong.\n",
        f"{CLAIM}```\nCORRECTION: a sample\n```\n",
        f"{CLAIM}**Update 2026-05-02:** invoices are exported too.\n",
        f"{CLAIM}**Deployed to staging 2026-05-02:** the profiler.\n",
        f"{CLAIM}Any estimate above the cap is wrong.\n",
        f'{CLAIM}The ticket\'s "only on Mondays" was wrong.\n',
        f"{CLAIM}## Superseded designs\n\nA queue.\n",
    ],
)
def test_what_is_already_right_or_corrects_nothing_is_left_alone(home, body):
    remember(home, "export", body)
    assert found_by(home, RULE) == []


def test_lifting_keeps_the_title_and_every_other_byte_and_can_be_reverted(home):
    def as_on_windows(body):
        return "\ufeff" + note("export", body=body).replace("\n", "\r\n")

    before = as_on_windows(f"# Export\n\n{CLAIM}**Correction (2026-05-02):** the index.\n\nEnd \n")
    path = write(home.auto_memory() / "export.md", before)
    outcome = home.approve(*found_by(home, RULE))
    lifted = "CORRECTION 2026-05-02 (from below): the index."
    assert read(path) == as_on_windows(f"# Export\n\n{lifted}\n\n{CLAIM}End \n")
    home.do(revert, outcome.change_id)
    assert read(path) == before


def test_a_correction_that_is_newer_than_the_banner_is_found(home):
    banner = "CORRECTION 2026-04-01 (Ana): it is the disk.\n\n"
    remember(home, "export", f"{banner}{CLAIM}**Correction (2026-05-02):** the index.\n")
    [found] = found_by(home, RULE)
    assert found.quotes[1]["line"] == 15


def test_a_log_may_correct_itself_further_down(home):
    write(home.project() / "docs/project_notes/bugs.md", f"{CLAIM}**Correction:** the index.\n")
    assert found_by(home, RULE, None) == []
