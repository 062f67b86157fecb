"""Suggestions as GitHub Actions' workflow commands, which it shows beside a pull request's diff."""

import os
from typing import TYPE_CHECKING

from recollate.files.git import checkout_of
from recollate.files.paths import is_within

if TYPE_CHECKING:
    from recollate.shapes.suggestions import SuggestionList

# As in the toolkit's command.ts.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(found: "SuggestionList") -> list[str]:
    lines = []
    for each in found.suggestions:
        quotes = (
            f"{_in_checkout(q.path)}{f':{q.line}' if q.line else ''}: {q.text}" for q in each.quotes
        )
        message = "\n\n".join([each.message, *quotes])
        level = "notice" if each.is_doubtful else "warning"
        file = _in_checkout(each.paths[0])
        lines.append(_command(level, message, file=file, line=each.line or 1, title=each.rule))
    unchecked = "It looks secret, so it was not checked."
    lines += (_command("warning", unchecked, file=_in_checkout(p)) for p in found.withheld_paths)
    return lines + [_command("error", failure, title="recollate") for failure in found.failures]


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"


def _in_checkout(path: str) -> str:
    """A checkout made without git has no .git, and is the folder in which the step runs."""
    checkout = checkout_of(os.path.dirname(path))
    root = checkout.root if checkout else os.path.realpath(os.environ.get("GITHUB_WORKSPACE", "."))
    return os.path.relpath(path, root).replace(os.sep, "/") if is_within(path, root) else path
