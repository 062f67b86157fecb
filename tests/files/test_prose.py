import pytest

from recollate.files.prose import FILLER, prose_only


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("a `b` c", "a ... c"),
        ("``a ` b`` c", "......... c"),
        ("a ` b\nc ` d", "a ` b\nc ` d"),
        ("```\r\na\r\n```\r\nb", "...\r\n.\r\n...\r\nb"),
        ("````\n```\n````\nb", "....\n...\n....\nb"),
        ("~~~\na", "...\n."),
        ("<!--\na\n-->b", "....\n.\n...b"),
        ("a <!--b--> c", "a ........ c"),
        ("<!-- a\nb", "<!-- a\nb"),
        ("- mind <!--\n- a --> b", "- mind <!--\n- a --> b"),
    ],
)
def test_code_and_comments_are_blanked_in_place(text, seen):
    assert prose_only(text).replace(FILLER, ".") == seen
