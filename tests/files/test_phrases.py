import unicodedata

import pytest

from recollate.files.phrases import Phrase


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("runs on port 80", "It RUNS on Port 80.", "RUNS on Port 80"),
        ("runs on port 80.", "It runs **on** `port 80` now", "runs **on** `port 80"),
        ("runs on _port_ 80", "> - It runs\r\n>   on port 80", "runs\r\n>   on port 80"),
        (
            "use pnpm here",
            "Use [pnpm](https://a.example) here",
            "Use [pnpm](https://a.example) here",
        ),
        ('don\'t say "hi"', "Don’t say “hi”", "Don’t say “hi”"),
        ("café opens", unicodedata.normalize("NFD", "CAFÉ opens"), "CAFE\u0301 opens"),
        (
            "배포 금지",
            unicodedata.normalize("NFD", "배포 금지"),
            unicodedata.normalize("NFD", "배포 금지"),
        ),
        ("端口是8080", "服务的端口\n是 **8080** 吗", "端口\n是 **8080"),
        ("max_size is 3", "max\\_size is 3", "max\\_size is 3"),
        ("C++ (17)", "We use c++ (17).", "c++ (17)"),
    ],
)
def test_how_a_phrase_is_written_does_not_hide_it(phrase, text, found):
    assert [text[start:stop] for start, stop in Phrase(phrase).spans(text)] == [found]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("port 80", "port 8080"),
        ("port 80", "export 80"),
        ("port 80", "port 80,000"),
        ("python 3", "python 3.11"),
        ("use npm", "use npm-check"),
        ("npm", "pnpm"),
        ("we can", "we can't"),
        ("cafe", "cafe\u0301"),
        ("port 80", "port\n\n80"),
        ("**", "a ** b"),
    ],
)
def test_a_phrase_is_not_part_of_a_longer_word_or_of_two_paragraphs(phrase, text):
    assert not Phrase(phrase).is_in(text)


def test_a_name_may_be_spelled_like_a_file():
    assert Phrase("port 8080").is_in_name("project_api-port-8080")
    assert not Phrase("port 80").is_in_name("api-port-8080")
