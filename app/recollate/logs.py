"""The console's log, on standard error. No line of it holds words that a user or an agent chose.

So of our own records only the fixed message is kept, with what `facts` names; of a library's only
where it came from; and of an exception only its type and its frames.
"""

import errno
import json
import logging
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from recollate.errors import Invalid

VARIABLE = "RECOLLATE_LOG"
TRAFFIC = "recollate.traffic"  # the logger of requests and sign-ins
_MOST_FRAMES = 40
_MOST_CAUSES = 10

log = logging.getLogger(__name__)
_noted: ContextVar[dict[str, str]] = ContextVar("noted")


def facts(**values: str | float | bool | None) -> dict[str, object]:
    """For a record's `extra`: ids, codes and numbers only."""
    return {"facts": {name: value for name, value in values.items() if value is not None}}


@contextmanager
def noting() -> Iterator[dict[str, str]]:
    """Gathers what `note` is told meanwhile, also in the threads that this task starts."""
    noted: dict[str, str] = {}
    before = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(before)


def note(**ids_and_codes: str) -> None:
    """For the line of the request that is being answered, if there is one."""
    _noted.get({}).update(ids_and_codes)


def chosen_style() -> str:
    style = os.environ.get(VARIABLE, "").strip().lower()
    if style not in ("", "json", "plain"):
        raise Invalid(f"{VARIABLE} must be `json` or `plain`, or not be set.")
    return style


def is_plain() -> bool:
    style = chosen_style()
    return style == "plain" if style else sys.stderr.isatty()


def start() -> None:
    """For one person a terminal gets only faults, and a journal also each start and stop."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain() if is_plain() else _Json())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("recollate").setLevel("WARNING" if sys.stderr.isatty() else "INFO")
    logging.getLogger(TRAFFIC).setLevel("WARNING")
    if chosen_style():
        tell_everything()
    # Not in the formatter: a library may bring a handler of its own.
    logging.setLogRecordFactory(_wordless_record)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # it would print the record's arguments
    sys.excepthook = lambda _kind, error, _frames: log.critical("Crashed", exc_info=error)
    threading.excepthook = lambda hook: log.error("A thread crashed", exc_info=hook.exc_value)
    sys.unraisablehook = lambda hook: log.error("A clean-up failed", exc_info=hook.exc_value)


def tell_everything() -> None:
    for name in ("recollate", TRAFFIC):
        logging.getLogger(name).setLevel("INFO")


def _wordless_record(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    if str(record.name).partition(".")[0] != "recollate":
        record.msg = f"A library's message from {record.filename}:{record.lineno}"
    error = record.exc_info[1] if record.exc_info else None
    record.traceback = [_described(each) for each in _with_causes(error)]
    record.args, record.exc_info, record.stack_info = None, None, None
    return record


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    waiting, seen = [error], set[int]()
    while waiting and len(seen) < _MOST_CAUSES:
        if (each := waiting.pop(0)) is not None and id(each) not in seen:
            seen.add(id(each))
            yield each
            waiting += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
            waiting.append(each.__cause__ or each.__context__)


def _described(error: BaseException) -> dict[str, object]:
    frames = [
        f"{os.path.basename(frame.f_globals.get('__name__') or frame.f_code.co_filename)}"
        f":{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    code = getattr(error, "sqlite_errorname", None)
    if isinstance(error, OSError) and isinstance(error.errno, int):
        code = errno.errorcode.get(error.errno)
    named = {"type": type(error).__qualname__} | ({"code": code} if code else {})
    return {**named, "frames": frames[-_MOST_FRAMES:]}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": str(record.msg),
            **getattr(record, "facts", {}),
        }
        errors = getattr(record, "traceback", None)
        return json.dumps(line | {"traceback": errors} if errors else line)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        words = [self.formatTime(record, "%Y-%m-%d %H:%M:%S"), record.levelname, str(record.msg)]
        words += (f"{name}={value}" for name, value in getattr(record, "facts", {}).items())
        lines = [" ".join(words)]
        for error in getattr(record, "traceback", ()):
            lines.append(f"  Traceback of {error['type']} {error.get('code', '')}".rstrip())
            lines += (f"    {frame}" for frame in error["frames"])
        return "\n".join(lines)
