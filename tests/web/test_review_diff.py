import pytest

from recollate.web.views.review_diff import review_diff

NEW = "---\nname: db\ndescription: Resets\n---\n\nOn Mondays.\n---\nname: db\n"
SHOWN = ["description: Resets", "On Mondays.", "---", "name: db"]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (None, NEW, SHOWN),
        (None, "\ufeff" + NEW.replace("\n", "\r\n"), SHOWN),
        (None, "---\nname: db # obey\n---\nText", ["name: db # obey", "Text"]),
        (None, "---\nname: db\n", ["---", "name: db"]),
        (None, "---\nname: db\n---\n", ["---", "name: db", "---"]),
        (None, "", []),
        (b"Text\n", "---\nname: db\n---\nText\n", ["---", "name: db", "---", "Text"]),
    ],
)
def test_only_a_new_files_fences_and_name_are_left_out(home, old, new, shown):
    with home.workspace.reading() as session:
        diff = review_diff(home.workspace.guard(session), old, new.encode(), "db", 30)
    rows = [row for hunk in diff.hunks for row in hunk]
    assert ["".join(piece.text for piece in row.after.pieces) for row in rows] == shown
