"""Whether an agent's next session sees a phrase."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from recollate import limits
from recollate.agents.loading.context import Context, Fate
from recollate.agents.loading.registry import LOADERS
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid
from recollate.files.paths import is_markdown, is_within
from recollate.next_session.foresee import THROUGH_TOOLS, Foresight, foresee
from recollate.recall.reach import Reach
from recollate.store.search import search_memories

_EMPHASIS = re.compile(r"[*_`~]|^[ \t]*+>", re.MULTILINE)
_MOST_HITS = 20


@dataclass(frozen=True)
class Answer:
    kind: str
    title: str
    fate: Fate
    path: str | None
    cause: str


def who_sees(workspace: Workspace, cwd: str, phrase: str) -> list[Answer]:
    """For each agent, the best that becomes of any copy of the phrase."""
    limits.check_length("phrase", phrase, limits.SEARCH_CHARACTERS)
    if not _folded(phrase):
        raise Invalid("Give a phrase with some words in it.")
    sights = []
    for kind in LOADERS:
        foresight = foresee(workspace, kind, cwd)
        copies = _copies(workspace, foresight, phrase)
        nowhere = (Fate.NEVER, None, "It is in no file that this agent reads.")
        best = min(copies, key=lambda copy: list(Fate).index(copy[0]), default=nowhere)
        sights.append(Answer(kind, foresight.loader.title, *best))
    return sights


def _copies(
    workspace: Workspace, foresight: Foresight, phrase: str
) -> Iterator[tuple[Fate, str | None, str]]:
    """Only masked text is searched, so no answer can confirm a guess at a secret."""
    wanted = _folded(phrase)
    for each in foresight.loaded:
        if wanted in _folded(each.text) or wanted in _folded(each.tail):
            yield Fate.LOADS, each.path, "It loads at the start."
            return
        if wanted in _folded(each.text + each.lost + each.tail):
            yield Fate.CUT_OFF, each.path, f"It lies past {each.cut}."
    reader = Context(workspace.machine, foresight.cwd)
    with workspace.reading() as session:
        guard = workspace.guard(session)
        for skipped in foresight.skipped:
            if not _is_ours_to_read(reader, skipped.path):
                continue
            text = reader.read(skipped.path) or ""
            if wanted in _folded(text) and wanted in _folded(guard.masked(text)):
                yield skipped.fate, skipped.path, skipped.cause
        if foresight.caller:
            in_reach = Reach(session, guard, foresight.caller).searched
            for memory in search_memories(session, phrase, in_reach, limit=_MOST_HITS).memories:
                if wanted in _folded(masked_document(session, guard, memory).text):
                    yield Fate.ON_DEMAND, memory.path, THROUGH_TOOLS


def _is_ours_to_read(context: Context, path: str) -> bool:
    """An import can name any file on the machine. Outside the project, only notes are searched."""
    return is_markdown(path) or is_within(path, context.git_root or context.cwd)


def _folded(text: str) -> str:
    """Case, wrapping and emphasis hide no copy."""
    return " ".join(_EMPHASIS.sub("", unicodedata.normalize("NFKC", text).casefold()).split())
