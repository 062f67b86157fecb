"""Keeping junk out at the door: repeats, and what a person has forgotten."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlmodel import col, select

from recollate.agents.instructions import instruction_texts
from recollate.agents.tool_index import day, word
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.recall.claims import Claim, brings_back, claims_in, overlap, wording
from recollate.recall.reach import Reach
from recollate.recall.uses import just_read
from recollate.store.memories import IS_MEMORY, IS_RETIRED, PRESENT
from recollate.store.search import holding_words
from recollate.store.search_words import plain_words
from recollate.store.tables import Change, Memory, Scope, Status, Touch

_CANDIDATES = 12
_QUERY_WORDS = 24
_SHORT_BODY_WORDS = 3  # "Always." says nothing without its description
_SIMILAR = 0.4
_MOST_SIMILAR = 3
_MOST_NAMED = 3


class AddsNothing(Refusal):
    """The agent has what it wanted, so this is an answer and no error."""

    code = "duplicate"

    def __init__(self, message: str, originals: Sequence[Memory] = ()) -> None:
        super().__init__(message)
        self.keys = [memory.key for memory in originals]


class WasForgotten(Refusal):
    code = "forgotten"


@dataclass(frozen=True)
class Offer:
    """Text that an agent wants to add."""

    reach: Reach
    description: str
    body: str
    own: Memory | None = None  # the memory that it goes into

    @cached_property
    def claims(self) -> list[Claim]:
        return _claims(self.description, self.body)

    @cached_property
    def neighbours(self) -> list[tuple[Memory, list[Claim]]]:
        """Stored memories that share its words, and those that the caller has just read."""
        session, in_reach = self.reach.session, (*self.reach.conditions, PRESENT | IS_RETIRED)
        recent = col(Memory.key).in_(just_read(session, self.reach.caller))
        found = [
            *self._candidates(in_reach),
            *session.exec(select(Memory).where(*in_reach, recent)),
        ]
        others = {m.key: m for m in found if not (self.own and m.key == self.own.key)}
        return [(m, _claims(m.description, self._body_of(m))) for m in others.values()]

    def refuse_repeat(self, workspace: Workspace, scope: Scope) -> None:
        """A project's memory does not make a user-wide copy needless: other projects lack it."""
        caller = self.reach.caller
        is_user_wide = scope.id == caller.user_wide.id
        stored = [(m, c) for m, c in self.neighbours if not is_user_wide or m.scope_id == scope.id]
        new, whole = set(self.claims), wording(self.claims)
        if not new:
            return
        for memory, claims in stored:
            if whole == wording(claims) or new <= self._all_said_by(memory, claims):
                raise self._repeats([memory])
        unsaid, files = set(new), []
        for path, text in instruction_texts(
            workspace.machine, None if is_user_wide else caller.folder
        ):
            if said := unsaid.intersection(claims_in(Document(text, "").body)):
                unsaid -= said
                files.append(word(os.path.basename(path)))
        if not unsaid:
            raise AddsNothing(
                f"Not saved: it only repeats {', '.join(files)}, which agents load anyway."
            )
        read = set(just_read(self.reach.session, caller))
        originals = [(m, self._all_said_by(m, c)) for m, c in stored if m.key in read]
        if unsaid <= {claim for _, said in originals for claim in said}:
            raise self._repeats([memory for memory, said in originals if said & unsaid])

    def refuse_forgotten(self, already: Sequence[Claim] = ()) -> None:
        """`already` is what the memory said before: only what is added to that counts."""
        known = set(already)
        body, summary = (
            [c for c in claims_in(t) if c not in known] for t in (self.body, self.description)
        )
        in_scope = col(Memory.scope_id).in_(self.reach.caller.scope_ids)
        for memory in self._candidates((IS_MEMORY, in_scope, Memory.status == Status.FORGOTTEN)):
            old_body = self._body_of(memory)
            old, text = _claims(memory.description, old_body), f"{self.description}\n{self.body}"
            old_text = f"{memory.description}\n{old_body}"
            offered = body if _stands_alone(body) else summary + body
            if brings_back(text, offered, old_text, old) and (when := self._forgotten_on(memory)):
                raise WasForgotten(
                    f"Not saved: a person forgot this on {day(when)}, so it should not come back. "
                    "If you are correcting it, say what is no longer true. Else ask the user."
                )

    def similar(self) -> list[Memory]:
        ours = claims_in(f"{self.description}\n\n{self.body}")
        scores = [
            (overlap(ours, claims + claims_in(memory.description)), memory)
            for memory, claims in self.neighbours
            if memory.status == Status.NORMAL
        ]
        best = sorted(scores, key=lambda each: -each[0])[:_MOST_SIMILAR]
        return [memory for score, memory in best if score >= _SIMILAR]

    def _candidates(self, conditions: Sequence[object]) -> list[Memory]:
        text = (
            self.body if _stands_alone(claims_in(self.body)) else f"{self.description} {self.body}"
        )
        words = sorted(dict.fromkeys(plain_words(text)), key=len, reverse=True)[:_QUERY_WORDS]
        return holding_words(self.reach.session, words, conditions, _CANDIDATES)

    def _body_of(self, memory: Memory) -> str:
        return masked_document(self.reach.session, self.reach.guard, memory).body

    def _all_said_by(self, memory: Memory, claims: list[Claim]) -> set[Claim]:
        return {*claims, *claims_in(memory.description)}

    def _forgotten_on(self, memory: Memory) -> float | None:
        """None when it was an agent that forgot it."""
        is_forgetting = (col(Touch.after)["status"].as_string() == Status.FORGOTTEN) & (
            col(Touch.before)["status"].as_string() != Status.FORGOTTEN
        )
        query = select(Change).join(Touch).where(Touch.memory_key == memory.key, is_forgetting)
        change = self.reach.session.exec(query.order_by(col(Change.id).desc()).limit(1)).first()
        return change.time if change and change.person_id else None

    def _repeats(self, originals: Sequence[Memory]) -> AddsNothing:
        lines = [
            self.reach.entry(memory, needs_id=True).described
            if memory.status == Status.NORMAL
            else f"- {word(memory.name)}, which a person has {memory.status}"
            for memory in originals[:_MOST_NAMED]
        ]
        heading = (
            "Not saved: this is already stored. To say that it still holds, use memory_feedback."
        )
        return AddsNothing("\n".join([heading, *lines]), originals)


def _claims(description: str, body: str) -> list[Claim]:
    claims = claims_in(body)
    return claims if _stands_alone(claims) else claims_in(description) + claims


def _stands_alone(body: Sequence[Claim]) -> bool:
    return len(wording(body)) >= _SHORT_BODY_WORDS
