"""Agents' settings, as far as they decide what loads."""

import os
import re
import tomllib
from typing import Any

from recollate import limits
from recollate.agents.loading.context import Context
from recollate.errors import Refusal
from recollate.files import json_spans
from recollate.files.disk import read_file
from recollate.files.encoding import decode


class Settings:
    """Several files, of which the last that has a value wins."""

    def __init__(self, context: Context, *paths: str) -> None:
        self._layers = [_parsed(context, path) for path in paths]

    def all(self, *keys: str) -> list[Any]:
        values = []
        for value in self._layers:
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None  # noqa: PLW2901
            if value is not None:
                values.append(value)
        return values

    def get(self, *keys: str) -> Any:
        return next(reversed(self.all(*keys)), None)

    def strings(self, *keys: str) -> list[str]:
        return as_strings(self.get(*keys))

    def file_names(self, *keys: str) -> list[str]:
        """A repository's own settings must not lead us out of the folders that it names."""
        names = self.strings(*keys)
        return [n for n in names if not os.path.isabs(n) and ".." not in re.split(r"[/\\]", n)]


def as_strings(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [each for each in listed if isinstance(each, str) and each.isprintable() and each]


def _parsed(context: Context, path: str) -> Any:
    try:
        text = decode(read_file(path, limits.CONFIG_BYTES) or b"")[0]
        if path.endswith(".toml"):
            return tomllib.loads(text)
        return {} if json_spans.is_blank(text) else json_spans.parse(text).value(text)
    except (Refusal, ValueError, RecursionError, json_spans.Malformed) as fault:
        context.notes.append(f"{path} cannot be read, so its settings are left out here: {fault}")
        return {}
