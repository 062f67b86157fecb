"""`@path` imports that are expanded where they stand, as Gemini CLI and Qwen Code do it."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from recollate import limits
from recollate.agents.loading.context import Context
from recollate.files.paths import is_within
from recollate.files.prose import FILLER

_IMPORT = re.compile(r"(?<![^ \t\r\n])@([A-Za-z./][^ \t\r\n]{0,1000})")
_HOPS = 5


@dataclass
class InPlace:
    context: Context
    root: str  # no import leads out of it
    without_code: Callable[[str], str]  # blanks it with FILLER
    missing: Callable[[str, str], str]  # what stands for an import, given its word and its path
    room: int = limits.FILE_BYTES  # files that import each other many times must not grow forever

    def expanded(self, path: str, text: str, chain: tuple[str, ...] = (), hops: int = 0) -> str:
        """`chain` holds the files that are not imported again."""
        text = text.replace("\0", "\ufffd")
        code = self.without_code(text)

        def replacement(match: re.Match[str]) -> str:
            word = match[1]
            if code[match.start()] == FILLER or self.room < 0:
                return match[0]
            target = os.path.normpath(os.path.join(os.path.dirname(path), word))
            if hops >= _HOPS:
                self.context.skip(target, f"It is more than {_HOPS} imports deep.")
                return match[0]
            if not is_within(target, self.root) or word.startswith(("http://", "https://")):
                self.context.skip(target, f"It is imported from outside {self.root}.")
                return f"<!-- Import failed: {word} - Path traversal attempt -->"
            if target in chain:
                return f"<!-- File already processed: {word} -->"
            if (imported := self.context.read(target)) is None:
                return self.missing(word, target)
            self.room -= len(imported) + len(match[0])
            self.context.seen.add(os.path.realpath(target))
            inner = self.expanded(target, imported, (*chain, target), hops + 1)
            return f"<!-- Imported from: {word} -->\n{inner}\n<!-- End of import from: {word} -->"

        return _IMPORT.sub(replacement, text)


def marked_folder(folder: str, markers: Sequence[str] = (".git",)) -> str:
    """The nearest folder upward that holds one of `markers`, else `folder` itself."""
    found = folder
    while not any(os.path.lexists(os.path.join(found, marker)) for marker in markers):
        if found == os.path.dirname(found):
            return folder
        found = os.path.dirname(found)
    return found
