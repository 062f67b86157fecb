"""Our server's table in a TOML config.

The table is added and removed by line: tomlkit would take the comments that follow it along.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from recollate.connect.config import (
    SERVER,
    Config,
    NameTaken,
    Traces,
    newline_of,
    runs_recollate,
)
from recollate.files.json_spans import Malformed
from recollate.files.toml_text import load_toml

_INLINE = "inline"


@dataclass(frozen=True)
class TomlConfig(Config):
    section: str
    values: Mapping[str, object]

    def connected(self, text: str, traces: Traces) -> str:
        entry = self._servers(text).get(SERVER)
        if entry is None:
            edited = self._added(text, traces)
        elif runs_recollate(entry):
            document = _editable(text)
            is_changed = _update(document, {self.section: {SERVER: self.values}})
            edited = document.as_string() if is_changed else text
        else:
            raise NameTaken
        return self._checked(text, edited)

    def disconnected(self, text: str, traces: Traces) -> str:
        if not runs_recollate(self._servers(text).get(SERVER)):
            return text
        document = _editable(text)
        if isinstance(servers := document[self.section], InlineTable):
            if traces.get(_INLINE) and text.count(traces[_INLINE]) == 1:
                return self._checked(text, text.replace(traces[_INLINE], ""))
            del servers[SERVER]
            return self._checked(text, document.as_string())
        kept: list[str] = []
        for statement, path in statements(text):
            if path[:2] != [self.section, SERVER]:
                kept.append(statement)
                continue
            if statement.lstrip().startswith("[") and kept and not kept[-1].strip():
                kept.pop()
            if kept and not statement.endswith("\n"):
                kept[-1] = kept[-1].removesuffix("\n").removesuffix("\r")
        return self._checked(text, "".join(kept))

    def _added(self, text: str, traces: Traces) -> str:
        pairs = [f"{key} = {_item(value).as_string()}" for key, value in self.values.items()]
        # An inline table is closed: no header can add to it.
        opening = rf"""(?m)^[ \t]*["']?{self.section}["']?[ \t]*=[ \t]*\{{"""
        if self.section in load_toml(text) and (inline := re.search(opening, text)):
            traces[_INLINE] = f" {SERVER} = {{ {', '.join(pairs)} }}"
            traces[_INLINE] += "," if self._servers(text) else ""
            return text[: inline.end()] + traces[_INLINE] + text[inline.end() :]
        newline = newline_of(text)
        table = newline.join([f"[{self.section}.{SERVER}]", *pairs])
        if not text:
            return table + newline
        return text + newline + (table + newline if text.endswith("\n") else newline + table)

    def _servers(self, text: str) -> dict[str, Any]:
        servers = load_toml(text).get(self.section, {})
        if not isinstance(servers, dict):
            raise Malformed(f"“{self.section}” must be a table")
        return servers

    def _checked(self, text: str, edited: str) -> str:
        """Whatever the layout, nothing but our entry may come to mean something else."""

        def the_rest(source: str) -> str:
            whole = tomllib.loads(source)
            servers = whole.pop(self.section, {})
            servers.pop(SERVER, None)
            return repr((whole, servers))  # as text, since nan differs from itself

        try:
            if the_rest(edited) == the_rest(text):
                return edited
        except tomllib.TOMLDecodeError:
            pass
        raise Malformed(f"“{self.section}” needs a [{self.section}.NAME] table for each server")


def _editable(text: str) -> tomlkit.TOMLDocument:
    """tomlkit takes less than tomllib does, such as only 100 levels."""
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise Malformed(f"it cannot be edited: {error}") from None


def _item(value: Any) -> tomlkit.items.Item:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    item: tomlkit.items.Item = tomlkit.item(value)
    return item


def _update(table: MutableMapping[str, Any], values: Mapping[str, object]) -> bool:
    is_changed = False
    for key, value in values.items():
        if isinstance(value, Mapping) and isinstance(table.get(key), MutableMapping):
            is_changed |= _update(table[key], value)
        elif table.get(key) != value:
            table[key], is_changed = _item(value), True
    return is_changed


def _may_end(line: str) -> bool:
    """Whether a value that runs over several lines can end in this one."""
    is_an_item = line.rstrip().endswith(",") and "#" not in line
    return not is_an_item and any(mark in line for mark in ("]", "}", '"""', "'''"))


def statements(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each header, pair, comment and blank line of a valid text, with the keys it defines."""
    header: list[str] = []
    statement = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        goes_on, statement = bool(statement), statement + line
        if goes_on and not _may_end(line):  # parsing it anew for each line would be quadratic
            continue
        try:
            value: object = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue  # it goes on in the next line
        keys = []
        while isinstance(value, dict) and len(value) == 1:
            [(key, value)] = value.items()
            keys.append(key)
        if statement.lstrip().startswith("["):
            header = keys
            yield statement, header
        else:
            yield statement, header + keys if keys else []
        statement = ""
