"""What a person has forgotten does not come back through a tool."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlmodel import col, select

from recollate.agents.tool_index import day
from recollate.curate.claims import Claim, brings_back, claims_in, claims_of, stands_alone, wording
from recollate.curate.reading import masked_document
from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.recall.junk import telling_words
from recollate.recall.reach import Reach
from recollate.store.alike import holding_words
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import IS_MEMORY
from recollate.store.tables import Change, Memory, Status, Touch
from recollate.store.versions import fetch_ahead

_CANDIDATES = 12
_QUERY_WORDS = 300  # a short fact may stand anywhere in a long text


class WasForgotten(Refusal):
    code = "forgotten"


def refuse_forgotten(
    reach: Reach, description: str, body: str, before: Document | None = None
) -> None:
    """`before` is the memory as it was: only what is added to that counts."""
    conditions, newest_first = _forgotten_in(tuple(reach.caller.scope_ids))
    if not (latest := newest_first.copies(reach.session, Memory)):
        return
    already = claims_in(f"{before.description}\n\n{before.body}") if before else []
    known = set(already)
    summary, said = ([c for c in claims_in(t) if c not in known] for t in (description, body))
    added = "\n\n".join(claim.text for claim in summary + said)
    for memory in _candidates(reach, added, latest, conditions):
        old_body = masked_document(reach.session, reach.guard, memory).body
        old, old_text = (
            claims_of(memory.description, old_body),
            f"{memory.description}\n\n{old_body}",
        )
        if brings_back("", already, old_text, old):
            continue  # what was forgotten was a duplicate of this memory
        offered = said if stands_alone(said) else summary + said
        is_back = (
            brings_back(added, offered, old_text, old)
            or _is_only(summary, old)
            or _is_only(said, claims_in(memory.description))
        )
        if is_back and (when := _forgotten_on(reach, memory)):
            raise WasForgotten(
                f"Not saved: a person forgot this on {day(when)}, so it should not come back. "
                "If you are correcting it, say what is no longer true. Else ask the user."
            )


def _is_only(new: Sequence[Claim], old: Sequence[Claim]) -> bool:
    """A description often just names a subject, so there it takes the very words."""
    return stands_alone(old) and wording(new) == wording(old)


def _candidates(
    reach: Reach, text: str, latest: Sequence[Memory], conditions: Sequence[Any]
) -> list[Memory]:
    found = list(latest) if text else []
    if len(found) == _CANDIDATES:
        words = telling_words(text, _QUERY_WORDS)
        found += holding_words(reach.session, words, conditions, _CANDIDATES)
    fetch_ahead(reach.session, (memory.version_id for memory in found))
    return list({memory.key: memory for memory in found}.values())


@lru_cache(maxsize=128)
def _forgotten_in(scope_ids: tuple[str, ...]) -> tuple[tuple[Any, ...], KeptQuery]:
    """The conditions, and the statement that finds the latest."""
    conditions = IS_MEMORY, col(Memory.scope_id).in_(scope_ids), Memory.status == Status.FORGOTTEN
    query = select(Memory).where(*conditions).order_by(col(Memory.changed).desc())
    return conditions, KeptQuery(query.limit(_CANDIDATES))


def _forgotten_on(reach: Reach, memory: Memory) -> float | None:
    """None when it was an agent that forgot it."""
    is_forgetting = (col(Touch.after)["status"].as_string() == Status.FORGOTTEN) & (
        col(Touch.before)["status"].as_string() != Status.FORGOTTEN
    )
    query = select(Change).join(Touch).where(Touch.memory_key == memory.key, is_forgetting)
    change = reach.session.exec(query.order_by(col(Change.id).desc()).limit(1)).first()
    return change.time if change and change.person_id else None
