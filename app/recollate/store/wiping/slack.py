"""Zeroing the bytes of a database file that belong to no row: `slack.py DATABASE PAGE MOST`.

secure_delete zeroes what is deleted, but not the copy that a row leaves behind when SQLite moves it
to another page. VACUUM drops those too, but holds up every writer until it has written all anew.
This overwrites only what https://sqlite.org/fileformat.html calls unallocated, a freeblock or a
freelist leaf. No reader looks there, so being killed at any moment harms nothing.

It is a program, since closing the file would drop the POSIX locks of a process that has it open.
It prints the page to go on from, which is 0 at the end, or nothing if it has to be tried again.
"""

import os
import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing

_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a b-tree page's first byte
# Any other page starts with a page's number, whose first byte can pass for those from here on.
MOST_PAGES = 2 << 24
_PAGES_A_READ = 1024


def zero_slack(path: str, first: int, most: int) -> int | None:
    """From page `first`, until `most` pages have been written to."""
    with (
        open(path, "r+b", buffering=0) as file,
        closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database,
    ):
        # Or a power cut could lose what the checkpoint takes out of the log.
        database.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        database.execute("BEGIN IMMEDIATE")
        # With the lock held and the log empty, the file is the database, and nobody writes to it.
        if os.path.getsize(f"{path}-wal"):
            return None
        size, count, version = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_size", "page_count", "user_version")
        )
        pages = _Pages(file.fileno(), size)
        reached = pages.zero_trees(first, count, most)
        if not reached:
            pages.zero_free_pages(count)
        os.fsync(file.fileno())
        # Any commit makes the other connections drop their copies, which they would write back.
        database.execute(f"PRAGMA user_version = {version}")
        database.execute("COMMIT")
        return reached


class _Pages:
    def __init__(self, descriptor: int, size: int) -> None:
        self._descriptor, self._size, self._zeros = descriptor, size, bytes(size)

    def zero_trees(self, first: int, count: int, most: int) -> int:
        size = self._size
        for number in range(max(first, 2), count + 1, _PAGES_A_READ):  # the first holds no row
            if most <= 0:
                return number
            place = (number - 1) * size
            data = os.pread(self._descriptor, min(_PAGES_A_READ, count + 1 - number) * size, place)
            for page, kind in enumerate(data[::size]):
                if kind in _HEADER_BYTES:
                    for start, end in self._unused(data, page * size, _HEADER_BYTES[kind]):
                        most -= self._zero(data, start, end, place)
        return 0

    def zero_free_pages(self, count: int) -> None:
        """Only a program without secure_delete leaves anything in them."""
        size = self._size
        (trunk,) = struct.unpack(">I", os.pread(self._descriptor, 4, 32))
        for _ in range(count):
            if not trunk:
                return
            place = (trunk - 1) * size
            data = os.pread(self._descriptor, size, place)
            trunk, leaves = struct.unpack_from(">II", data)
            self._zero(data, 8 + 4 * leaves, size, place)
            for leaf in struct.unpack_from(f">{leaves}I", data, 8):
                place = (leaf - 1) * size
                self._zero(os.pread(self._descriptor, size, place), 0, size, place)

    def _unused(self, data: bytes, page: int, header: int) -> Iterator[tuple[int, int]]:
        block, cells, content = struct.unpack_from(">HHH", data, page + 1)
        end = content or 65536
        if end > self._size:
            return
        yield page + header + 2 * cells, page + end
        while end <= block <= self._size - 4:
            following, length = struct.unpack_from(">HH", data, page + block)
            if length < 4 or (end := block + length) > self._size:
                return
            yield page + block + 4, page + end
            block = following

    def _zero(self, data: bytes, start: int, end: int, place: int) -> bool:
        if start >= end or self._zeros.startswith(data[start:end]):
            return False
        os.pwrite(self._descriptor, self._zeros[: end - start], place + start)
        return True


if __name__ == "__main__":
    if (next_page := zero_slack(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))) is not None:
        sys.stdout.write(str(next_page))
