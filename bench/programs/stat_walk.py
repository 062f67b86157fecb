"""stat_walk.py FOLDER MODULE...: the floor for a command. Prints how many files it saw."""

import contextlib
import os
import sys


def walk(folder: str) -> int:
    files = 0
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                files += walk(entry.path)
            else:
                entry.stat()
                files += 1
    return files


if __name__ == "__main__":
    for name in sys.argv[2:]:
        with contextlib.suppress(ImportError):  # one that the command only tried, too
            __import__(name)
    print(walk(sys.argv[1]))
