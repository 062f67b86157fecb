"""Times, counts and operations in words. Dates are in the server's time zone."""

import time
from datetime import date, datetime, timedelta

from recollate.files.lines import plain
from recollate.files.visible import invisible_in
from recollate.plurals import counted

_MOST_PLACES = 5
_UNITS = (
    (365 * 86400, "year", "y"),
    (86400, "day", "d"),
    (3600, "hour", "h"),
    (60, "minute", "m"),
)
_VERBS = {
    "found": "Found",
    "create": "Created",
    "edit": "Edited",
    "rename": "Renamed",
    "delete": "Deleted",
    "return": "Came back",
    "batch": "Changed at once",
    "pin": "Pinned",
    "unpin": "Unpinned",
    "forget": "Forgot",
    "unforget": "Unforgot",
    "move": "Moved",
    "status": "Changed status",
    "feedback": "Reported",
    "restore": "Restored",
    "redact": "Redacted",
    "fix": "Fixed",
    "correct": "Corrected",
    "import": "Imported",
    "revert": "Reverted",
    "purge": "Purged",
    "untrack": "Stopped tracking",
}


def local(seconds: float) -> datetime:
    """A file's time can be anything, and a date cannot."""
    return datetime.fromtimestamp(min(max(seconds, 86400), 32e9)).astimezone()


def age(seconds: float) -> str:
    elapsed = time.time() - seconds
    return next((f"{int(elapsed // n)}{unit}" for n, _, unit in _UNITS if elapsed >= n), "now")


def ago(seconds: float) -> str:
    elapsed = time.time() - seconds
    for size, unit, _ in _UNITS:
        if elapsed >= size:
            return f"{counted(int(elapsed // size), unit)} ago"
    return "just now" if elapsed > -86400 else "in the future"


def moment(seconds: float) -> str:
    when = local(seconds)
    return f"{when.day} {when:%b %Y, %H:%M}"


def clock(seconds: float) -> str:
    return f"{local(seconds):%H:%M}"


def iso(seconds: float) -> str:
    return local(seconds).isoformat(timespec="seconds")


def day_title(day: date) -> str:
    today = local(time.time()).date()
    name = {today: "Today", today - timedelta(days=1): "Yesterday"}.get(day, f"{day:%A}")
    return f"{name}, {day.day} {day:%B %Y}"


def verb(operation: str) -> str:
    return _VERBS.get(operation, operation.capitalize())


def invisible_characters(**fields: str | None) -> str:
    """A form's field holds its text as it is, and draws none of them. Empty if there are none."""
    count, places = 0, list[str]()
    for name, given in fields.items():
        text = plain(given or "")
        for position in invisible_in(text):
            count += 1
            if count <= _MOST_PLACES:
                line = text.count("\n", 0, position) + 1
                where = f"line {line:,} of the {name}" if "\n" in text else f"the {name}"
                places.append(f"U+{ord(text[position]):04X} in {where}")
    if not count:
        return ""
    more = f", and {count - len(places):,} more" if count > len(places) else ""
    return f"Agents read {counted(count, 'invisible character')} here: {', '.join(places)}{more}."
