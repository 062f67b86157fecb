import pytest

from recollate.suggest.hindsight.prose import blocks


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- The flag is a\n  PERSISTENT root flag.", ["The flag is a PERSISTENT root flag."]),
        ("It uses port 80.\nFIXED since May.", ["It uses port 80.", "FIXED since May."]),
        (
            "It uses nginx\nUPDATE 2026-05-01: no more.",
            ["It uses nginx", "UPDATE 2026-05-01: no more."],
        ),
    ],
)
def test_a_word_in_capitals_starts_a_block_unless_its_sentence_was_wrapped(body, expected):
    assert [block.bare for block in blocks(body)] == expected
