"""What can be said of a memory. Here, so that `--help` can list it without the database."""

from enum import StrEnum


class Standing(StrEnum):
    """The statuses that a person can set."""

    NORMAL = "normal"
    SUSPECT = "suspect"
    QUIET = "quiet"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"


class Verdict(StrEnum):
    USEFUL = "useful"
    NOT_USEFUL = "not_useful"
    CONFIRMED = "confirmed"  # still true
