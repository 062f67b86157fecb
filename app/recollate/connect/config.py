"""What every kind of config file offers: putting our entries in, and taking them out again."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from recollate.files.json_spans import Malformed

SERVER = "recollate"
LINE_END = re.compile(r"\r\n?|\n")  # a lone \r ends a comment too

# What an edit notes so that its undoing can be exact. Blanks and flags only, never a value.
Traces: TypeAlias = dict[str, str]


class NameTaken(Malformed):
    def __init__(self, line: int | None = None) -> None:
        super().__init__(f"a server named “{SERVER}” is there that does not run Recollate", line)


@dataclass(frozen=True)
class Config:
    """A file that does not exist has the text ""."""

    path: str

    def connected(self, text: str, traces: Traces) -> str:
        raise NotImplementedError

    def disconnected(self, text: str, traces: Traces) -> str:
        raise NotImplementedError

    def preview(self, text: str) -> list[str]:
        """What `connected` sets. Never a diff: the lines around ours may hold tokens."""
        return self.connected("", {}).splitlines()


@dataclass(frozen=True)
class OwnFile(Config):
    """A file that is ours alone, as its first line says."""

    content: str

    def connected(self, text: str, traces: Traces) -> str:
        if text and not self._is_ours(text):
            raise Malformed("Recollate needs this name for a file of its own", 1)
        return text if text.splitlines() == self.content.splitlines() else self.content

    def disconnected(self, text: str, traces: Traces) -> str:
        return "" if self._is_ours(text) else text

    def _is_ours(self, text: str) -> bool:
        return text.splitlines()[:1] == self.content.splitlines()[:1]


def newline_of(text: str) -> str:
    first = LINE_END.search(text)
    return first[0] if first else "\n"


def words_of(entry: object) -> list[str]:
    """The command line of a server's entry."""
    parts = (entry.get("command"), entry.get("args", [])) if isinstance(entry, dict) else ()
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def runs_recollate(entry: object) -> bool:
    """Whether a server's entry starts Recollate, from whichever install."""
    words = words_of(entry)
    return "mcp" in words and any(SERVER in word for word in words)
