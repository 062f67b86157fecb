"""stat_walk.py FOLDER MODULE...: the floor for a command. Prints how many files it saw."""

import contextlib
import os
import sys


def walk(folder: str) -> int:
    with os.scandir(folder) as entries:
        return sum(walk(e.path) if e.is_dir() else e.stat().st_size >= 0 for e in entries)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        with contextlib.suppress(ImportError):  # one that the command only tried, too
            __import__(name)
    print(walk(sys.argv[1]))
