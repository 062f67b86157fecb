from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.files import outline
from recollate.files.links import file_links
from recollate.files.pointers import Index

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=150)
LINES = [
    *("- [A](a.md) — one\n", "- [A](a.md) — two\r\n", "[B](b.md) and [C](c.md)\n", "[D](d.md)\n"),
    *("  wrapped\n", "\n", "```\n", "<!--\n", "--> [C](c.md)\n", "- `[B](b.md)`\r", "a\u2028b\n"),
]
texts = st.lists(st.sampled_from(LINES), max_size=5).map("".join)


def worded(index):
    found = {}
    for pointer in index.pointers:
        found.setdefault(pointer.path, []).append(index.text_of(pointer))
    return found


@repeatable
@given(texts)
def test_line_by_line_it_finds_the_links_of_the_whole_text(text):
    index = Index(text, "/m")
    assert [pointer.link for pointer in index.pointers] == file_links(text)
    taken = {number for each in index.pointers for number in range(each.first, each.last)}
    others = [line for at, line in enumerate(index.lines) if at and at not in taken]
    assert list(index.other_lines(1)) == others


@repeatable
@given(texts, texts, texts, texts)
def test_every_pointer_that_reads_otherwise_is_told_apart(head, one, other, tail):
    old, new = (Index(head + middle + tail, "/m") for middle in (one, other))
    was, now = worded(old), worded(new)
    changed = {path for path in was.keys() | now.keys() if was.get(path) != now.get(path)}
    assert changed <= new.outline.folded_apart_from(old.outline)


def test_of_a_long_index_only_the_new_line_is_read(monkeypatch):
    index = Index("".join(f"- [n{n}](n{n}.md) — About it\n" for n in range(2000)), "/m")
    assert len(index.targets) == 2000
    read, real = [], outline.file_links_in_prose
    monkeypatch.setattr(outline, "file_links_in_prose", lambda s: read.append(s) or real(s))
    longer = index.inserted(5, "- [new](new.md)")
    assert longer.outline.folded_apart_from(index.outline) == {"/m/n4.md", "/m/new.md"}
    assert read == ["- [new](new.md)\n"]


@repeatable
@given(texts, texts, texts)
def test_an_outline_that_builds_on_another_is_that_of_its_own_text(head, one, other):
    built = outline.Outline(head + one, "/m", outline.Outline(head + other, "/m"))
    fresh = outline.Outline(head + one, "/m")
    assert (built.targets, built.by_line, built.paths) == (
        fresh.targets,
        fresh.by_line,
        fresh.paths,
    )
