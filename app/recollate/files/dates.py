"""Dates in frontmatter, in the spellings that people and agents use."""

import re
from datetime import UTC, datetime

_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年년]\s*(\d{1,2})\s*[-/.月월]\s*(\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_DAY = r"\b(?P<day>\d{1,2})(?:st|nd|rd|th)?(?: of)?"
_WORDED = [
    re.compile(rf"{first}[-\s.,]+{second}[-\s.,]+(?P<year>\d{{4}})", re.IGNORECASE)
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_LONGEST = 64


class UnclearDate(ValueError):
    """The message completes "the date …"."""


def parse_date(text: str) -> float:
    """Seconds since the epoch. A date with no time stands for its noon, a time for UTC."""
    text = text.strip()[:_LONGEST]
    try:
        moment = _with_time(text) or datetime(*_day(text), 12, tzinfo=UTC)
        if not 1971 <= moment.year <= 2999:
            raise ValueError
    except UnclearDate:
        raise
    except ValueError:
        raise UnclearDate("is not a date that Recollate can read") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _with_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.upper()) if ":" in text else None
    except ValueError:
        return None


def _day(text: str) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.match(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.match(text):
        first, second, year = map(int, match.groups())
        if first != second and max(first, second) <= 12:
            raise UnclearDate("could have the day or the month first")
        return year, min(first, second), max(first, second)
    for pattern in _WORDED:
        if match := pattern.search(text):
            return int(match["year"]), _MONTHS.index(match["month"].lower()) + 1, int(match["day"])
    day = datetime.fromisoformat(text)
    return day.year, day.month, day.day
