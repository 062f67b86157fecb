"""A project's memory that has no part in a session, such as its subagents'."""

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.files.paths import is_within
from recollate.next_session.foresee import Foresight
from recollate.store import tallies
from recollate.store.memories import MemoryFilter
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Scope, Source


def other_sources(session: Session, scope: Scope, foresight: Foresight) -> list[Source]:
    """Those that hold memories, none of which the foresight names as loaded or left out."""
    named = [each.path for each in foresight.loaded]
    named += [each.path for each in foresight.skipped]
    kinds = tallies.types_and_labels(session, MemoryFilter(scope_id=scope.id))
    filled = {label for _, label in kinds}
    return [
        source
        for source in tracked_sources(session, scope.id)
        if source.label in filled
        and not DIALECTS[source.dialect].is_instructions
        and not any(is_within(path, source.path) for path in named)
    ]
