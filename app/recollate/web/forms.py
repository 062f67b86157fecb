"""Reading what a page sends. FastAPI's own forms take an emptied field for an absent one."""

from datetime import date
from enum import StrEnum
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query, Request
from starlette.datastructures import FormData

from recollate import limits
from recollate.errors import Invalid
from recollate.files.document import Fields

_MOST_ROWS = 5_000
_FIRST_DAY, _LAST_DAY = date(1971, 1, 1), date(2999, 1, 1)

Choice = TypeVar("Choice", bound=StrEnum)
Number = Annotated[int, Path(ge=0, le=limits.LARGEST_NUMBER)]
OptionalNumber = Annotated[int | None, Query(ge=0, le=limits.LARGEST_NUMBER)]


class Form:
    def __init__(self, data: FormData) -> None:
        self._data = data

    def optional(self, name: str) -> str | None:
        value = self._data.get(name)
        return value if isinstance(value, str) else None

    def text(self, name: str) -> str:
        return self.optional(name) or ""

    def all(self, name: str) -> list[str]:
        return [value for value in self._data.getlist(name) if isinstance(value, str)]

    def choice(self, name: str, choices: type[Choice]) -> Choice:
        try:
            return choices(self.text(name))
        except ValueError:
            raise Invalid(f"Choose a {name}: {', '.join(choices)}.") from None

    def number(self, name: str) -> int | None:
        value = self.text(name)
        return parse_number(name, value) if value else None

    def numbers(self, name: str) -> list[int]:
        """Those in one field, with spaces between them."""
        return [parse_number(name, each) for each in self.text(name).split()]

    def memory_fields(self) -> Fields:
        return Fields(*map(self.optional, ("name", "description", "type", "text")))


async def _read(request: Request) -> Form:
    most_fields = limits.BULK_MEMORIES + 100
    return Form(
        await request.form(max_files=0, max_fields=most_fields, max_part_size=limits.REQUEST_BYTES)
    )


Posted = Annotated[Form, Depends(_read)]


def rows_to_show(already_shown: int | None, page: int) -> int:
    """A refresh brings as many rows as were on screen, so that the list keeps its place."""
    return min(max(already_shown or 0, page), _MOST_ROWS)


def parse_number(name: str, text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise Invalid(f"The {name} must be a number.")
    return int(text)


def parse_day(text: str) -> date:
    try:
        return min(max(date.fromisoformat(text), _FIRST_DAY), _LAST_DAY)
    except ValueError:
        raise Invalid("Write a date as YYYY-MM-DD.") from None
