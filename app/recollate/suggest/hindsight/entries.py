"""A log as dated entries, and a current-state file as lines with their subjects."""

import re
from dataclasses import dataclass

from recollate.suggest.hindsight.prose import DATE, Passage, blocks, date_in
from recollate.suggest.note import Note

_MOST_READ = 8_000  # of an entry or a list
_LEAD = 40  # an entry's date stands within so many characters of its start
_DATE_FIELD = re.compile(r"(?i)\W*+(?:date|datum|fecha|data|日付|日期|날짜)\W")
# A row or item that starts with a permission is one of a list, whatever it goes on to say.
_PERMISSION = re.compile(r"[|\s`]*+(?:roles/\w|[a-z][\w-]{0,40}+:[A-Z*])")
_RULER = re.compile(r"[|:\s-]++")
_LABEL = re.compile(r"[^:：]{1,60}+(?=[:：](?:\s|\*|$))")


@dataclass(frozen=True)
class Entry:
    note: Note
    start: int  # in the body
    text: str
    date: float


@dataclass(frozen=True)
class Line:
    """One fact, or a list of bare names under its lead."""

    note: Note
    passage: Passage
    heading: str

    @property
    def subject(self) -> str:
        return f"{self.heading} {self.passage.text}"

    @property
    def label(self) -> str:
        match = _LABEL.match(self.passage.bare)
        return match[0] if match else ""

    @property
    def date(self) -> float | None:
        return date_in(self.subject)


def entries_of(note: Note) -> list[Entry]:
    """An entry is a dated heading with what follows it, or a dated paragraph or list item."""
    body = note.document.body
    starts: list[tuple[int, float | None]] = []
    depth = 0  # of the heading that began the entry
    for block in blocks(body):
        if block.is_heading:
            level, date = len(block.text) - len(block.text.lstrip("#")), date_in(block.text)
            if date or level <= depth or not (starts and starts[-1][1]):
                starts.append((block.start, date))
                depth = level
        elif date := date_in(block.text[:_LEAD]):
            if starts and _DATE_FIELD.match(block.text):
                starts[-1] = starts[-1][0], date
            elif not block.text.startswith(" "):
                starts.append((block.start, date))
                depth = 6
    ends = [start for start, _ in starts[1:]] + [len(body)]
    return [
        Entry(note, start, body[start:end][:_MOST_READ], date)
        for (start, date), end in zip(starts, ends, strict=False)
        if date
    ]


def lines_of(note: Note) -> list[Line]:
    lines: list[Line] = []
    heading, is_list = "", False
    for block in blocks(note.document.body):
        if block.is_heading:
            heading, is_list = block.bare, False
            continue
        if "~~" in block.text or DATE.match(block.bare.lstrip("[(")):  # history, not state
            continue
        is_permission = bool(_PERMISSION.match(block.bare))
        is_member = block.is_item and (is_permission or not _LABEL.match(block.bare))
        if is_list and is_member and len(lines[-1].passage.text) < _MOST_READ:
            lead = lines.pop().passage
            both = f"{lead.text} {block.text}", f"{lead.prose} {block.prose}"
            lines.append(Line(note, Passage(lead.start, *both), heading))
        else:
            lines.append(Line(note, block, heading))
            is_lead = block.bare.endswith((":", "："))
            is_name = is_permission or block.bare[:1] == "`" or " " not in block.bare
            is_list = is_lead or (is_member and is_name and not _RULER.fullmatch(block.bare))
    return lines
