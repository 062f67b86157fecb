"""Days as running text names them, which is often without a year."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

# In English, German, French, Spanish, Portuguese, Italian and Russian.
_MONTHS = [
    "january jan januar janvier enero janeiro gennaio января",
    "february feb februar février febrero fevereiro febbraio февраля",
    "march mar märz mars marzo março марта",
    "april apr avril abril aprile апреля",
    "may mai mayo maio maggio мая",
    "june jun juni juin junio junho giugno июня",
    "july jul juli juillet julio julho luglio июля",
    "august aug août agosto августа",
    "september sept sep septembre septiembre setembro settembre сентября",
    "october oct oktober octobre octubre outubro ottobre октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember décembre diciembre dezembro dicembre декабря",
]
_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = rf"(?P<name>{'|'.join(_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>20\d\d)(?!\d)"
_THEN_YEAR = rf"(?:(?:,? (?:de )?|-){_YEAR})?"
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"{_YEAR}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d)",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월]"
        r"(?: ?(?P<day>\d\d?) ?[日일号號]|[末底]| ?말)?",
        rf"(?P<day>\d\d?)[-/.](?P<either>\d\d?)[-/.]{_YEAR}",
        rf"{_DAY}\.?[ -](?:of |de )?{_MONTH}{_THEN_YEAR}",
        rf"{_MONTH} {_DAY}\b{_THEN_YEAR}",
        rf"{_MONTH},? (?:de )?{_YEAR}",
        rf"q(?P<quarter>[1-4]) {_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)(?![-\d])",
    )
]
# Where one with its year may start.
_START = re.compile(r"(?<![\d.])20\d\d(?=[-/.年년])")
_JUST_BEFORE = timedelta(days=60)


@dataclass(frozen=True)
class NamedDay:
    year: int | None
    month: int
    day: int | None  # None for the whole month
    end: int  # in the text

    def seen_from(self, written: date) -> date:
        """Its last day. With no year, it is the next such day, or one that had just been."""
        if self.year:
            return self._in(self.year)
        days = (self._in(written.year + years) for years in (-1, 0, 1))
        return next(day for day in days if day >= written - _JUST_BEFORE)

    def _in(self, year: int) -> date:
        last = calendar.monthrange(year, self.month)[1]
        return date(year, self.month, min(self.day or last, last))


def day_at(lower: str, start: int) -> NamedDay | None:
    """Of 03/04/2026, the later reading: it has passed only when both have."""
    for spelling in _SPELLINGS:
        if not (match := spelling.match(lower, start)):
            continue
        parts = match.groupdict()
        day = int(parts["day"]) if parts.get("day") else None
        month = _NUMBERS.get(parts.get("name", "")) or int(parts.get("month", 0))
        month = month or 3 * int(parts.get("quarter", 0))
        if "either" in parts:
            low, high = sorted((day or 0, int(parts["either"])))
            month, day = (high, low) if high <= 12 else (low, high)
        if 1 <= month <= 12 and (day is None or 1 <= day <= 31):
            return NamedDay(int(parts["year"]) if parts["year"] else None, month, day, match.end())
    return None


def full_dates(text: str) -> list[date]:
    """Those that are written year first, as notes date their entries."""
    named = (day_at(text, match.start()) for match in _START.finditer(text))
    return [each.seen_from(date.min) for each in named if each and each.year and each.day]


def lowered(text: str) -> str:
    """At its own length, and with wrapped lines joined."""
    return text.replace("İ", "i").lower().replace("\n", " ")
