"""An index, and words for a pointer."""

from collections import Counter

from recollate.files.document import one_line
from recollate.files.lines import plain
from recollate.files.links import wiki_links
from recollate.files.pointer_order import lifted, put_back
from recollate.files.pointers import Index, pointer_line
from recollate.files.prose import unclosed_fence
from tests.trust.fuzz.inputs import APART, ODD, texts_of

FOLDER, NEW = "/memory", "/memory/a new (one).md"
SEEDS = [
    f"{index}{APART}New words"
    for index in (
        "# Memory\n\n- [A](a.md) — one\n- [B](./sub/b.md): two\n  wrapped\n",
        "- [A](a.md) / **[B](b.md)** — two\r\nSee [C](<c d.md>) and `[D](d.md)`.",
        "---\nz: 1\n---\n| [A](a.md) | one |\n```\n- [B](b.md)\n```\n<!-- [C](c.md) -->\n",
    )
]
WORDS = [
    *("- ", "[", "]", "](", ")", ".md)", "[E](e.md)", " — ", " / ", "|", "**", "`", "```\n"),
    *("<!--", "-->", "[[", "]]", "\\", "%20", "# ", "---\n", *ODD),
]


def check(data):
    text, words = texts_of(data, 2)
    index, words = Index(text, FOLDER), one_line(plain(words))
    for link in wiki_links(text):
        assert plain(text[slice(*link.target_span)]) == link.target
    paths = _paths(index)

    added = index.appended(pointer_line(FOLDER, NEW, words, words))
    assert _paths(added) == paths + Counter([NEW]), "a new pointer reads back"
    assert _keeps(added, index.lines), "adding a pointer keeps every line"

    for pointer in index.pointers[len(data) % 3 :][:1]:
        path = pointer.path
        own = {n for each in index.find({path}) for n in range(each.first, each.last)}
        if any("```" in index.lines[n] or "~~~" in index.lines[n] for n in own):
            continue  # a known limit: what an edit leaves of such a line can open a fence
        # An indented line may be the rest of a pointer's item.
        others = [
            line for n, line in enumerate(index.lines) if n not in own and line[0] not in " \t"
        ]
        rest = index.without({path})
        assert set(paths) - set(_paths(rest)) == {path}, "only that pointer goes"
        assert put_back(rest, index, {path}).text == text, "it comes back as it was"
        raised = lifted(index, {path})
        if _has_a_top(index) and _has_a_top(rest):
            assert set(_paths(raised)) >= set(paths), "lifting loses no pointer"
        hooked = index.with_hook(pointer, words)
        assert _paths(hooked) == paths, "a hook adds and hides no pointer"
        moved = index.retargeted({path}, NEW)
        assert set(_paths(moved)) == set(paths) - {path} | {NEW}, "a new target reads back"
        retitled = index.retitled([pointer], words)
        assert _paths(retitled) == paths, "a title adds and hides no pointer"
        for edited in (rest, raised, hooked, moved, retitled):
            assert _keeps(edited, others), "other lines stay"


def _has_a_top(index):
    """With half a fence in the frontmatter, the first line below it is code."""
    return unclosed_fence(index.lines[: index.top_line()]) is None


def _paths(index):
    return Counter(pointer.path for pointer in index.pointers)


def _keeps(index, lines):
    remaining = (line.rstrip("\r\n") for line in index.lines)
    return all(line.rstrip("\r\n") in remaining for line in lines if line.strip())
