"""Putting a draft among the suggestions, which is all that a model can ever do."""

from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.store.suggestion_tables import State, Suggestion, TidyRun
from recollate.store.tables import Scope
from recollate.suggest.handing_in import hand_in
from recollate.suggest.listing import SuggestionFilter, count_by_rule
from recollate.suggest.rule import Fault
from recollate.suggest.rules.tidy_up import RULE
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.tidy.draft import Cause, Draft, Dropped
from recollate.suggest.tidy.topic import Topic
from recollate.suggest.tidy.vetting import vet

MOST_PENDING = 100  # in one scope. A longer list would not be read


def file_draft(
    workspace: Workspace, session: Session, run: TidyRun, topic: Topic, draft: Draft
) -> Dropped | None:
    """Counts it in `run` either way. Hold the write lock, and open the topic under it."""

    def view_of(scope_id: str) -> ScopeView:
        scope = session.get_one(Scope, scope_id)
        return ScopeView(session, workspace.guard(session), scope, workspace)

    try:
        fault = vet(draft, topic, view_of(topic.scope_id), run.reader)
        _refuse_repeats(session, fault)
        if not hand_in(session, view_of(fault.memory.scope_id), RULE, [fault]):
            raise Dropped(Cause.REJECTED, "A person has turned that down.")
    except Dropped as dropped:
        count_dropped(run, dropped.cause)
        return dropped
    run.drafts += 1
    return None


def count_dropped(run: TidyRun, cause: Cause, count: int = 1) -> None:
    if count:
        run.dropped = run.dropped | {cause: run.dropped.get(cause, 0) + count}


def is_full(session: Session, scope_id: str) -> bool:
    wanted = SuggestionFilter(doubtful=None, scope_id=scope_id, rules=[RULE.name])
    return sum(count_by_rule(session, wanted).values()) >= MOST_PENDING


def _refuse_repeats(session: Session, fault: Fault) -> None:
    """A model words the same point anew each time, so the id alone would let it back in."""
    cited = {quote.memory.id: quote.memory for quote in fault.quotes}
    revisions = {memory.id: memory.revision for memory in cited.values()}
    query = select(Suggestion).where(
        Suggestion.rule == RULE.name,
        col(Suggestion.memory_key).in_([memory.key for memory in cited.values()]),
        col(Suggestion.state).in_([State.PENDING, State.SNOOZED, State.REJECTED]),
    )
    for earlier in session.exec(query):
        if set(fault.evidence["about"]).isdisjoint(earlier.evidence.get("about", ())):
            continue
        if earlier.state != State.REJECTED:
            if all(revisions.get(key, old) == old for key, old in earlier.revisions.items()):
                raise Dropped(Cause.REPEATED, "A draft on that point is waiting for a person.")
            continue
        news = (memory for memory in cited.values() if memory.id not in earlier.revisions)
        if not any(memory.changed > earlier.since for memory in news):
            raise Dropped(Cause.REJECTED, "A person has turned that down.")
