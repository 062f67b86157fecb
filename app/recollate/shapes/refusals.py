"""The JSON of a refusal, as the API describes it."""

from pydantic import BaseModel, Field


class Error(BaseModel, extra="allow"):
    code: str = Field(description="Such as `conflict`, `secret`, `not_found` or `too_large`.")
    message: str


class Refused(BaseModel):
    """The form of `Refusal.as_json`."""

    error: Error
