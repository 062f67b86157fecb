"""The tools that read: index, search and read."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import select

from recollate.agents.tool_index import date_of, day, rest_of_line, word
from recollate.curate.preferences import MOST_BUDGET
from recollate.curate.reading import masked_bodies, masked_document
from recollate.curate.workspace import Workspace
from recollate.errors import Invalid
from recollate.files.lines import bare_lines
from recollate.files.visible import reveal
from recollate.recall.caller import Caller
from recollate.recall.index import build_index
from recollate.recall.quoting import QUOTE, TEXT_HEADING
from recollate.recall.reach import Reach
from recollate.recall.uses import count_use
from recollate.standing import Standing
from recollate.store.headlines import headlines_of
from recollate.store.memories import IS_RETIRED, PRESENT
from recollate.store.reasons import status_of
from recollate.store.search import rank_memories
from recollate.store.search_words import parse_words
from recollate.store.snippet import Highlighter, opening
from recollate.store.tables import Memory, Status

_MOST_HITS = 50
_LONGEST_SUCCESSION = 20


@contextmanager
def reaching(workspace: Workspace, caller: Caller) -> Iterator[Reach]:
    with workspace.reading() as session:
        yield Reach(session, workspace.guard(session), caller)


def index(workspace: Workspace, caller: Caller, budget: int | None) -> str:
    if budget is not None and budget < 0:
        raise Invalid("The budget is a number of bytes. Leave it out for the usual one.")
    with reaching(workspace, caller) as reach:
        return build_index(reach, budget and min(budget, MOST_BUDGET)).text


def reads_every_text(query: str) -> bool:
    """Whether a search may have to, as for `->`, which the index does not hold."""
    return any(word.literal for word in parse_words(query))


def search(workspace: Workspace, caller: Caller, query: str, limit: int) -> str:
    if not query.strip() or limit < 1:
        raise Invalid("Give some words to search for, and a limit of at least 1.")
    limit = min(limit, _MOST_HITS)
    with reaching(workspace, caller) as reach:
        hits = rank_memories(reach.session, query, reach.searched, limit=limit + 1)
        if not hits.keys:
            return "No memory matches. Try fewer or other words, or see memory_index."
        lines = ["No memory holds all the words. These hold some:"] * (hits.matched == "some")
        highlighter = Highlighter(hits.words)
        shown = headlines_of(reach.session, hits.keys[:limit])
        bodies = masked_bodies(reach.session, reach.guard, shown)
        for entry, body in zip(reach.entries(shown), bodies, strict=True):
            lines.append(entry.described)
            if snippet := highlighter.stretch(body) or opening(body):
                lines.append(f"  {QUOTE}{rest_of_line(snippet)}")
    if len(hits.keys) > limit:
        advice = ", or raise the limit" if limit < _MOST_HITS else f": at most {limit} are shown"
        lines.append(f"There are more. Add words{advice}.")
    return "\n".join(lines)


def read(workspace: Workspace, caller: Caller, name: str, scope: str | None) -> str:
    with reaching(workspace, caller) as reach:
        memory = reach.find(name, scope)
        if memory.status != Status.NORMAL:
            return stub(reach, memory)
        body = masked_document(reach.session, reach.guard, memory).body
        text = [QUOTE + reveal(line) for line in bare_lines(body)]
        lines = [*_facts(reach, memory), TEXT_HEADING, *text]
    count_use(workspace, caller, memory.key)
    return "\n".join(lines)


def stub(reach: Reach, memory: Memory) -> str:
    """What stands in for an archived or superseded memory. None of its text does."""
    lines = [f"name: {word(memory.name)}", f"status: {memory.status} on {day(memory.changed)}"]
    if reason := (memory.retirement or {}).get("reason"):
        lines.append(f"reason: {rest_of_line(reach.guard.masked(reason))}")
    if successor := _living_successor(reach, memory):
        lines.append(f"successor: {word(successor.name)} (id {successor.id}). Read that instead.")
    else:
        lines.append("A person retired it. Do not rely on it.")
    return "\n".join(lines)


def _facts(reach: Reach, memory: Memory) -> list[str]:
    entry = reach.entry(memory)
    status = Standing.SUSPECT if entry.findings else status_of(memory)
    facts = {
        "name": word(memory.name),
        "id": memory.id,
        "scope": word(entry.scope),
        "revision": str(memory.revision),
        "type": memory.type and word(memory.type),
        "kind": memory.kind and word(memory.kind),
        "kinds": ", ".join(filter(None, memory.kinds.split(","))),
        "author": rest_of_line(memory.author),
        "date": date_of(memory),
        "confirmed": memory.confirmed and day(memory.confirmed),
        "status": status + ", pinned" * memory.pinned,
    }
    return [
        *(f"{label}: {value}" for label, value in facts.items() if value),
        *(f"reason: {reason}" for reason in entry.reasons),
        *[f"description: {rest_of_line(memory.description)}"] * bool(memory.description),
    ]


def _living_successor(reach: Reach, memory: Memory) -> Memory | None:
    """A successor may have been superseded in its turn."""
    for _ in range(_LONGEST_SUCCESSION):
        query = select(Memory).where(Memory.id == (memory.retirement or {}).get("successor"))
        successor = reach.session.exec(query.where(*reach.conditions, PRESENT | IS_RETIRED)).first()
        if successor is None or successor.status == Status.NORMAL:
            return successor
        memory = successor
    return None
