"""What agents do to a file's text before they load it."""

import os
import re

from recollate.agents.claude import INDEX_LINES, INDEX_UNITS, utf16_units
from recollate.agents.loading.context import Context, Meter
from recollate.files.document import Document
from recollate.files.prose import FILLER, prose_only

_FRONTMATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n(?:.*?\r?\n)??---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_BLOCK_START = re.compile(r"^ {0,3}<!--", re.MULTILINE)
_DEEPEST_RULE = 8


def without_frontmatter(text: str) -> str:
    return _FRONTMATTER.sub("", text)


def frontmatter_value(text: str, key: str) -> str:
    return Document(text.removeprefix("\ufeff"), "").value(key)


def is_for_every_file(patterns: str) -> bool:
    """For a rule's `paths` or `applyTo`."""
    return set(re.findall(r"""[^\s,"'\[\]]+""", patterns)) <= {"-", "**"}


def without_block_comments(text: str) -> str:
    """Those within a paragraph, and those in code, stay."""
    code = prose_only(text.replace("<!--", "<!..").replace("\0", " "))
    pieces, done = [], 0
    for match in _BLOCK_START.finditer(text):
        if match.start() < done or code[match.end() - 1] == FILLER:
            continue
        if (end := text.find("-->", match.end())) < 0:
            break
        pieces.append(text[done : match.start()])
        done = end + 3
        done += len(next((e for e in ("\r\n", "\n") if text.startswith(e, done)), ""))
    return "".join(pieces) + text[done:]


def add_index(context: Context, path: str, text: str, label: str, note: str = "") -> str:
    """Claude Code and Qwen Code cut an index alike. Returns the part that loads."""
    text = text.strip()
    lines = text.split("\n")
    kept, cut = "\n".join(lines[:INDEX_LINES]), f"line {INDEX_LINES}"
    if len(utf16_units(kept)) > INDEX_UNITS:
        head = kept.encode("utf-16-le")[: 2 * (INDEX_UNITS + 1)].decode("utf-16-le", "ignore")
        kept = head[: head.rindex("\n")] if "\n" in head else head[:-1]
        cut = f"{INDEX_UNITS:,} characters"
    lost = text[len(kept) :]
    context.add(path, kept, lost=lost, cut=cut if lost else "", note=note)
    context.meters += [
        Meter(label, len(lines) if text else 0, INDEX_LINES, "lines"),
        Meter(label, len(utf16_units(text)), INDEX_UNITS, "UTF-16 units"),
    ]
    return kept


def files_under(folder: str, ending: str = ".md", depth: int = _DEEPEST_RULE) -> list[str]:
    """In the directory's own order, with sub-folders entered where they are met."""
    try:
        with os.scandir(folder) as scan:
            entries = list(scan)
    except OSError:
        return []
    found: list[str] = []
    for entry in entries:
        if os.path.isdir(entry.path):
            found += files_under(entry.path, ending, depth - 1) if depth else ()
        elif entry.name.endswith(ending):
            found.append(entry.path)
    return found
