import pytest

from recollate.errors import TooLarge
from recollate.store.memories import MemoryFilter
from recollate.store.search import search_memories
from tests.home import note, write


def index(home, **notes):
    for stem, text in notes.items():
        write(home.auto_memory() / f"{stem}.md", text)
    home.catch_up()


def test_a_persons_words_are_literal_text(home):
    words = ["pre-commit", "src/app", "don't", "C++", "AND", '"open', "项目", "배포", "100%", "->"]
    notes = {f"n{n}": note(f"n{n}", body=f"Use {word} here\n") for n, word in enumerate(words)}
    index(home, other=note("other", body="commit pre app src C 100 目项\n"), **notes)
    assert [home.search(word) for word in words] == [[name] for name in notes]


def test_a_leading_dot_or_dash_belongs_to_its_word(home):
    bodies = {"a": "We use .NET", "b": "Never commit `.env`.", "c": "Run it with -v or --force"}
    bodies["d"] = "A network. The environment may force a version"
    index(home, **{name: note(name, body=body) for name, body in bodies.items()})
    expected = {".net": "a", "(.env)": "b", ".env.": "b", "-v": "c", "`--force`": "c"}
    expected |= {"...network": "d", "network.": "d", "environment-may": "d"}
    assert {words: "".join(home.search(words)) for words in expected} == expected


def test_an_option_is_found_only_at_the_start_of_a_word(home):
    bodies = {"a": "-V comes first", "b": "Run `pytest -v`", "c": "A non-verbose run of --version"}
    bodies |= {"d": "Pass --only=[ab]*c", "e": "Pass --only=ab-c or --only=[ab]-c"}
    index(home, **{name: note(name, body=body) for name, body in bodies.items()})
    expected = {"-v": "ab", "--VERSION": "c", "-version": "", "--only=[ab]*c": "d"}
    assert {words: "".join(sorted(home.search(words))) for words in expected} == expected


def test_no_search_is_an_error_but_one_that_is_too_long(home):
    home.indexed("a")
    for words in ("", '"', "*", "NEAR(", "name:x", "\0", "\ud800", "^", "_", "\u0301", "+ " * 499):
        assert home.search(words) == []
    assert home.search(" ".join(f"#{chr(0x4E00 + n)}" for n in range(333))) == []
    with pytest.raises(TooLarge):
        home.search("x" * 1001)


def test_words_match_in_any_order_and_field_and_the_last_as_a_prefix(home):
    index(home, a=note("deploy", "Never on Fridays", "Zebra\n", "feedback"), b=note("b"))
    assert home.search("feedback outside fridays depl", bodies=False) == ["deploy"]
    assert (home.search("zebra", bodies=False), home.search("zebra")) == ([], ["deploy"])


def test_an_exact_name_comes_first(home):
    index(home, a=note("deploy-deploy", "deploy", "deploy"), b=note("Deploy", body="x " * 500))
    assert home.search("deploy") == ["Deploy", "deploy-deploy"]


@pytest.mark.parametrize("words", ["gnu yak", "gnu ->", "C++ yak"])
def test_when_none_holds_all_the_words_those_that_hold_some_are_given(home, words):
    first, second = words.split()
    index(home, a=note("a", body=first), b=note("b", body=second), c=note("c", body="C"))
    with home.workspace.reading() as session:
        hits = search_memories(session, words, MemoryFilter())
    assert (hits.matched, sorted(memory.name for memory in hits.memories)) == ("some", ["a", "b"])


def test_the_page_after_the_last_is_empty(home):
    index(home, a=note("a", body="gnu yak"), b=note("b", body="gnu"), c=note("c", body="yak"))
    assert home.search("gnu yak", limit=1, offset=1) == []


def test_an_undecodable_byte_in_a_search_parts_its_words(home):
    home.indexed("a")
    assert home.search("about\udc85text") == ["a"]
