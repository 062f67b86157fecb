"""A memory's text is quoted in our answers, and agents send it back that way."""

import json
import re

from recollate.files.lines import plain

QUOTE = "> "
TEXT_HEADING = f'text (each line after "{QUOTE}"):'

_FACT = "name|id|scope|revision|type|kinds?|author|date|confirmed|status|reason|description"
_FACT_LINE = re.compile(rf"(?:{_FACT}): ")
_WORD = r'[\w.+/@-]++|"(?:[^"\\\x00-\x1f]|\\["\\nrt])*+"'
_ENTRY_LINE = re.compile(rf"- \[(?:{_WORD})\] ({_WORD})(?: \(|$)")
_AROUND_ENTRIES = re.compile(
    r"\s*+(?:$|> |Recollate memory:|By name only:|No memory holds|There are more|\d+ memor\w+ in)"
)


def listed_names(text: str) -> list[str]:
    """Empty unless the text is nothing but lines of the index or of a search's answer."""
    names = []
    for line in plain(text).split("\n"):
        if entry := _ENTRY_LINE.match(line):
            names.append(json.loads(entry[1]) if entry[1].startswith('"') else entry[1])
        elif not _AROUND_ENTRIES.match(line):
            return []
    return names


def is_quoted(text: str) -> bool:
    lines = [line for line in plain(text).split("\n") if line]
    return bool(lines) and all(line.startswith(QUOTE) or line == ">" for line in lines)


def unquoted(text: str) -> str:
    return re.sub(r"(?m)^>(?: |$)", "", text)


def without_frame(text: str) -> str:
    """With each pasted answer of `memory_read` cut down to the memory's text."""
    if TEXT_HEADING not in text:
        return text
    kept: list[str] = []
    is_inside = False
    for line in plain(text).split("\n"):
        if line.strip() == TEXT_HEADING:
            while kept and _FACT_LINE.match(kept[-1]):
                kept.pop()
            if kept:
                kept.append("")
            is_inside = True
        else:
            is_inside = is_inside and line.startswith(">")
            kept.append(unquoted(line) if is_inside else line)
    return "\n".join(kept)
