"""Agents' settings, as far as they decide where memory lies and what loads."""

import json
import os
import re
from functools import lru_cache
from typing import Any

from recollate import limits
from recollate.errors import Refusal
from recollate.files import json_spans
from recollate.files.disk import is_unchanged, read_file, signature_at, stands_for_a_file
from recollate.files.document import Document
from recollate.files.encoding import decode, text_of
from recollate.files.paths import is_storable
from recollate.files.toml_text import load_toml

FAULTS = (Refusal, ValueError, RecursionError, json_spans.Malformed)


class Settings:
    """Several files, of which the last that has a value wins."""

    def __init__(self, problems: list[str], *paths: str) -> None:
        """Adds to `problems` what it cannot read."""
        self._layers = [_layer(problems, path) for path in paths]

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
        return staying_inside(self.strings(*keys))

    def folders(self, *keys: str) -> dict[str, Any]:
        """Of a table whose keys are folders, such as an agent's list of projects."""
        table = self.get(*keys)
        return {k: v for k, v in table.items() if is_path(k)} if isinstance(table, dict) else {}


def as_strings(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [each for each in listed if isinstance(each, str) and each.isprintable() and each]


def staying_inside(names: list[str]) -> list[str]:
    """A repository's own settings must not lead us out of the folders that it names."""
    return [n for n in names if not os.path.isabs(n) and ".." not in re.split(r"[/\\]", n)]


def is_path(text: object) -> bool:
    return isinstance(text, str) and os.path.isabs(text) and "\0" not in text and is_storable(text)


def _layer(problems: list[str], path: str) -> Any:
    if not (mark := signature_at(path)) and not stands_for_a_file(path):
        return {}
    try:
        # A file that was written a moment ago can change again and keep its signature.
        is_settled = is_unchanged(mark, mark)
        values, notes = _remembered(path, mark) if is_settled else _with_notes(path)
    except FAULTS as fault:
        values = {}
        notes = [f"{path} cannot be read, so its settings are left out: {in_words(fault)}"]
    problems.extend(note for note in notes if note not in problems)
    return values


@lru_cache(maxsize=256)
def _remembered(path: str, _signature: str) -> tuple[Any, list[str]]:
    return _with_notes(path)


def _with_notes(path: str) -> tuple[Any, list[str]]:
    notes: list[str] = []
    return read_settings(path, notes), notes


def read_settings(path: str, notes: list[str]) -> Any:
    """Empty for a file that is absent. Raises one of `FAULTS`."""
    text, encoding = decode(read_file(path, limits.CONFIG_BYTES) or b"")
    if encoding.name.startswith(("utf-16", "utf-32")):
        notes.append(
            f"{path} is saved as {encoding.title}. Recollate goes by its settings, but the agent "
            "may not read them. Save it as UTF-8."
        )
    if path.endswith(".toml"):
        return load_toml(text)
    try:
        return json.loads(text)
    except ValueError:  # comments and trailing commas take a slower parser
        return {} if json_spans.is_blank(text) else json_spans.parse(text).value(text)


def in_words(fault: Exception) -> str:
    line = fault.line if isinstance(fault, json_spans.Malformed) else None
    return f"{fault} (at line {line})" if line else str(fault)


def loose_yaml(path: str) -> Document:
    """A YAML file or a Markdown file's frontmatter, with or without the marks around it."""
    text = text_of(read_file(path))
    document = Document(f"{text}\n---\n", "")
    return document if document.front else Document(f"---\n{document.text}", "")
