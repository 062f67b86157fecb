"""Hardships that need no namespace, each for the length of a `with`."""

import os
import time
from contextlib import contextmanager
from unittest.mock import patch

FULL = "no space left on device"
ODD = {
    "named pipe": lambda path: os.mkfifo(path),  # noqa: PLW0108 (Windows lacks it)
    "in a circle": lambda path: path.symlink_to(path.name),
}


def fact(number):
    """Unlike any other, or the tools would refuse it as a repeat."""
    return " ".join(f"word{number}x{each}" for each in range(8)) + " is so.\n"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def mode(path, bits):
    before = path.stat().st_mode
    path.chmod(bits)
    try:
        yield
    finally:
        path.chmod(before)


@contextmanager
def moved_away(folder):
    away = folder.rename(folder.with_name(".away"))
    try:
        yield
    finally:
        away.rename(folder)


@contextmanager
def replaced_by(oddity, path):
    data = path.read_bytes()
    path.unlink()
    ODD[oddity](path)
    try:
        yield
    finally:
        (back := path.with_suffix(".back")).write_bytes(data)
        back.replace(path)


@contextmanager
def clock_set_back(seconds):
    """In this process. No namespace has a wall clock of its own."""
    now, now_ns = time.time, time.time_ns
    with (
        patch.object(time, "time", lambda: now() - seconds),
        patch.object(time, "time_ns", lambda: now_ns() - seconds * 10**9),
    ):
        yield
