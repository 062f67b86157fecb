"""Listing, fixing and dismissing suggestions."""

from typing import Annotated

from fastapi import APIRouter, Query

from recollate.shapes import ChangedMemories
from recollate.store.scopes import find_scope
from recollate.suggest.decide import Choice, approve, reject
from recollate.suggest.findings import refresh
from recollate.suggest.listing import SuggestionFilter
from recollate.suggestion_shapes import Dismissed, SuggestionList
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import InScope

router = APIRouter(prefix="/suggestions", tags=["Suggestions"])


@router.get("", summary="List suggestions, gravest first")
def list_suggestions(
    workspace: CurrentWorkspace,
    scope: InScope = None,
    everything: Annotated[bool, Query(alias="all", description="Doubtful ones too.")] = False,
) -> SuggestionList:
    refresh(workspace)  # so that a script sees what its own last write caused
    with workspace.reading() as session:
        scope_id = find_scope(session, scope).id if scope else None
        return SuggestionList.of(
            session, SuggestionFilter(doubtful=None if everything else False, scope_id=scope_id)
        )


@router.post("/{id}/fix", summary="Apply a suggestion's fix")
def fix_suggestion(workspace: CurrentWorkspace, author: CurrentAuthor, id: str) -> ChangedMemories:
    return ChangedMemories.of(workspace, approve(workspace, author, [Choice(id)]))


@router.post("/{id}/dismiss", summary="Dismiss a suggestion")
def dismiss_suggestion(workspace: CurrentWorkspace, author: CurrentAuthor, id: str) -> Dismissed:
    """It stays dismissed for as long as its evidence stays the same."""
    reject(workspace, author, [id])
    return Dismissed(dismissed=id)
