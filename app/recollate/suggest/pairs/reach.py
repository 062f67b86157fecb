"""Who reads a note. One can stand in for another only before the same readers."""

import re
from pathlib import PurePath

from recollate.agents.claude import subagent_of
from recollate.agents.registry import SHARED
from recollate.curate.preferences import agents_enabled
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_OWNER = re.compile("claude|codex|gemini|qwen|opencode|copilot|github", re.IGNORECASE)
_CONDITION = re.compile(r"^(?:paths|applyTo):", re.MULTILINE)


def reaches_readers_of(scope: ScopeView, note: Note, other: Note) -> bool:
    ours, theirs = note.memory, other.memory
    if ours.kinds not in ("", theirs.kinds):
        return False
    if ours.source_id == theirs.source_id:
        return True
    is_wider = ours.scope_id == scope.widest_scope_id != theirs.scope_id
    if note.dialect.key == SHARED.key:
        is_served = other.dialect.key == SHARED.key or agents_enabled(scope.session)
        return is_served and (is_wider or ours.scope_id == theirs.scope_id)
    is_same_agent = note.dialect.agent == other.dialect.agent
    return is_wider and is_same_agent and _subagent(scope, note) == _subagent(scope, other)


def have_one_reader(scope: ScopeView, a: Note, b: Note) -> bool:
    """False for two subagents, which may well have opposite orders."""
    return len({_subagent(scope, note) for note in (a, b)} - {None}) < 2


def can_replace(scope: ScopeView, survivor: Note, other: Note) -> bool:
    """One project's memory is no successor for the agents of all the others."""
    scopes = other.memory.scope_id, scope.widest_scope_id
    return other.can_retire and survivor.memory.scope_id in scopes


def always_loads(file: Note) -> bool:
    """An instruction file in a subfolder, or with a condition, loads only for some work."""
    top, *below = PurePath(file.memory.name).parts
    is_nested = bool(below) and not top.startswith(".") and top != "rules"
    return not (is_nested or _CONDITION.search(file.document.text[:2_000]))


def loads_with(scope: ScopeView, file: Note, note: Note) -> bool:
    """Whether the agent whose memory `note` is reads that instruction file."""
    agent = (note.dialect.agent or "").lower()
    folder = PurePath(scope.source(file.memory.source_id).path).name
    is_in_project = file.memory.scope_id != scope.widest_scope_id
    if owner := _OWNER.search(
        file.memory.name if is_in_project else f"{file.memory.name} {folder}"
    ):
        return not agent or owner[0].lower().replace("github", "copilot") in agent
    # AGENTS.md stands in for an agent's own file, unless there is one that does not import it.
    own = [each for each in scope.instructions if each.memory.name.lower()[:-3] in agent.split()]
    return all(file.memory.name in each.document.text for each in own)


def _subagent(scope: ScopeView, note: Note) -> str | None:
    return subagent_of(scope.source(note.memory.source_id).path)
