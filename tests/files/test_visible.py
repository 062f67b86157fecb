import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files.visible import invisible_in, reveal, without_invisible


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "code",
    [
        "0000",
        "000D",
        "001B",
        "0085",
        "00AD",
        "200B",
        "200D",
        "202E",
        "2066",
        "FE0F",
        "FFFC",
        "E0041",
    ],
)
def test_an_invisible_character_is_spelled_out(code):
    assert reveal(f"a{chr(int(code, 16))}b") == f"a⟨U+{code}⟩b"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("a\tb\nc\r\né 项目 배포", id="ordinary text"),
        pytest.param("⚠\ufe0f 1\ufe0f\u20e3", id="emoji style"),
        pytest.param("👩🏽\u200d💻 🏳\ufe0f\u200d🌈", id="joined emoji"),
        pytest.param("🏴" + tags("gbsct\x7f"), id="flag of Scotland"),
        pytest.param("می\u200cخواهم", id="Persian"),
        pytest.param("क्\u200dष", id="Devanagari"),
        pytest.param("葛\U000e0100", id="variant of a Han character"),
    ],
)
def test_what_emoji_and_scripts_need_stays(text):
    assert reveal(text) == text


def test_a_message_cannot_hide_behind_an_emoji():
    assert reveal("⚠\ufe0f\ufe0f\ufe01") == "⚠\ufe0f⟨U+FE0F⟩⟨U+FE01⟩"
    assert reveal("🏴" + tags("hi\x7f")) == "🏴⟨U+E0068⟩⟨U+E0069⟩⟨U+E007F⟩"


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from("a1⚠🏴ی葛\r\n\u200c\u200d\ufe0f\u20e3\u202e\U000e0100")))
def test_revealing_twice_changes_nothing_more(text):
    assert reveal(reveal(text)) == reveal(text)


def test_what_would_be_spelled_out_can_be_found_and_taken_out():
    text = "a\u202e ⚠\ufe0f\ufe0f\r\n"
    assert list(invisible_in(text)) == [1, 5]
    assert without_invisible(text) == "a ⚠\ufe0f\r\n"
