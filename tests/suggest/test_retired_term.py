import pytest

from recollate.curate.preferences import RETIRED_TERMS, set_preference
from recollate.curate.retired_terms import RetiredTerm, parse_terms
from recollate.errors import Refusal
from tests.home import note, read, write


def found(home, terms, bodies=()):
    for number, body in enumerate(bodies):
        write(home.auto_memory() / f"n{number}.md", note(f"n{number}", body=body))
    home.catch_up()
    set_preference(home.workspace, RETIRED_TERMS, terms)
    return home.suggestions(rules=["retired-term"])


def test_the_list_takes_lines_commas_arrows_and_quotes():
    pairs = [("a b", "c"), ("d", ""), ("e", "f"), ("Acme, Inc", "x=y"), ("旧", "新")]
    written = 'a  b = c, d\n\ne -> f,"Acme, Inc" = "x=y"、旧→新, d,'
    assert parse_terms(written) == [RetiredTerm(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("= main", "names no word"),
        ("a = b c = d", "more than one"),
        ("a = b, A = c", "listed twice"),
        ("a = b, b = c", "retires it too"),
        ("x" * 101, "too long"),
        (",".join(map(str, range(501))), "limit is 500"),
    ],
    ids=range(6),
)
def test_a_bad_list_is_refused_with_its_cause(home, written, cause):
    with pytest.raises(Refusal, match=cause):
        set_preference(home.workspace, RETIRED_TERMS, written)


def test_only_whole_words_are_replaced_and_no_address(home):
    text = "Master is safe. Push to `master`, not mastery.\nSee https://x.org/master, [[master]].\n"
    home.approve(*found(home, "master = main", [text]))
    mended = text.replace("Master", "Main").replace("`master`", "`main`")
    assert read(home.auto_memory() / "n0.md").endswith(mended)
    assert not found(home, "master = main")


def test_words_are_whole_in_scripts_without_spaces_too(home):
    used = [
        "masterに送る",
        "マスターを使う",
        "使用主库写入",
        "스테이징에서 확인",
        "In C++, yes",
        "Big\nbox",
    ]
    unused = ["マスターピース", "프리스테이징", "webmaster"]
    suggestions = found(home, "master, マスター, 主库, 스테이징, C++, big box", used + unused)
    assert sorted(each.quotes[0]["text"] for each in suggestions) == sorted(used)


def test_history_corrections_and_the_new_term_itself_are_left_alone(home):
    write(home.auto_memory() / "decisions.md", "Use Hub.\n")
    bodies = [
        "Hub has been renamed.",
        "> **Correction:** it is not Hub.\n\nUse Hub.",
        "CORRECTION 2026-01-01 (Ana): Not so.\nIt is not Hub.\n\nUse Hub.",
        "~~Use Hub.~~",
        "Use Hub Cloud.",
    ]
    assert not found(home, "Hub = Hub Cloud", bodies)


def test_a_hook_alone_is_found_and_mended(home):
    index = write(home.auto_memory() / "MEMORY.md", "- [n0](n0.md) — Ask Hub\n")
    home.approve(*found(home, "Hub = Portal", ["Some text."]))
    assert read(index) == "- [n0](n0.md) — Ask Portal\n"
