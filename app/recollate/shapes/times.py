"""Times as JSON gives them."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import Field

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


def iso_time(seconds: float) -> str:
    """In UTC, where no system fails on a frontmatter date before 1970 or far ahead."""
    return (_EPOCH + timedelta(seconds=seconds)).isoformat(timespec="seconds")
