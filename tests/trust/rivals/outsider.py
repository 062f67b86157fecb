"""A program that writes the files directly, and knows nothing of Recollate's lock."""

import time

from tests.home import append, read, write

_PAUSE_SECONDS = 0.12  # longer than the watcher waits for quiet


class Outsider:
    author = "Outside edit (Claude Code)"

    def __init__(self):
        self.had_read = {}  # by the line that it added: the text that it then replaced

    def appending(self, path, line):
        append(path, f"{line}\n")

    def in_place(self, path, line):
        write(path, self._extended(path, line))

    def by_rename(self, path, line):
        write(path.with_name(".editor.swap"), self._extended(path, line)).replace(path)

    def in_slow_pieces(self, path, line):
        data = self._extended(path, line).encode()
        with path.open("wb", buffering=0) as file:
            for piece in (data[:10], data[10:-2]):
                file.write(piece)
                time.sleep(_PAUSE_SECONDS)
            file.write(data[-2:])

    def _extended(self, path, line):
        self.had_read[line] = read(path)
        return f"{self.had_read[line]}{line}\n"

    WAYS = (appending, in_place, by_rename, in_slow_pieces)
