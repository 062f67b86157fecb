"""Talking to a terminal or a pipe. Memory text is printed as it is, but can steer neither."""

import errno
import io
import os
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, AnyStr, TextIO

import typer
from typer.core import TyperGroup

from recollate.errors import Refusal
from recollate.files.disk import cause_of
from recollate.files.visible import reveal

_WIDEST_PADDING = 40
_PATIENCE_SECONDS = 0.5


class RevealingGroup(TyperGroup):
    """A crash may quote a memory, and wrong usage an argument that was a file's name."""

    def invoke(self, ctx: Any) -> Any:
        sys.excepthook = _report_crash  # here, since Typer has just set its own
        try:
            return super().invoke(ctx)
        except typer.TyperException as wrong:
            wrong.message = reveal(wrong.message)
            raise


def tolerate_any_encoding() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    """The answer, on standard output."""
    _write(sys.stdout, reveal(text) + "\n")


def say_bytes(pieces: Iterable[bytes]) -> None:
    """A file's content, in its own encoding and line ends whatever the platform's are."""
    for piece in pieces:
        _write(sys.stdout.buffer if sys.stdout else None, piece)


def remark(text: str) -> None:
    """A word for the person, on standard error, where it stays out of a pipe."""
    _write(sys.stderr, reveal(text) + "\n")


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """One line a row, in columns. Only a terminal gets lines cut to its width."""
    from rich.cells import cell_len, set_cell_size

    cells = [[reveal(cell).replace("\n", " ").replace("\t", " ") for cell in row] for row in rows]
    widths = [min(max(map(cell_len, c)), _WIDEST_PADDING) for c in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns if _is_terminal(sys.stdout) else None
    lines = []
    for row in cells:
        padded = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        line = "  ".join(padded).rstrip()
        lines.append(
            set_cell_size(line, room - 1) + "…" if room and cell_len(line) > room else line
        )
    if lines:
        say("\n".join(lines))


def can_ask(as_json: bool) -> bool:
    return not as_json and _is_terminal(sys.stdin)


def confirm(question: str, *, default: bool = False) -> bool:
    return typer.confirm(reveal(question), default=default, err=True)


def ask_unseen(question: str) -> str:
    return str(typer.prompt(reveal(question), "", hide_input=True, show_default=False, err=True))


def require_consent(facts: str, question: str) -> None:
    remark(facts)
    if not confirm(question):
        raise Refusal("Nothing was changed.")


@contextmanager
def indexing_progress() -> Iterator[Callable[[int, int], None]]:
    """A line that counts files, on a terminal only, and only once the wait is noticeable."""
    start, shown = time.monotonic(), ""

    def report(done: int, total: int) -> None:
        nonlocal shown
        if _is_terminal(sys.stderr) and time.monotonic() - start >= _PATIENCE_SECONDS:
            shown = f"Indexing: {done:,} of {total:,} files"
            _write(sys.stderr, f"\r{shown}")

    try:
        yield report
    finally:
        if shown:
            _write(sys.stderr, f"\r{' ' * len(shown)}\r")


def _report_crash(_kind: object, error: BaseException, _frames: object) -> None:
    remark("".join(traceback.format_exception(error)).rstrip())


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _write(stream: IO[AnyStr] | None, text: AnyStr) -> None:
    """A reader that has left, as `head` does, is no failure and changes no exit status."""
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again at exit
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports the second
            sys.exit(f"The command ran, but its answer could not be written: {cause_of(error)}.")
