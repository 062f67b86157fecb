"""`@path` imports that are expanded where they stand."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from recollate import limits
from recollate.agents.loading.context import Context
from recollate.files.paths import is_within
from recollate.files.prose import FILLER, prose_only

_IMPORT = re.compile(r"(?<!\S)@([A-Za-z./]\S{0,1000})")


@dataclass
class InPlace:
    context: Context
    hops: int
    root: str  # no import leads out of it
    # What stands for an import, given its word and its text, which is None if it failed.
    spliced: Callable[[str, str | None], str]
    room: int = limits.FILE_BYTES  # files that import each other many times must not grow forever

    def expanded(self, path: str, text: str, chain: tuple[str, ...] = ()) -> str:
        chain = (*chain, os.path.realpath(path))
        code = prose_only(text.replace("<!--", "<!..").replace("\0", " "))

        def replacement(match: re.Match[str]) -> str:
            if code[match.start()] == FILLER:
                return match[0]
            target = os.path.normpath(os.path.join(os.path.dirname(path), match[1]))
            if len(chain) > self.hops:
                self.context.skip(target, f"It is more than {self.hops} imports deep.")
                return match[0]
            if not is_within(target, self.root):
                self.context.skip(target, f"It is imported from outside {self.root}.")
                return self.spliced(match[1], None)
            is_loop = os.path.realpath(target) in chain or self.room < 0
            imported = None if is_loop else self.context.read(target)
            if imported is None:
                return self.spliced(match[1], None)
            self.room -= len(imported) + len(match[0])
            self.context.seen.add(os.path.realpath(target))
            return self.spliced(match[1], self.expanded(target, imported, chain))

        return _IMPORT.sub(replacement, text.replace("\0", "\ufffd"))


def repository_or_folder(path: str) -> str:
    """The nearest folder with a `.git`, else the file's own."""
    folder = os.path.dirname(path)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return os.path.dirname(path)
    return folder


def between_marks(word: str, text: str) -> str:
    return f"<!-- Imported from: {word} -->\n{text}\n<!-- End of import from: {word} -->"
