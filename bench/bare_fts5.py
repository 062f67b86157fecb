"""bare_fts5.py FOLDER DATABASE: the floor for a first index. Prints its own seconds."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator


def files_in(folder: str) -> Iterator[tuple[str, str]]:
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            with open(path, "rb") as file:
                yield path, file.read().decode()


if __name__ == "__main__":
    started = time.perf_counter()
    database = sqlite3.connect(sys.argv[2])
    database.execute(
        "CREATE VIRTUAL TABLE search USING fts5("
        "path UNINDEXED, text, tokenize = 'unicode61 remove_diacritics 2')"
    )
    database.executemany("INSERT INTO search VALUES (?, ?)", files_in(sys.argv[1]))
    database.commit()
    database.close()
    print(time.perf_counter() - started)
