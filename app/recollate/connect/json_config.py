"""Our entries in a JSON config: the server, hooks, and a flag."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from recollate.connect.config import SERVER, Config, NameTaken, Traces, newline_of, runs_recollate
from recollate.connect.json_edit import JsonText, Path
from recollate.files.json_spans import is_blank

_HOOK_COMMAND = re.compile(r"recollate\S* hook (?:start|compact) ")
_SKELETON = "skeleton"


@dataclass(frozen=True)
class Server:
    """Keys that the user or the agent added to the entry stay, as do changed `defaults`."""

    section: str
    values: Mapping[str, object]
    defaults: Mapping[str, object] = field(default_factory=dict)

    def add(self, document: JsonText) -> None:
        path = (self.section, SERVER)
        if (entry := document.get(path)) is None:
            document.put(path, {**self.defaults, **self.values})
        elif runs_recollate(entry):
            _update(document, path, self.values)
        else:
            raise NameTaken(document.line_of(path))

    def remove(self, document: JsonText) -> None:
        if runs_recollate(document.get(path := (self.section, SERVER))):
            document.remove(path)


@dataclass(frozen=True)
class Hook:
    """With a `group`, the handler stands in a list of its own, as Claude Code has it."""

    event: str
    command: Mapping[str, object]
    defaults: Mapping[str, object]
    group: Mapping[str, object] | None = field(default_factory=dict)

    def add(self, document: JsonText) -> None:
        if found := self._find(document):
            _update(document, found[0], self.command)
            return
        entry = {"type": "command", **self.command, **self.defaults}
        if self.group is not None:
            entry = {**self.group, "hooks": [entry]}
        # Last, since Codex keeps the user's approvals by position.
        position = len(_listed(document.get(("hooks", self.event))))
        document.put(("hooks", self.event, position), entry)

    def remove(self, document: JsonText) -> None:
        for path in reversed(self._find(document)):
            is_alone = self.group is not None and len(document.get(path[:-1])) == 1
            document.remove(path[:-2] if is_alone else path)

    def _find(self, document: JsonText) -> list[Path]:
        def items(path: Path) -> list[Path]:
            return [(*path, at) for at in range(len(_listed(document.get(path))))]

        paths = items(("hooks", self.event))
        if self.group is not None:
            paths = [path for group in paths for path in items((*group, "hooks"))]
        return [path for path in paths if is_our_hook(document.get(path))]


@dataclass(frozen=True)
class Flag:
    path: Path
    value: bool

    def add(self, document: JsonText) -> None:
        document.put(self.path, self.value)

    def remove(self, document: JsonText) -> None:
        if document.get(self.path) is not None:
            document.remove(self.path)


@dataclass(frozen=True)
class JsonConfig(Config):
    entries: Sequence[Server | Hook | Flag]
    skeleton: str = "{}\n"  # what a new file starts from

    def connected(self, text: str, traces: Traces) -> str:
        if is_blank(text):
            lead = "\n" if text and not text.endswith("\n") else ""
            traces[_SKELETON] = (lead + self.skeleton).replace("\n", newline_of(text))
            text += traces[_SKELETON]
        document = JsonText(text, traces)
        for entry in self.entries:
            entry.add(document)
        return document.text

    def disconnected(self, text: str, traces: Traces) -> str:
        if is_blank(text):
            return text
        document = JsonText(text, traces)
        for entry in reversed(self.entries):
            entry.remove(document)
        rest = document.text.removesuffix(traces.get(_SKELETON, ""))
        return rest if is_blank(rest) else document.text

    def preview(self, text: str) -> list[str]:
        document = JsonText("{}" if is_blank(text) else text, {})
        shown = JsonText(self.skeleton if is_blank(text) else "{}", {})
        for entry in self.entries:
            before = document.text
            entry.add(document)
            if document.text != before:
                entry.add(shown)
        return [line.removeprefix("  ") for line in shown.text.splitlines()[1:-1]]


def _update(document: JsonText, path: Path, values: Mapping[str, object]) -> None:
    for key, value in values.items():
        if isinstance(value, Mapping):
            _update(document, (*path, key), value)
        else:
            document.put((*path, key), value)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def is_our_hook(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    words = [handler.get(key, "") for key in ("bash", "powershell", "command")]
    return bool(_HOOK_COMMAND.search(" ".join(map(str, words + _listed(handler.get("args"))))))
