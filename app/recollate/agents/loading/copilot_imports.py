"""Copilot CLI's `@path` imports: the word stays, and the file follows it between tags."""

import os
import re
from dataclasses import dataclass, field

from recollate.agents.loading.context import Context
from recollate.files.paths import is_within
from recollate.files.prose import FILLER, prose_only

_IMPORT = re.compile(r"(?<![^\s(])@([^\s)]{1,1000})")
_HOPS = 8
_TAG = "imported_custom_instruction"


@dataclass
class Imports:
    context: Context
    root: str  # no import leads out of it
    done: set[str] = field(default_factory=set)

    def expanded(self, path: str, text: str, hops: int = 0) -> str:
        self.done.add(os.path.realpath(path))
        text = text.removeprefix("\ufeff").replace("\0", "\ufffd")
        code = prose_only(text.replace("<!--", "<!.."))

        def replacement(match: re.Match[str]) -> str:
            word = match[1].rstrip(".,;:!?")
            target = os.path.normpath(os.path.join(os.path.dirname(path), word))
            is_path = "." in word or "/" in word
            if code[match.start()] == FILLER or not is_path or not os.path.isfile(target):
                return match[0]
            inner = self._imported(target, hops)
            return match[0] if inner is None else f"@{word}\n\n{inner}{match[1][len(word) :]}"

        return _IMPORT.sub(replacement, text)

    def _imported(self, target: str, hops: int) -> str | None:
        if not is_within(target, self.root):
            self.context.skip(target, f"It is imported from outside {self.root}.")
        elif os.path.realpath(target) in self.done:
            return f'<{_TAG} source="{target}" skipped="already-loaded" />'
        elif hops >= _HOPS:
            self.context.skip(target, f"It is more than {_HOPS} imports deep.")
        elif (text := self.context.read(target)) is not None:
            self.context.seen.add(os.path.realpath(target))
            inner = self.expanded(target, text, hops + 1).strip()
            return f'<{_TAG} source="{target}">\n{inner}\n</{_TAG}>'
        return None
