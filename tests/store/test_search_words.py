import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.errors import TooLarge
from recollate.store.search_words import as_written, indexable, parse_words
from recollate.store.snippet import Highlighter

TEXT = """Run pre-commit in src/app; don't use C++ AND "open files. 这个项目很大, 배포는 금지.
🧪tests🧪 cost 5₽ -> cafe\u0301 ・・"""


def finds(query, text):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE t USING fts5(b, tokenize='unicode61 remove_diacritics 2')"
        )
        database.execute("INSERT INTO t VALUES (?)", [indexable(text)])
        return all(
            (not word.phrase or database.execute("SELECT 1 FROM t(?)", [word.phrase]).fetchone())
            and (word.literal or "") in indexable(text)
            for word in parse_words(query)
        )


@pytest.mark.parametrize(
    "query",
    [
        "pre-commit",
        "src/app",
        "don't",
        "don’t",
        "C++",
        "AND",
        '"open',
        "项目",
        "배포",
        "tests",
        "🧪",
        "5",
        "->",
        "café",
        "・・",
    ],
)
def test_words_are_literal_text_and_are_found_and_marked(query):
    assert finds(f"{query} Run", TEXT)
    assert not finds(query, "c is another thing, 目项")
    assert re.search(parse_words(query)[0].pattern(among_cjk=True), TEXT.replace("e\u0301", "é"))


def test_only_the_last_word_may_be_half_typed():
    assert finds("files comm", TEXT)
    assert not finds("comm files", TEXT)


def test_a_search_past_the_limit_is_refused():
    with pytest.raises(TooLarge):
        parse_words("a" * 1001)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*'a项é "*^:()-+{}_\\🧪', "NEAR", "OR", "NOT"])).map("".join))
def test_any_query_finds_a_text_that_is_the_query(query):
    assert finds(query, query)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text("a 项目🧪\n—"))
def test_a_text_can_be_had_back_from_the_index(text):
    assert as_written(indexable(text)) == text


@settings(derandomize=True, max_examples=500)
@given(st.text("aAb _-éİ项1", max_size=12), st.sampled_from(["a", "ab", "aa", "é", "1", "项"]))
def test_a_snippet_starts_from_the_first_mark(text, query):
    highlighter = Highlighter(parse_words(query))
    before, *rest = highlighter.pieces(text)
    assert highlighter._first_place(text) == (len(before.text) if rest else None)
