"""The working folders that an agent's transcripts name."""

import json
import os
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from recollate.agents.agent import Project
from recollate.agents.configs import is_path

Slug = Callable[[str], str]

_TRANSCRIPT_BYTES = 256 * 1024
_MOST_TRANSCRIPTS = 5
_CWD = re.compile(rb'"cwd"\s*:\s*("(?:[^"\\]|\\.)*+")')


class _NotWrittenYet(Exception):
    """Raised, so that it is not cached: a transcript's first line does not change its folder."""


def transcript_folders(folder: str, name: str, slug: Slug) -> list[str]:
    """Of the transcripts in `folder`, a working folder whose project the agent calls `name`."""
    try:
        return list(_read(folder, name, slug, os.stat(folder).st_mtime_ns))
    except (OSError, _NotWrittenYet):
        return []


@lru_cache(maxsize=8192)
def _read(folder: str, name: str, slug: Slug, _modified: int) -> tuple[str, ...]:
    transcripts = filter(Path.is_file, Path(folder).glob("*.jsonl"))
    is_one_empty = False
    for transcript in islice(transcripts, _MOST_TRANSCRIPTS):
        with transcript.open("rb") as file:
            head = file.read(_TRANSCRIPT_BYTES)
        is_one_empty |= not head
        for quoted in sorted(set(_CWD.findall(head))):
            try:
                cwd = json.loads(quoted)
            except ValueError:
                continue
            if is_path(cwd):
                project = Project.at(cwd)
                if name in map(slug, (cwd, project.main_root, project.tree_root)):
                    return (cwd,)
    if is_one_empty:
        raise _NotWrittenYet
    return ()
