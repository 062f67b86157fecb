"""Listing suggestions, and deciding on them."""

from typing import Annotated

from fastapi import APIRouter, Query

from recollate.shapes.memories import ChangedMemories
from recollate.shapes.suggestions import Decision, SuggestionList
from recollate.store.scopes import find_scope
from recollate.suggest.decide import Choice, approve, reject, snooze
from recollate.suggest.findings import refresh
from recollate.suggest.listing import SuggestionFilter, Tray
from recollate.suggest.registry import chosen_rules
from recollate.suggest.undo import undo
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import ChosenFix, InScope, Snooze

router = APIRouter(prefix="/suggestions", tags=["Suggestions"])


@router.get("", summary="List suggestions, the worst first")
def list_suggestions(
    workspace: CurrentWorkspace,
    scope: InScope = None,
    everything: Annotated[bool, Query(alias="all", description="Doubtful ones too.")] = False,
    rule: Annotated[list[str] | None, Query(description="Only these rules.")] = None,
    tray: Tray = Tray.PENDING,
) -> SuggestionList:
    rules = chosen_rules(rule or [])
    with workspace.reading() as session:
        scope_id = find_scope(session, scope).id if scope else None
    # So that a script sees what its own last write caused.
    refresh(workspace, scope_ids=[scope_id] if scope_id else None, only=rules)
    doubtful = None if everything or tray == Tray.DECIDED else False
    wanted = SuggestionFilter(tray, doubtful, scope_id, rules=rules or ())
    return SuggestionList.of(workspace, wanted)


@router.post("/{id}/fix", summary="Apply one of a suggestion's fixes")
def fix_suggestion(
    workspace: CurrentWorkspace, author: CurrentAuthor, id: str, body: ChosenFix | None = None
) -> ChangedMemories:
    choice = Choice(id, body.fix - 1, body.text, body.mark) if body else Choice(id)
    return ChangedMemories.of(workspace, approve(workspace, author, [choice]))


@router.post("/{id}/reject", summary="Reject a suggestion")
def reject_suggestion(workspace: CurrentWorkspace, author: CurrentAuthor, id: str) -> Decision:
    """It stays away for as long as its evidence stays the same."""
    reject(workspace, author, [id])
    return Decision.of(workspace, id)


@router.post("/{id}/snooze", summary="Put a suggestion off")
def snooze_suggestion(
    workspace: CurrentWorkspace, author: CurrentAuthor, id: str, body: Snooze | None = None
) -> Decision:
    snooze(workspace, author, [id], (body or Snooze()).days)
    return Decision.of(workspace, id)


@router.post("/{id}/reopen", summary="Take a decision back, with the change that it made")
def reopen_suggestion(workspace: CurrentWorkspace, author: CurrentAuthor, id: str) -> Decision:
    undo(workspace, author, [id])
    return Decision.of(workspace, id)
