from itertools import permutations

import pytest

from recollate.curate.pin import pin
from recollate.curate.preferences import RETIRED_TERMS, set_preference
from recollate.curate.revert import revert
from recollate.errors import Conflict, Invalid, Refusal
from recollate.secrets.mask import MASK
from recollate.store.reasons import status_of
from recollate.suggest import fixes
from recollate.suggest.rule import Fault
from recollate.suggest.undo import undo
from tests.home import TOKEN, append, note, read, write
from tests.suggest.made_up import add_rule, by_name, offer, only_rule

RETIRING = {
    "supersede": lambda m: fixes.supersede(m["a"], m["b"], "Supersede"),
    "merge": lambda m: fixes.merge(m["b"], [m["a"]], "Merge"),
    "forget": lambda m: fixes.forget(m["a"], survivor=m["b"]),
    "archive": lambda m: fixes.archive(m["a"], "Over"),
}
# With the status of “a” afterwards, and words that a file then holds.
REMEDIES = {
    "summary": (lambda m: fixes.summary(m["a"], "New"), "normal", "MEMORY.md", "(a.md) — New"),
    "patch": (lambda m: fixes.patch(m["a"], "text", "gist", "P"), "normal", "a.md", "gist of a"),
    "suspect": (lambda m: fixes.suspect(m["a"], "Unsure"), "suspect", "a.md", "text of a"),
    "quiet": (lambda m: fixes.quiet(m["a"]), "quiet", "a.md", "text of a"),
    "supersede": (RETIRING["supersede"], "superseded", "c.md", "[[b]] and [it](b.md)"),
    "merge": (lambda m: fixes.merge(m["b"], [m["a"]], "M", "Both"), "superseded", "b.md", "Both"),
    "forget": (RETIRING["forget"], "forgotten", "b.md", "text of b"),
    "archive": (RETIRING["archive"], "archived", "b.md", "text of b"),
}


@pytest.fixture
def folder(home):
    folder = home.remember("a", "b", "c")
    append(folder / "c.md", "See [[a]] and [it](a.md).\n")
    home.catch_up()
    return folder


def living(folder):
    return sorted(path.stem for path in folder.iterdir() if path.name != "MEMORY.md")


def suggested(home, monkeypatch, fix):
    offer(monkeypatch, lambda memories: [fix(memories)])
    [suggestion] = home.suggestions()
    return suggestion


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("remedy", REMEDIES)
def test_each_remedy_is_one_change_that_reverts_exactly(
    home, folder, monkeypatch, remedy, line_end
):
    for path in folder.iterdir():
        write(path, path.read_bytes().replace(b"\n", line_end))
    home.catch_up()
    fix, status, file, words = REMEDIES[remedy]
    before, [a] = home.files(), home.ids("a")
    outcome = home.approve(suggested(home, monkeypatch, fix))
    assert status_of(home.memory(a)) == status and words in read(folder / file)
    assert ("(a.md)" in read(folder / "MEMORY.md")) == (folder / "a.md").exists()
    assert all(
        p.read_bytes().count(b"\n") == p.read_bytes().count(line_end) for p in folder.iterdir()
    )
    home.do(revert, outcome.change_id)
    assert home.files() == before and status_of(home.memory(a)) == "normal"
    assert len(home.suggestions()) == 1


@pytest.mark.parametrize("remedy", ["merge", "summary"])
def test_undo_keeps_a_pointer_that_an_agent_added_since(home, folder, monkeypatch, remedy):
    index = read(folder / "MEMORY.md")
    home.approve(suggestion := suggested(home, monkeypatch, REMEDIES[remedy][0]))
    home.indexed("d")
    home.do(undo, [suggestion.id])
    assert read(folder / "MEMORY.md") == index + "- [d](d.md) — About d\n"
    assert home.approve(suggestion).change_id  # before the rules have looked again


def test_a_confirmation_is_undone_though_it_is_no_change(home, folder, monkeypatch):
    suggestion = suggested(home, monkeypatch, lambda m: fixes.confirm(m["a"]))
    assert home.approve(suggestion).change_id is None and home.memory("a").confirmed
    home.do(undo, [suggestion.id])
    assert home.memory("a").confirmed is None


@pytest.mark.parametrize("remedy", RETIRING)
def test_a_memory_pinned_after_the_finding_is_never_retired(home, folder, monkeypatch, remedy):
    suggestion = suggested(home, monkeypatch, RETIRING[remedy])
    home.do(pin, home.ids("a"))
    with pytest.raises(Conflict, match="pinned"):
        home.approve(suggestion)
    assert (folder / "a.md").exists()


@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.parametrize("remedy", ["merge", "forget"])
def test_a_fix_is_refused_once_a_file_has_moved_on_quoted_or_not(
    home, folder, monkeypatch, remedy, name
):
    suggestion = suggested(home, monkeypatch, RETIRING[remedy])
    append(folder / f"{name}.md", "More, which nobody has indexed yet.\n")
    before = home.files()
    with pytest.raises(Conflict, match=f"“{name}” has changed"):
        home.approve(suggestion)
    assert home.files() == before


@pytest.mark.parametrize("text", [f"Use {TOKEN}", f"Use {MASK}", " "])
def test_an_edit_that_is_secret_masked_or_empty_is_refused(home, folder, monkeypatch, text):
    suggestion, before = suggested(home, monkeypatch, REMEDIES["summary"][0]), home.files()
    with pytest.raises(Refusal):
        home.approve(suggestion, text=text)
    assert home.files() == before


def test_a_way_to_another_page_cannot_be_approved(home, folder, monkeypatch):
    with pytest.raises(Invalid, match="by hand"):
        home.approve(suggested(home, monkeypatch, lambda m: fixes.open_editor(m["a"])))


def test_a_survivor_gets_a_pointer_and_keeps_no_link_to_what_it_replaced(home, monkeypatch):
    folder = home.remember("a")
    write(folder / "b.md", note("b", body="Replaces [[a]].\n"))
    home.catch_up()
    home.approve(suggested(home, monkeypatch, RETIRING["merge"]))
    assert read(folder / "MEMORY.md") == "- [b](b.md) — A note\n"
    assert "Replaces a." in read(folder / "b.md")


def test_a_cluster_of_800_merges_with_its_links_and_pointers(home, monkeypatch):
    copies = [f"copy-{number}" for number in range(799)]
    folder = home.remember("a", *copies, "reader")
    append(folder / "reader.md", "See [[copy-5]] and [[copy-700]].\n")
    home.catch_up()
    before = home.files()
    merge = suggested(home, monkeypatch, lambda m: fixes.merge(m["a"], [m[c] for c in copies], "M"))
    outcome = home.approve(merge)
    assert living(folder) == ["a", "reader"] and read(folder / "MEMORY.md").count("\n") == 2
    assert "See [[a]] and [[a]]." in read(folder / "reader.md")
    home.do(revert, outcome.change_id)
    assert home.files() == before


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("remedy", ["supersede", "merge", "forget"])
def test_accepting_everything_leaves_one_of_a_cycle(home, monkeypatch, remedy, at_once):
    def find(scope):
        copies = [memory for name, memory in by_name(scope).items() if name != "reader"]
        for one, other in permutations(copies, 2):
            fix = RETIRING[remedy]({"a": one, "b": other})
            yield Fault(one, [one.path], "A copy.", [fix], {"of": other.id})

    folder = home.remember(*"abcde", "reader")
    append(folder / "reader.md", "[[a]] [[b]] [[c]] [[d]] [[e]]\n")
    home.catch_up()
    add_rule(monkeypatch, find)
    only_rule(monkeypatch)
    while found := home.suggestions():
        for some in [found] if at_once else [[each] for each in found]:
            try:
                home.approve(*some)
            except Conflict:
                assert not at_once
    survivor, _ = living(folder)
    assert remedy == "forget" or read(folder / "reader.md").count(f"[[{survivor}]]") == 5


@pytest.mark.parametrize("rule", ["made-up", "retired-term"])
def test_replacing_a_word_keeps_the_undecodable_bytes_of_its_line(home, monkeypatch, rule):
    path = write(home.auto_memory() / "a.md", b"Some text in a caf\xe9.\r\nMore.\r\n")
    set_preference(home.workspace, RETIRED_TERMS, "text = tea")
    if rule == "made-up":
        offer(monkeypatch, lambda named: [fixes.patch(named["a"], "text", "tea", "Patch")])
    home.catch_up()
    home.approve(*home.suggestions(rules=[rule]))
    assert path.read_bytes() == b"Some tea in a caf\xe9.\r\nMore.\r\n"
