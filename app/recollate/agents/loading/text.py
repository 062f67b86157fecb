"""What agents do to a file's text before they load it."""

import os
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from recollate.agents.index_limits import INDEX_LINES, INDEX_UNITS, utf16_units
from recollate.agents.loading.context import Context, Meter
from recollate.files.document import Document
from recollate.files.paths import is_within
from recollate.files.prose import FILLER, prose_only

_FRONTMATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n(?:.*?\r?\n)??---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_INDENTED_CODE = re.compile(r"(?:\A|\n[ \t\r]*\n)(?:(?: {4}|\t).*\n?)+")
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_BLOCKS = MarkdownIt("commonmark").disable("inline")
_DEEPEST_RULE = 8


def without_frontmatter(text: str) -> str:
    return _FRONTMATTER.sub("", text)


def frontmatter_value(text: str, key: str) -> str:
    return Document(text.removeprefix("\ufeff"), "").value(key)


def is_for_every_file(patterns: str) -> bool:
    """For a rule's `paths` or `applyTo`."""
    return set(re.findall(r"""[^\s,"'\[\]]+""", patterns)) <= {"-", "**"}


def in_words(patterns: str) -> str:
    """A rule's `paths` or `applyTo` without the marks of a YAML list."""
    is_in_brackets = patterns.startswith("[") and patterns.endswith("]")
    words = (patterns[1:-1] if is_in_brackets else patterns).split()
    return ", ".join(word.strip(",\"'") for word in words if word != "-")


def trimmed(text: str) -> str:
    """As JavaScript trims, which takes a byte order mark for a space."""
    return text.strip().strip("\ufeff").strip()


def without_code(text: str, *, comments: bool = False) -> str:
    """`text` at its own length, with code blanked by FILLER, and with `comments` those too."""
    text = _INDENTED_CODE.sub(lambda code: re.sub(r"[^\r\n]", FILLER, code[0]), text)
    return prose_only(text if comments else text.replace("<!--", "<!.."))


def without_block_comments(text: str) -> str:
    """Those within a paragraph, a list or code stay. A file that loses one loses its CRs too."""
    if "<!--" not in text:
        return text
    whole = re.sub(r"\r\n?", "\n", text)
    lines = [f"{line}\n" for line in whole.split("\n")]
    tokens = [token for token in _BLOCKS.parse(whole) if token.level == 0 and token.map]
    after_paragraph = {t.map[1] for t in tokens if t.map and t.type == "paragraph_open"}
    for start, stop in (t.map for t in tokens if t.map and t.type == "html_block"):
        block = "".join(lines[start:stop])
        # To Claude Code's parser, an indented comment goes on with the paragraph above it.
        opening = block if start in after_paragraph else block.lstrip()
        if opening.startswith("<!--") and "-->" in block:
            end = stop
            if not (rest := COMMENT.sub("", block)).strip():
                rest = ""
                while end < len(lines) and lines[end] == "\n":
                    end += 1
            lines[start:end] = [rest, *[""] * (end - start - 1)]
    kept = "".join(lines).removesuffix("\n")
    return text if kept == whole else kept


def add_index(
    context: Context, path: str, text: str, label: str, note: str = "", *, is_claudes: bool = False
) -> str:
    """Claude Code and Qwen Code cut an index alike. Returns the part that loads."""
    text = trimmed(text)
    lines = text.split("\n")
    kept, cut = "\n".join(lines[:INDEX_LINES]), f"line {INDEX_LINES}"
    if len(utf16_units(kept)) > INDEX_UNITS:
        head = kept.encode("utf-16-le")[: 2 * (INDEX_UNITS + 1)].decode("utf-16-le", "ignore")
        # Of an emoji that is cut in two, Qwen Code keeps a half, which shows as U+FFFD.
        half = "ignore" if is_claudes else "replace"
        first = kept.encode("utf-16-le")[: 2 * INDEX_UNITS].decode("utf-16-le", half)
        kept = head[: head.rindex("\n")] if "\n" in head else first
        cut = f"{INDEX_UNITS:,} characters"
    lost = text[len(kept) :]
    kept = re.sub(r"\r$", "", kept, flags=re.MULTILINE) if is_claudes else kept
    context.add(path, kept, lost=lost, cut=cut if lost else "", note=note)
    context.meters += [
        Meter(label, len(lines) if text else 0, INDEX_LINES, "lines"),
        Meter(label, len(utf16_units(text)), INDEX_UNITS, "UTF-16 units"),
    ]
    return kept


def files_under(context: Context, top: str, ending: str = ".md") -> list[str]:
    """In the directory's own order, with sub-folders entered where they are met, each once."""
    boundary, entered = context.boundary_of(top), set[str]()

    def files_in(folder: str, depth: int) -> Iterator[str]:
        if depth > _DEEPEST_RULE or (real := os.path.realpath(folder)) in entered:
            return
        entered.add(real)
        if boundary and not is_within(real, boundary):
            context.notes.append(f"{folder} leads out of the repository, and is not followed.")
            return
        try:
            with os.scandir(folder) as scan:
                entries = list(scan)
        except OSError:
            return
        for entry in entries:
            if os.path.isdir(entry.path):
                yield from files_in(entry.path, depth + 1)
            elif entry.name.endswith(ending):
                yield entry.path

    return list(files_in(top, 0))
