"""A body as blocks and sentences, whatever its line wrapping."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from recollate.files.dates import UnclearDate, parse_date
from recollate.files.pointers import LIST_ITEM
from recollate.files.prose import FILLER, prose_only
from recollate.store.ranking import DAY
from recollate.suggest.caches import text_cache
from recollate.suggest.hindsight.cues import Cue
from recollate.suggest.note import Note

_MOST_READ = 500_000  # characters: more than the largest real memory
_LONGEST = 700  # a longer sentence is read in pieces, which bounds every search
_HEADING = re.compile(r"[ >]*+#{1,6}\s")
_STARTS_BLOCK = re.compile(r"[ \t>]*+(?:\||\*\*[^*]{1,120}+(?:(?<=[:：])\*\*|\*\*[:：]))")
_SHOUTS = re.compile(r"[ \t>]*+[A-Z]{5}")
_SHOUTED_LABEL = re.compile(r"[ \t>]*+[A-Z][^a-z:：]{4,60}+[:：]")
_BREAKS_OFF = re.compile(r"[a-z,][ \t]?\Z")
_UNSPOKEN = re.compile(r"\[\[[^\[\]]{1,200}+\]\]|\]\([^()\s]{1,300}+\)|https?://\S++")
_STRUCK = re.compile(r"~~[^~]{1,2000}+~~")
_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])|(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bcf.)(?<!^\d.)"
    r"[*_)\"”]{0,4}+\s++(?![a-z]))"
)
_CLAUSE_END = re.compile(r"[;；]|\s[—–·|]\s|[,，、]|\s(?:but|while|whereas)\s")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?<!\d)(?:20\d\d ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]20\d\d)(?!\d)"
    rf"|\b(?:\d\d?(?:st|nd|rd|th)? {_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?),? 20\d\d\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"20\d\d")
_MARKUP = re.compile(r"^(?:[\s>#]|[-*+•]\s|\d{1,3}[.)]\s)++|\*\*|(?<=\s)>\s")


@dataclass(frozen=True)
class Passage:
    start: int  # in the body
    text: str
    prose: str  # as long as `text`, with code, links and what is struck out blanked

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_heading(self) -> bool:
        return bool(_HEADING.match(self.text))

    @property
    def is_item(self) -> bool:
        return bool(LIST_ITEM.match(self.text)) or self.text.lstrip().startswith("|")

    @property
    def bare(self) -> str:
        """On one line, without bullet or bold."""
        return " ".join(_MARKUP.sub("", self.text).split())

    @cached_property
    def sentences(self) -> list["Passage"]:
        return self._cut(_END)

    @property
    def clauses(self) -> list["Passage"]:
        return self._cut(_CLAUSE_END)

    def part(self, start: int, end: int) -> "Passage":
        return Passage(self.start + start, self.text[start:end], self.prose[start:end])

    def _cut(self, ends: re.Pattern[str]) -> list["Passage"]:
        parts: list[Passage] = []
        start = 0
        for end in [*(match.end() for match in ends.finditer(self.prose)), len(self.text)]:
            parts += (self.part(at, min(at + _LONGEST, end)) for at in range(start, end, _LONGEST))
            start = end
        return parts


def passage(line: str) -> Passage:
    """For a description or a hook."""
    return Passage(0, line, _blanked(_STRUCK, _blanked(_UNSPOKEN, prose_only(line))))


@lru_cache(maxsize=8)
def blocks(body: str) -> list[Passage]:
    """Paragraphs, headings, list items and table rows. Fenced code is left out."""
    body = body[:_MOST_READ]
    whole = passage(body)
    whole = Passage(0, body.replace("\n", " "), whole.prose.replace("\n", " "))
    spans: list[list[int]] = []
    start, is_open, above = 0, False, ""
    for line in body.split("\n"):
        end = start + len(line)
        is_fenced = not whole.prose[start:end].strip(FILLER) and not _is_inline(line)
        if is_fenced or not line.strip(" \t>"):
            is_open = False
        elif is_open and not _starts_block(line, above):
            spans[-1][1] = end
        else:
            spans.append([start, end])
            is_open = not _HEADING.match(line)
        start, above = end + 1, line
    return [whole.part(*span) for span in spans]


def _starts_block(line: str, above: str) -> bool:
    """A word in capitals does, unless a sentence was merely wrapped before it."""
    if _SHOUTS.match(line):
        return bool(_SHOUTED_LABEL.match(line)) or not _BREAKS_OFF.search(above[-2:])
    return any(pattern.match(line) for pattern in (_HEADING, LIST_ITEM, _STARTS_BLOCK))


def sentences_with(body: str, *cues: Cue) -> Iterator[Passage]:
    """Those that hold any of the cues."""
    if present := [cue for cue in cues if cue.may_be_in(body)]:
        for block in blocks(body):
            if any(cue.may_be_in(block.prose) for cue in present):
                yield from (s for s in block.sentences if any(c.search(s.prose) for c in present))


def date_in(text: str) -> float | None:
    """The latest."""
    dates = []
    near_years = (text[max(m.start() - 16, 0) : m.end() + 12] for m in _YEAR.finditer(text))
    for written in {date for near in near_years for date in DATE.findall(near)}:
        with suppress(UnclearDate):
            dates.append(parse_date(written))
    return max(dates, default=None)


_latest_date = text_cache(date_in)


def last_written(note: Note) -> float | None:
    """By what the file itself says, since a clone sets every file's time."""
    return note.when if note.is_dated else _latest_date(note.document.text)


def is_later(first: float | None, second: float | None) -> bool:
    """Known to be on a later day."""
    return first is not None and second is not None and first // DAY > second // DAY


def gist(text: str, longest: int) -> str:
    """Whole sentences if there are any that fit."""
    if len(text) <= longest:
        return text
    ends = [each.end for each in passage(text[: longest + 1]).sentences[:-1]]
    if ends and ends[-1] > longest // 3:
        return text[: ends[-1]].rstrip()
    cut = text[:longest]
    return (cut.rpartition(" ")[0] if " " in cut[longest // 2 :] else cut) + "…"


def _is_inline(line: str) -> bool:
    bare = line.strip()
    return bare.startswith(("[[", "http")) or (bare[:1] == "`" and bare[:3] != "```")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: FILLER * len(match[0]), text)
