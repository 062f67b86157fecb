"""Refusals. Each door maps `code` once, to an HTTP status or an exit status."""

from collections.abc import Mapping
from typing import ClassVar


class Refusal(Exception):
    """Nothing was changed. The message says what happened and what to do."""

    code: ClassVar[str] = "refused"

    def details(self) -> Mapping[str, object]:
        """Further keys for the JSON form of the refusal."""
        return {}

    def as_json(self) -> dict[str, object]:
        return {"error": {"code": self.code, "message": str(self), **self.details()}}


class NotFound(Refusal):
    code = "not_found"


class Forbidden(Refusal):
    code = "forbidden"


class Ambiguous(Refusal):
    code = "ambiguous"


class Invalid(Refusal):
    code = "invalid"


class TooLarge(Refusal):
    code = "too_large"


class Conflict(Refusal):
    code = "conflict"


class Unavailable(Refusal):
    """The disk, the database or the write lock would not serve."""

    code = "unavailable"


class Mended(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "The database was damaged, and has been mended. Try again. "
            "`recollate doctor` says what was lost, if anything."
        )
