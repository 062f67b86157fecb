"""Where each value lies in a JSON text that may have comments and trailing commas."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"')
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_CLOSERS = {"{": "}", "[": "]"}

Key = str | int


class Malformed(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(slots=True)
class Node:
    start: int
    end: int
    opener: str = ""  # of an object or a list
    children: list["Node"] = field(default_factory=list)
    key: Key = ""  # its name or position in its parent
    key_start: int = 0
    comma: int | None = None  # where the one after it stands

    def child(self, key: Key) -> "Node | None":
        """Of two with one name, the last counts, as it does for the agents."""
        return next((each for each in reversed(self.children) if each.key == key), None)

    def value(self, text: str) -> Any:
        if self.opener == "{":
            return {each.key: each.value(text) for each in self.children}
        if self.opener == "[":
            return [each.value(text) for each in self.children]
        try:
            return json.loads(text[self.start : self.end])
        except ValueError:
            raise Malformed("a number has thousands of digits", line_at(text, self.start)) from None


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def line_at(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def parse(text: str) -> Node:
    try:
        root = _value(text, _skip(text, 0))
    except RecursionError:
        raise Malformed("it is nested too deeply") from None
    if (end := _skip(text, root.end)) < len(text):
        raise _expected("the end of the file", text, end)
    return root


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _value(text: str, at: int) -> Node:
    if text[at : at + 1] in _CLOSERS:
        return _container(text, at)
    if match := _STRING.match(text, at) or _LITERAL.match(text, at):
        return Node(at, match.end())
    if text.startswith('"', at):
        cause = "a string is not closed, or has a backslash that is not doubled"
        raise Malformed(cause, line_at(text, at))
    raise _expected("a value", text, at)


def _container(text: str, start: int) -> Node:
    node, closer = Node(start, start, text[start]), _CLOSERS[text[start]]
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        key, value_at = _name(text, at) if closer == "}" else (len(node.children), at)
        child = _value(text, value_at)
        child.key, child.key_start = key, at
        node.children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise _expected(f"a comma or {closer}", text, at)
    node.end = at + 1
    return node


def _name(text: str, at: int) -> tuple[Key, int]:
    """A member's name, and where its value starts."""
    if not (match := _STRING.match(text, at)):
        raise _expected("a name in straight double quotes", text, at)
    if not text.startswith(":", colon := _skip(text, match.end())):
        raise _expected("a colon", text, colon)
    return json.loads(match[0]), _skip(text, colon + 1)


def _expected(what: str, text: str, at: int) -> Malformed:
    """Quotes no word of the text, which could be a token."""
    if at == len(text):
        found = "the file ends"
    elif text.startswith("/*", at):
        found = "a comment is not closed"
    else:
        column = at - text.rfind("\n", 0, at)
        shown = text[at] if text[at].isprintable() else f"U+{ord(text[at]):04X}"
        found = f"column {column} has {shown}"
    return Malformed(f"{what} is expected, but {found}", line_at(text, at))
