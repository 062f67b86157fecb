"""The marked lines of a prompt, and the compact form in which they are recorded."""

import os
import re
import zlib
from pathlib import Path

from layout import Layout

from recollate.agents.agent import Machine
from recollate.agents.loading.context import Context
from recollate.agents.loading.registry import load_context

RECORDINGS = Path(__file__).with_name("recorded")
_MARKER = re.compile(r"mk(\d+)q")
# Claude Code's warning quotes the start of the first line that it dropped.
_WARNING = re.compile(r"(?:> )?WARNING: MEMORY\.md is")
_HALF_EMOJI = re.compile(r"\\ud[89ab][0-9a-f]{2}")  # as capture_prompt.py prints it


def predict(layout: Layout) -> Context:
    machine = Machine(str(layout.home), layout.variables)
    return load_context(layout.agent, machine, str(layout.cwd))


def predicted_lines(layout: Layout, context: Context) -> list[str]:
    return _marked(layout, "\n".join(each.text + each.tail for each in context.loaded))


def sent_lines(layout: Layout, prompt: str) -> list[str]:
    """Without what the CLI itself puts around a line."""
    prompt = _HALF_EMOJI.sub("\ufffd", prompt)
    lines = [line for line in _marked(layout, prompt) if not _WARNING.match(line)]
    if layout.agent == "claude":
        return [line.removeprefix("> ") for line in lines]
    if layout.agent == "codex":
        return [re.sub(r"…\d+ tokens truncated…", "", line) for line in lines]
    return lines


def fingerprint(line: str) -> str:
    """The number of its first marker, and a checksum of the whole line."""
    return f"{_MARKER.findall(line)[0]}:{zlib.crc32(line.encode()) & 0xFFFF:x}"


def withheld(layout: Layout, context: Context) -> set[str]:
    """Numbers of the markers in files that Recollate names but will not read, and in their imports.

    It never follows a link or an import out of a repository, though an agent may.
    """
    waiting, reached = [Path(os.path.realpath(path)) for path in context.withheld], set[Path]()
    while waiting:
        if (path := waiting.pop()) not in reached and not context.has(str(path)):
            reached.add(path)
            waiting += layout.imports.get(path, ())
    return {n for path in reached for n in _MARKER.findall(layout.files[path].decode())}


def shown(fingerprints: list[str], hidden: set[str]) -> list[str]:
    return [each for each in fingerprints if each.partition(":")[0] not in hidden]


def listings(layout: Layout) -> list[list[str]]:
    """The order in which this file system lists each of the layout's `unsorted` folders."""
    return [os.listdir(folder) for folder in layout.unsorted()]


def _marked(layout: Layout, text: str) -> list[str]:
    text = text.replace(str(layout.root), "ROOT")
    return [line for line in text.split("\n") if _MARKER.search(line)]
