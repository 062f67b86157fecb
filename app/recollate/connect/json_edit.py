"""Editing a JSON text in place. Removing what was put gives the same text back."""

import json
import re
from typing import Any

from recollate.connect.config import LINE_END, Traces, newline_of
from recollate.files.json_spans import Key, Malformed, Node, line_at, parse

Path = tuple[Key, ...]
_INDENT = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*[\r\n]")
_BLANKS = " \t\r\n"


class JsonText:
    def __init__(self, text: str, traces: Traces) -> None:
        self._traces = traces
        self._newline = newline_of(text)
        self.text, self._root = text, parse(text)

    def get(self, path: Path) -> Any:
        trail = self._trail(path)
        return trail[-1].value(self.text) if len(trail) > len(path) else None

    def line_of(self, path: Path) -> int:
        return line_at(self.text, self._trail(path)[-1].start)

    def put(self, path: Path, value: object) -> None:
        """Makes what is missing on the way. A position past a list's end appends."""
        trail = self._trail(path)
        node = trail[-1]
        if len(trail) > len(path):
            if node.value(self.text) != value:
                self._splice((node.start, node.end, self._spelled_like(node, value)))
            return
        reached, (key, *rest) = path[: len(trail) - 1], path[len(trail) - 1 :]
        opener, kind = ("[", "a list") if isinstance(key, int) else ("{", "an object")
        if node.opener != opener:
            name = f"“{reached[-1]}”" if reached else "the whole"
            raise Malformed(f"{name} must be {kind}", self.line_of(reached))
        for inner in reversed(rest):
            value = [value] if isinstance(inner, int) else {inner: value}
        self._insert(node, reached, "" if opener == "[" else f"{json.dumps(key)}: ", value)

    def remove(self, path: Path) -> None:
        """What this leaves empty goes too, unless it was there before us."""
        *_, parent, node = self._trail(path)
        self._cut(parent, node)
        path = path[:-1]
        parent = self._trail(path)[-1]
        if self._inside(parent).strip():
            return
        blank = self._traces.get(json.dumps(path))
        if path and blank is None:
            self.remove(path)
        else:
            self._splice((parent.start + 1, parent.end - 1, blank or ""))

    def _insert(self, parent: Node, path: Path, label: str, value: object) -> None:
        inside, outer = self._inside(parent), self._indent_at(parent.start)
        last = parent.children[-1] if parent.children else None
        indent = self._indent_at(last.key_start) if last else outer + self._step()
        on_own_lines = self._newline + indent + label + self._spelled(value, indent)
        if not inside.strip():
            self._traces.setdefault(json.dumps(path), inside)
            self._splice((parent.start + 1, parent.end - 1, on_own_lines + self._newline + outer))
            return
        # After any comment, so that it stays beside what it is about.
        closing = re.search(r"[\r\n][ \t\r\n]*\Z", inside[len(inside.rstrip(_BLANKS)) :])
        at = parent.end - 1 - len(closing[0]) if closing else parent.end - 1
        item = on_own_lines if closing else f" {label}{json.dumps(value, ensure_ascii=False)}"
        if not closing:
            at = parent.start + 1 + len(inside.rstrip(_BLANKS))
        if last is None or last.comma is not None:
            self._splice((at, at, item + ("," if last else "")))
        else:
            self._splice((last.end, last.end, ","), (at, at, item))

    def _cut(self, parent: Node, node: Node) -> None:
        end = node.end + 1 if node.comma == node.end else node.end
        start = len(self.text[: node.key_start].rstrip(_BLANKS))
        if newline := LINE_END.search(self.text, start, node.key_start):
            # What follows on its line must not move up, perhaps into a comment.
            ends_line = _REST_OF_LINE.match(self.text, end)
            start = newline.start() if ends_line else node.key_start
        cuts = [(start, end, "")]
        comma = node.comma
        if comma is None and len(parent.children) > 1:
            comma = parent.children[-2].comma
        if comma is not None and comma != node.end:
            cuts.append((comma, comma + 1, ""))
        self._splice(*sorted(cuts))

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        for start, end, new in reversed(edits):
            self.text = self.text[:start] + new + self.text[end:]
        self._root = parse(self.text)

    def _trail(self, path: Path) -> list[Node]:
        """The root, and the nodes along `path` as far as they exist."""
        trail = [self._root]
        for key in path:
            if (node := trail[-1].child(key)) is None:
                break
            trail.append(node)
        return trail

    def _inside(self, node: Node) -> str:
        return self.text[node.start + 1 : node.end - 1]

    def _indent_at(self, at: int) -> str:
        line_start = max(self.text.rfind(end, 0, at) for end in "\r\n") + 1
        indent = _INDENT.match(self.text, line_start)
        return indent[0] if indent else ""

    def _step(self) -> str:
        first = self._root.children[:1]
        return (first and self._indent_at(first[0].key_start)) or "  "

    def _spelled(self, value: object, indent: str) -> str:
        spelled = json.dumps(value, indent=self._step(), ensure_ascii=False)
        return spelled.replace("\n", self._newline + indent)

    def _spelled_like(self, node: Node, value: object) -> str:
        if LINE_END.search(self._inside(node)):
            return self._spelled(value, self._indent_at(node.start))
        return json.dumps(value, ensure_ascii=False)
