"""bare_fts5.py FOLDER DATABASE: the floor for a first index. Prints the rows that it holds."""

import os
import sqlite3
import sys
from collections.abc import Iterator


def files_in(folder: str) -> Iterator[tuple[str, str]]:
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            with open(path, "rb") as file:
                yield path, file.read().decode()


if __name__ == "__main__":
    database = sqlite3.connect(sys.argv[2])
    database.execute(
        "CREATE VIRTUAL TABLE search USING fts5("
        "path UNINDEXED, text, tokenize = 'unicode61 remove_diacritics 2')"
    )
    database.executemany("INSERT INTO search VALUES (?, ?)", files_in(sys.argv[1]))
    database.commit()
    print(database.execute("SELECT max(rowid) FROM search").fetchone()[0])
    database.close()
