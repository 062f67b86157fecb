"""Listing, reading, making and editing memories."""

from typing import Annotated

from fastapi import APIRouter, Query

from recollate.curate.edit import edit
from recollate.curate.new import create
from recollate.curate.references import memory_id, scope_id
from recollate.errors import Invalid
from recollate.files.document import Fields
from recollate.shapes.context import ShownMemory
from recollate.shapes.memories import ChangedMemory, MemoryList, SearchResult
from recollate.shapes.scopes import ScopeList
from recollate.standing import Standing
from recollate.store.memories import MemoryFilter, Shelf
from recollate.store.scopes import all_scopes, find_scope
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import Edit, InScope, Limit, NewMemory, Reference

router = APIRouter(tags=["Memories"])


@router.get("/memories", summary="List or search memories")
def list_memories(
    workspace: CurrentWorkspace,
    q: Annotated[str, Query(description="Words in any order; the last may be a prefix.")] = "",
    limit: Limit = None,
    scope: InScope = None,
    pinned: bool = False,
    forgotten: Annotated[bool, Query(description="Forgotten and missing ones instead.")] = False,
    status: Standing | None = None,
) -> SearchResult | MemoryList:
    """With `q`, best first and with `matched`. Without, pinned ones and then the newest."""
    if pinned and forgotten:
        raise Invalid("Ask for `pinned` or `forgotten`, not both.")
    shelf = Shelf.PINNED if pinned else Shelf.FORGOTTEN if forgotten else Shelf.ALL
    with workspace.reading() as session:
        wanted = MemoryFilter(
            shelf, find_scope(session, scope).id if scope else None, status=status
        )
        if q:
            return SearchResult.of_words(session, q, wanted, limit)
        return MemoryList.of(session, wanted, limit)


@router.get("/memories/{ref:path}", summary="Read a memory with its text")
def show_memory(workspace: CurrentWorkspace, ref: Reference) -> ShownMemory:
    """One that looks secret is refused with the code `secret`."""
    return ShownMemory.named(workspace, ref)


@router.post("/memories", summary="Write a new memory and its pointer", status_code=201)
def new_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, body: NewMemory
) -> ChangedMemory:
    fields = Fields(body.name, body.description, body.type, body.text)
    outcome = create(workspace, author, scope_id(workspace, body.scope), fields, body.source_id)
    return ChangedMemory.of(workspace, outcome)


@router.patch("/memories/{ref:path}", summary="Edit a memory")
def edit_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, ref: Reference, body: Edit
) -> ChangedMemory:
    """Refused with the code `conflict` when the memory is no longer at `revision`."""
    fields = Fields(body.name, body.description, body.type, body.text)
    outcome = edit(workspace, author, memory_id(workspace, ref), body.revision, fields, body.hook)
    return ChangedMemory.of(workspace, outcome)


@router.get("/scopes", summary="List scopes with their sources")
def list_scopes(workspace: CurrentWorkspace) -> ScopeList:
    with workspace.reading() as session:
        return ScopeList.of(session, all_scopes(session))
