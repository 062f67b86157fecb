"""The kinds of value in an export's records, each with the check that it gets when it is read."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, ValidationInfo

from recollate import limits

_LAST_SECOND = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


def _seconds(value: object) -> object:
    if isinstance(value, str):
        moment = datetime.fromisoformat(value)
        value = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return min(max(value, 0), _LAST_SECOND) if isinstance(value, int | float) else value


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _among(section: str) -> AfterValidator:
    """A reader's context holds the ids of each section that it has checked."""

    def check(value: Any, info: ValidationInfo) -> Any:
        if info.context and value not in info.context[section]:
            raise ValueError(f"it is not among the {section}")
        return value

    return AfterValidator(check)


Time = Annotated[float, BeforeValidator(_seconds), PlainSerializer(_iso), Field(ge=0)]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]  # some become the names of folders
Count = Annotated[int, Field(ge=0, le=2**40)]
Name = Annotated[str, Field(max_length=4_096, pattern=r"^[^\x00]*$")]
Words = Annotated[str, Field(max_length=limits.TOOL_TEXT_BYTES)]
PersonId = Annotated[Id, _among("people")]
ScopeId = Annotated[Id, _among("scopes")]
SourceId = Annotated[Count, _among("sources")]
MemoryId = Annotated[Id, _among("memories")]
VersionId = Annotated[Count, _among("versions")]
ChangeId = Annotated[Count, _among("changes")]
