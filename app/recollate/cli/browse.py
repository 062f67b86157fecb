"""Commands that read memories."""

from typing import TYPE_CHECKING, Annotated

import typer

from recollate.cli.options import AsJson, InScope, Limit, Reference
from recollate.cli.plumbing import answer, readable_workspace
from recollate.cli.terminal import remark, say, say_table
from recollate.plurals import counted
from recollate.standing import Standing

if TYPE_CHECKING:
    from recollate.shapes.context import ShownMemory
    from recollate.shapes.memories import Memory, MemoryList, SearchResult


def list_memories(
    pinned: Annotated[bool, typer.Option("--pinned", help="Only pinned ones.")] = False,
    forgotten: Annotated[
        bool, typer.Option("--forgotten", help="Forgotten and missing ones instead.")
    ] = False,
    status: Annotated[Standing | None, typer.Option(help="Only those of one status.")] = None,
    scope: InScope = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List memories: pinned ones, then the newest."""
    if pinned and forgotten:
        raise typer.BadParameter("give --pinned or --forgotten, not both.")
    from recollate.shapes.memories import MemoryList
    from recollate.store.memories import MemoryFilter, Shelf
    from recollate.store.scopes import find_scope, troubled_sources

    shelf = Shelf.PINNED if pinned else Shelf.FORGOTTEN if forgotten else Shelf.ALL
    with readable_workspace() as workspace, workspace.reading() as session:
        scope_id = None if scope is None else find_scope(session, scope).id
        listed = MemoryList.of(session, MemoryFilter(shelf, scope_id, status=status), limit)
        troubled = troubled_sources(session, scope_id)
    answer(listed, as_json, _say_list)
    if not as_json:
        for source in troubled:
            remark(f"{source.path}: {source.problem}")


def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="In any order.")],
    scope: InScope = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Find the memories that hold all the words, or else some."""
    from recollate.shapes.memories import SearchResult
    from recollate.store.memories import MemoryFilter
    from recollate.store.scopes import find_scope

    with readable_workspace() as workspace, workspace.reading() as session:
        wanted = MemoryFilter(scope_id=None if scope is None else find_scope(session, scope).id)
        result = SearchResult.of_words(session, " ".join(words), wanted, limit)
    answer(result, as_json, _say_hits)


def show(reference: Reference, as_json: AsJson = False) -> None:
    """Print a memory, with the revision that `edit` asks for."""
    from recollate.shapes.context import ShownMemory

    with readable_workspace() as workspace:
        shown = ShownMemory.named(workspace, reference)
    answer(shown, as_json, _say_memory)


def _say_list(listed: "MemoryList") -> None:
    say_table([(m.id, m.scope, m.name, _summary(m)) for m in listed.memories])
    if not listed.memories:
        remark("No memories found.")
    if listed.withheld:
        count = counted(
            listed.withheld, "memory looks secret and is", "memories look secret and are"
        )
        remark(f"{count} withheld. Open the console to see why.")


def _say_hits(result: "SearchResult") -> None:
    if result.memories and result.matched == "some":
        remark("No memory holds all the words. These hold some:")
    _say_list(result)


def _summary(memory: "Memory") -> str:
    marks = f"[{state}] " if (state := _state(memory)) else ""
    return marks + (memory.problem or memory.description or f"({memory.source})")


def _state(memory: "Memory") -> str:
    if memory.status != "normal":
        return memory.status
    return "pinned" if memory.pinned else ""


def _audience(memory: "ShownMemory") -> str:
    groups = memory.next_session.grouped() if memory.next_session else []
    lines = (
        f"{', '.join(each.title for each in group)}: {group[0].words}. {group[0].cause}".strip()
        for group in groups
    )
    return f"\n{'':<13}".join(lines)


def _say_memory(memory: "ShownMemory") -> None:
    facts = {
        "Name": memory.name,
        "Description": memory.description,
        "Type": memory.type,
        "Scope": f"{memory.scope} ({memory.source})",
        "Status": _state(memory),
        "Reasons": "; ".join(f"{r.doubt} ({r.author}) {r.note}".strip() for r in memory.reasons),
        "Problem": memory.problem,
        "Author": memory.author,
        "Updated": memory.updated,
        "Path": memory.path,
        "Seen by": _audience(memory),
        "Id": memory.id,
        "Revision": str(memory.revision),
    }
    head = "\n".join(f"{label + ':':<13}{value}" for label, value in facts.items() if value)
    say(f"{head}\n\n{memory.text}".rstrip("\n"))
