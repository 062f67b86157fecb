"""Indexes that an agent writes from its notes' frontmatter when it starts, and then loads."""

import os
import re
from urllib.parse import quote

from recollate.agents import qwen
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.index_limits import INDEX_LINES, INDEX_UNITS, utf16_units
from recollate.agents.loading.context import Context
from recollate.agents.loading.text import files_under, frontmatter_value
from recollate.files.paths import is_storable
from recollate.files.walk import walk

_LINE_UNITS = 150
_QWEN_FIELD_UNITS = 120
_CLAUDE_SHARE = 0.7  # of each budget


def claude_index(context: Context, folder: str) -> str:
    """The newest first."""
    lines, room = [], INDEX_UNITS * _CLAUDE_SHARE
    notes = sorted(walk(folder, None).files.values(), key=lambda note: -note.modified)
    for note in notes[: round(INDEX_LINES * _CLAUDE_SHARE)]:
        text = context.read(note.path) or ""
        name = frontmatter_value(text, "name") or os.path.basename(note.path).removesuffix(".md")
        line = f"- [{name}]({_relative(note.path, folder)})"
        if description := frontmatter_value(text, "description"):
            line += " — " + _whole_words(description, _LINE_UNITS - len(utf16_units(line)) - 3)
        if (room := room - len(utf16_units(line)) - 1) < 0:
            break
        lines.append(line)
    return "\n".join(lines)


def qwen_team_index(context: Context, folder: str) -> str:
    """By path. Notes with the same description share a line."""
    groups: dict[str, list[str]] = {}
    for path in sorted(filter(is_storable, files_under(context, folder))):
        text = context.read(path) or ""
        kind = frontmatter_value(text, "type")
        if kind not in qwen.TYPES or os.path.basename(path) == INDEX_NAME:
            continue
        name, description = (_field(frontmatter_value(text, k)) for k in ("name", "description"))
        target = quote(_relative(path, folder))
        group = groups.setdefault(description.lower() or path, [])
        group.append(target if group else f"- [{name or kind}]({target}) — {description or kind}")
    lines = (f"{x} (also: {', '.join(more)})" if more else x for x, *more in groups.values())
    return "\n".join(_shortened(line, _LINE_UNITS) for line in lines)


def _field(value: str) -> str:
    plain = re.sub(r"\s+", " ", value).replace("`", "'").replace("](", "] (")
    return _shortened(plain.strip(), _QWEN_FIELD_UNITS)


def _relative(path: str, folder: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _whole_words(text: str, limit: int) -> str:
    """Shortened at a space, unless that would lose most of it."""
    if len(utf16_units(text)) <= limit:
        return text
    head = _head(text, max(limit - 1, 0))
    return (head[:space] if (space := head.rfind(" ")) > len(head) // 2 else head) + "…"


def _head(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _shortened(text: str, limit: int) -> str:
    if len(utf16_units(text)) <= limit:
        return text
    return _head(text, limit - 1).rstrip() + "…"
