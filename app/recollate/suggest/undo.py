"""Taking a decision back, with whatever it changed."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from recollate.curate.authors import Author
from recollate.curate.rate import withdraw_rating
from recollate.curate.revert import revert
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict
from recollate.standing import Verdict
from recollate.store import history
from recollate.store.memories import by_ids
from recollate.store.scopes import mark_stale
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Change, Memory, Rating
from recollate.store.versions import version_data
from recollate.suggest.decide import get_suggestions
from recollate.suggest.fixes import Remedy
from recollate.suggest.listing import fixes_of
from recollate.suggest.storing import settle

_DECIDED = (State.APPROVED, State.REJECTED, State.SNOOZED)


def undo(workspace: Workspace, author: Author, suggestion_ids: Sequence[str]) -> list[str]:
    """They are pending again. A change that applied several is reverted whole. Returns warnings."""
    workspace.require_writable()
    warnings: list[str] = []
    with workspace.locked():
        with workspace.reading() as session:
            decided = [s for s in get_suggestions(session, suggestion_ids) if s.state in _DECIDED]
            change_ids = {each.change_id for each in decided if each.change_id}
            together = select(Suggestion.id).where(col(Suggestion.change_id).in_(change_ids))
            ids = {each.id for each in decided} | set(session.exec(together))
            reverted = select(Change.reverts).where(col(Change.reverts).in_(change_ids))
            change_ids.difference_update(session.exec(reverted))
            ratings = {key for each in decided for key in _confirmations(session, each)}
        if not decided:
            raise Conflict("There is no decision to take back.")
        for change_id in sorted(change_ids, reverse=True):
            warnings += revert(workspace, author, change_id).warnings
        for rating_id in ratings:
            withdraw_rating(workspace, rating_id)
        with workspace.writing() as session:
            reopened = get_suggestions(session, sorted(ids))
            for each in reopened:
                each.revisions = _revisions_now(session, each)
            settle(session, reopened, State.PENDING)
            mark_stale(session, {each.scope_id for each in reopened})
    return warnings


def _confirmations(session: Session, suggestion: Suggestion) -> Sequence[int]:
    """A confirmation is a rating, which no change holds. A rater has one a day."""
    confirmed = [f.arguments["memory"] for f in fixes_of(suggestion) if f.remedy == Remedy.CONFIRM]
    if suggestion.state != State.APPROVED or suggestion.change_id or not confirmed:
        return []
    query = select(Rating.id).join(Memory, col(Memory.key) == Rating.memory_key)
    query = query.where(col(Memory.id).in_(confirmed), Rating.time <= suggestion.since)
    query = query.where(Rating.verdict == Verdict.CONFIRMED, Rating.author == suggestion.decided_by)
    return session.exec(query.order_by(col(Rating.id).desc()).limit(len(confirmed))).all()


def _revisions_now(session: Session, suggestion: Suggestion) -> dict[str, int]:
    """A revert makes new revisions of the very text that was quoted."""
    revisions = dict(suggestion.revisions)
    for memory in by_ids(session, revisions).values():
        if memory.revision != revisions[memory.id]:
            quoted = history.data_at_revision(session, memory, revisions[memory.id])
            if quoted == version_data(session, memory.version_id):
                revisions[memory.id] = memory.revision
    return revisions
