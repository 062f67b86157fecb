"""What connecting or disconnecting an agent would write."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Literal

from sqlmodel import Session

from recollate import limits
from recollate.connect.config import Config, Traces
from recollate.errors import Invalid, Refusal
from recollate.files.atomic import Write
from recollate.files.disk import read_file
from recollate.files.encoding import Encoding, decode
from recollate.files.json_spans import Malformed
from recollate.files.paths import missing_up_from
from recollate.store import settings

_PRIVATE = 0o600  # a config comes to hold tokens


class UnusableConfig(Invalid):
    code = "unusable_config"


@dataclass(frozen=True)
class FileChange:
    path: str
    action: Literal["create", "change", "delete"]
    lines: list[str]  # those that are added


@dataclass
class Receipt:
    """What an undo must know and cannot see: what we made, and how blanks were spelled."""

    made: list[str] = field(default_factory=list)
    traces: dict[str, Traces] = field(default_factory=dict)

    @classmethod
    def load(cls, session: Session, kind: str) -> "Receipt":
        stored = settings.get_setting(session, f"connect.{kind}", {})
        traces = {path: dict(each) for path, each in stored.get("traces", {}).items()}
        return cls(list(stored.get("made", ())), traces)

    def store(self, session: Session, kind: str) -> None:
        settings.put_setting(session, f"connect.{kind}", asdict(self))


@dataclass
class Plan:
    receipt: Receipt
    is_undo: bool = False
    writes: list[Write] = field(default_factory=list)
    changes: list[FileChange] = field(default_factory=list)

    def connect(self, config: Config) -> None:
        path = os.path.realpath(config.path)
        with naming_faults(config):
            before, text, encoding = read_config(path)
            edited = config.connected(text, self.receipt.traces.setdefault(path, {}))
            if edited != text:
                made = self.receipt.made
                made += [each for each in missing_up_from(path) if each not in made]
                self._add(config, before, encoding.encode(edited), config.preview(text))

    def disconnect(self, config: Config) -> None:
        path = os.path.realpath(config.path)
        with naming_faults(config):
            before, text, encoding = read_config(path)
            edited = config.disconnected(text, self.receipt.traces.get(path, {}))
            if edited != text:
                was_there = path in self.receipt.traces and path not in self.receipt.made
                after = encoding.encode(edited) if edited or was_there else None
                self._add(config, before, after, [])

    def _add(
        self, config: Config, before: bytes | None, after: bytes | None, lines: list[str]
    ) -> None:
        self.writes.append(Write(os.path.realpath(config.path), before, after, _PRIVATE))
        action: Literal["create", "change"] = "create" if before is None else "change"
        self.changes.append(FileChange(config.path, "delete" if after is None else action, lines))


def read_config(path: str) -> tuple[bytes | None, str, Encoding]:
    data = read_file(path, limits.CONFIG_BYTES)
    text, encoding = decode(data or b"")
    if encoding.name == "cp1252":  # the agent reads UTF-8, so what we add must be that
        return data, (data or b"").decode("utf-8", "surrogateescape"), Encoding()
    return data, text, encoding


@contextmanager
def naming_faults(config: Config) -> Iterator[None]:
    try:
        yield
    except Malformed as fault:
        place = f"{config.path}, line {fault.line}" if fault.line else config.path
        raise UnusableConfig(f"{place}: {fault}. Mend that and try again.") from None
    except RecursionError:
        raise UnusableConfig(f"{config.path}: it is nested too deeply.") from None
    except Refusal as refusal:
        raise UnusableConfig(f"{config.path}: {refusal}") from None
