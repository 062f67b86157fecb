import codecs

import pytest

from recollate.errors import Invalid
from recollate.files.encoding import Encoding, NotText, decode

TEXT = "name: café — ok\r\n"


@pytest.mark.parametrize(
    "name", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_read_and_written_back_as_editors_save_it(name):
    text, encoding = decode(TEXT.encode(name))
    assert text == TEXT
    assert encoding.encode(text) == TEXT.encode(name)


def test_one_bad_byte_does_not_garble_a_utf8_file():
    data = "项目 ".encode() + b"\xff"
    text, encoding = decode(data)
    assert text.startswith("项目 ")
    assert encoding.encode(text) == data


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\x89PNG\0\0", "NUL"), (codecs.BOM_UTF16_LE + b"a", "UTF-16")]
)
def test_what_is_not_text_is_refused_with_its_cause(data, cause):
    with pytest.raises(NotText, match=cause):
        decode(data)


def test_a_character_that_the_encoding_lacks_is_named():
    with pytest.raises(Invalid, match=r"Windows-1252.*“项” \(U\+9879\)"):
        Encoding("cp1252").encode("项")


def test_text_that_could_not_be_read_again_is_not_written():
    with pytest.raises(Invalid, match="NUL"):
        Encoding().encode("a\0b")


@pytest.mark.parametrize("text", ["“CAFÉ” — ok", "„Gruß“ für dich", "«\xa0café\xa0»"])
def test_windows_1252_is_known_though_two_of_its_letters_make_valid_utf8(text):
    assert decode(text.encode("cp1252"))[0] == text


@pytest.mark.parametrize("text", ["café", "Gdańsk", "a—b", "мир"])
def test_a_line_in_windows_1252_does_not_garble_the_utf8_around_it(text):
    assert decode(text.encode() + b"\n\x97 \xe9t\xe9")[0].startswith(text)


def test_what_would_read_back_otherwise_is_not_written_as_windows_1252():
    with pytest.raises(Invalid, match="pass for UTF-8"):
        Encoding("cp1252").encode("é is garbled as Ã©")


def test_utf16_gets_a_mark_once_its_first_letters_no_longer_show_what_it_is():
    encoding = decode("# Plan".encode("utf-16-be"))[1]
    assert encoding.encode("项目 plan") == codecs.BOM_UTF16_BE + "项目 plan".encode("utf-16-be")
