"""One true-or-false key of a table in a TOML config, set and removed by line."""

import json
import re
import tomllib
from dataclasses import dataclass

from recollate.connect.config import Config, Traces, newline_of
from recollate.connect.toml_config import statements
from recollate.files.json_spans import Malformed
from recollate.files.toml_text import load_toml

_ADDED = "added"
_VALUE = re.compile(r"=([ \t]*)(?:true|false)")


@dataclass(frozen=True)
class TomlFlag(Config):
    table: str
    key: str
    value: bool

    def connected(self, text: str, traces: Traces) -> str:
        load_toml(text)
        parts, spelled = list(statements(text)), json.dumps(self.value)
        at, newline = 0, newline_of(text)
        for statement, keys in parts:
            if keys == [self.table, self.key]:
                flipped = _VALUE.sub(rf"=\g<1>{spelled}", statement, count=1)
                return self._checked(text, text[:at] + flipped + text[at + len(statement) :])
            at += len(statement)
        at, added = self._addition(parts, f"{self.key} = {spelled}\n")
        if at and text[at - 1] != "\n":
            added = "\n" + added.removesuffix("\n")
        traces[_ADDED] = added.replace("\n", newline)
        return self._checked(text, text[:at] + traces[_ADDED] + text[at:])

    def disconnected(self, text: str, traces: Traces) -> str:
        """What was added goes whole, unless the table has gained keys since."""
        load_toml(text)
        bare = "".join(each for each, keys in statements(text) if keys != [self.table, self.key])
        head, found, tail = text.rpartition(traces.get(_ADDED) or "\0")
        if found and self._the_rest(head + tail) == self._the_rest(text):
            return head + tail if self._value_in(head + tail) is None else bare
        return bare

    def _addition(self, parts: list[tuple[str, list[str]]], pair: str) -> tuple[int, str]:
        """Under the table's header, else beside its dotted keys, else in a new table at the end."""
        at, is_top = 0, True
        for statement, keys in parts:
            is_header = statement.lstrip().startswith("[")
            is_top &= not is_header
            if is_header and keys == [self.table]:
                return at + len(statement), pair
            if is_top and keys[:1] == [self.table]:
                return at, f"{self.table}.{pair}"
            at += len(statement)
        gap = "\n" if at else ""
        return at, f"{gap}[{self.table}]\n{pair}"

    def _checked(self, text: str, edited: str) -> str:
        if self._the_rest(edited) == self._the_rest(text) and self._value_in(edited) is self.value:
            return edited
        raise Malformed(f"“{self.table}” needs a [{self.table}] table of its own")

    def _value_in(self, text: str) -> object:
        table = tomllib.loads(text).get(self.table)
        return table.get(self.key) if isinstance(table, dict) else None

    def _the_rest(self, text: str) -> str | None:
        """What the file says besides the flag, or None if it is no TOML."""
        try:
            whole = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return None
        if isinstance(table := whole.pop(self.table, {}), dict):
            table.pop(self.key, None)
        return repr((whole, table))
