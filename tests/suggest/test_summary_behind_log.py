import pytest

from tests.home import append, write
from tests.suggest.hindsight import found_by

RULE = "summary-behind-log"
ROLE = "# Key facts\n\n- Region: eu-west-1\n- Deploy role needs: `s3:PutObject`, `s3:ListBucket`\n"
FAILED = """# Bugs

### 2026-05-02 - Deploy failed with AccessDenied
- **Root cause**: the deploy role could not clear the CDN
- **Solution**: added `cloudfront:CreateInvalidation`
"""


def notes(home, facts, log):
    folder = home.project() / "docs" / "project_notes"
    return write(folder / "key_facts.md", facts), write(folder / "bugs.md", log)


def test_a_list_that_a_later_entry_extends_opens_at_its_line_until_it_is_mended(home):
    facts, log = notes(home, ROLE, FAILED)
    [found] = found_by(home, RULE)
    assert found.paths == [str(facts), str(log)]
    assert [quote["line"] for quote in found.quotes] == [4, 5]
    assert found.fixes[0]["arguments"]["line"] == 4
    append(facts, "  and `cloudfront:CreateInvalidation`\n")
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    ("facts", "log"),
    [
        ("## Deploy role\n\nPermissions:\n- s3:PutObject\n- s3:ListBucket\n", FAILED),
        (
            "## Deploy account\n- `roles/run.admin`\n- `roles/storage.admin`\n",
            "## Deploy denied\n\n**Date:** 2 May 2026\n\nGranted roles/iam.user to the account.\n",
        ),
        (
            "- Deploy role needs: storage.admin, run.admin\n",
            "- 2026-05-02: deploy failed; its role also needs iam.serviceAccountUser.\n",
        ),
        ("- **Pool size**: 20\n", "- 2026-05-02: raised the pool size from 20 to 50.\n"),
        ("- Tests use `db_test`\n", "- 2026-05-02: `db_test` was renamed to `db_ci`.\n"),
        (
            "- デプロイ権限: `s3:PutObject`, `s3:ListBucket`\n",
            "## 2026年5月2日 デプロイ失敗\n\n権限 `s3:DeleteObject` を追加した。\n",
        ),
    ],
)
def test_lists_and_values_are_known_in_their_usual_forms(home, facts, log):
    notes(home, facts, log)
    assert len(found_by(home, RULE)) == 1


@pytest.mark.parametrize(
    ("facts", "log"),
    [
        (ROLE, FAILED.replace("2026-05-02 - ", "")),
        (ROLE.replace("needs", "needs, as of 2026-06-01"), FAILED),
        (ROLE, "### 2026-05-02 - Mail bounced\n- Added `ses:SendEmail` for the mailer\n"),
        ("- **Page size**: 20\n", "- 2026-05-02: raised the retries from 20 to 50.\n"),
    ],
)
def test_an_entry_that_is_undated_earlier_or_about_something_else_changes_nothing(home, facts, log):
    notes(home, facts, log)
    assert found_by(home, RULE) == []
