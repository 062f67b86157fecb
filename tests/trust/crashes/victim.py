"""A forked copy of this process that does some work, and is killed with SIGKILL during it.

The product has no crash points. The child watches itself, and counts a step before each call
that alters the file system and before each statement that makes SQLite commit.
"""

import builtins
import gc
import io
import os
import select
import signal
import sqlite3
import sys
import time
import traceback
from dataclasses import dataclass
from itertools import count

from recollate.files import kernel

_AUDITED = {"os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir"}
_AUDITED |= {"os.truncate", "os.chmod", "os.chown", "os.utime", "os.setxattr"}
_COMMITTING = ("COMMIT", "VACUUM", "PRAGMA wal_checkpoint", "PRAGMA journal_mode")
# A restart finds the same names and bytes, whether a kill came before or after one of these.
MINOR_STEPS = {"os.chmod", "os.chown", "os.utime", "os.setxattr", "fsync"}
_ARMED, _DONE = "armed", "done"


@dataclass(frozen=True)
class Death:
    steps: list[str]  # that it had begun
    seconds: float
    is_acknowledged: bool  # the work had returned


def kill_when_done(work):
    """With nothing closed or flushed."""
    return _run(work, None, None)


def kill_before_step(work, number):
    return _run(work, number, None)


def kill_after(work, seconds, step=None):
    """From outside, that long after the work began or reached `step`."""
    return _run(work, step, seconds)


def _run(work, step, seconds):
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        _be_victim(work, writer, step, seconds is not None)
    os.close(writer)
    started, said = time.monotonic(), b""
    while piece := os.read(reader, 65536):
        said += piece
        if seconds is not None and _ARMED.encode() in said:
            _sleep_unless_ended(reader, seconds)
            os.kill(child, signal.SIGKILL)
            seconds = None
    os.close(reader)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status == -signal.SIGKILL, said.decode()
    lines = said.decode().split()
    steps = [line for line in lines if line not in (_ARMED, _DONE)]
    return Death(steps, time.monotonic() - started, _DONE in lines)


def _sleep_unless_ended(pipe, seconds):
    time.sleep(seconds % 0.001)  # poll counts in milliseconds
    ending = select.poll()
    ending.register(pipe, select.POLLHUP)
    ending.poll(int(seconds * 1000))


def _be_victim(work, pipe, chosen, is_killed_from_outside):
    numbers = count()

    def say(line):
        os.write(pipe, f"{line}\n".encode())

    def step(name):
        say(name)
        if next(numbers) == chosen:
            say(_ARMED) if is_killed_from_outside else os.kill(os.getpid(), signal.SIGKILL)

    try:
        gc.disable()  # a collection would copy every page of the parent
        _watch_files(step)
        _watch_databases(step)
        if is_killed_from_outside and chosen is None:
            say(_ARMED)
        work()
        say(_DONE)
        os.kill(os.getpid(), signal.SIGKILL)
    except BaseException:
        say(traceback.format_exc())
    finally:
        os._exit(1)


def _watch_files(step):
    def audit(event, arguments):
        if event == "open" and arguments[1] is None and arguments[2] & os.O_CREAT:
            if not str(arguments[0]).endswith(".lock"):
                step("create")
        elif event in _AUDITED and not (event == "os.mkdir" and os.path.isdir(arguments[0])):
            step(event)

    def announced(name, function):
        return lambda *arguments: (step(name), function(*arguments))[1]

    def opening(path, mode="r", *arguments, plain=open, **options):
        is_writing = bool(set(mode) & set("wxa+"))
        if is_writing and "opener" not in options:
            step("create")
        file = plain(path, mode, *arguments, **options)
        if is_writing:
            step("write")
        return file

    # Python has no audit event for these.
    builtins.open = io.open = opening
    os.fsync = announced("fsync", os.fsync)
    kernel._rename = announced("swap", kernel._rename)
    sys.dont_write_bytecode = True
    sys.addaudithook(audit)


def _watch_databases(step):
    def connecting(*arguments, plain=sqlite3.connect, **options):
        def trace(statement):
            if statement.startswith(_COMMITTING):
                step(statement.replace("PRAGMA ", "").split()[0].lower())

        connection = plain(*arguments, **options)
        connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = sqlite3.dbapi2.connect = connecting
