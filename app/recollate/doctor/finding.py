"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    level: Level
    message: str
    mend: str | None = None


def fine(message: str) -> Finding:
    return Finding(Level.OK, message)


def warning(message: str, mend: str) -> Finding:
    return Finding(Level.WARNING, message, mend)


def fault(message: str, mend: str) -> Finding:
    return Finding(Level.FAULT, message, mend)
