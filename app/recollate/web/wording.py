"""Times, counts and operations in words. Dates are in the server's time zone."""

import time
from datetime import date, datetime, timedelta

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


def counted(count: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def verb(operation: str) -> str:
    return _VERBS.get(operation, operation.capitalize())
