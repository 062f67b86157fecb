"""Keeping junk out at the door: what is stored, loaded or just read already."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlmodel import col, select

from recollate.agents.tool_index import word
from recollate.curate.claims import Claim, claims_in, claims_of, overlap, rough_gist, wording
from recollate.curate.instructions import instruction_texts
from recollate.curate.reading import masked_bodies
from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.recall.quoting import listed_names
from recollate.recall.reach import PRESENT_OR_RETIRED, Reach
from recollate.recall.uses import just_read
from recollate.store.alike import holding_most_words
from recollate.store.search_words import has_cjk, plain_words
from recollate.store.tables import Memory, Scope, Status

_CANDIDATES = 12
_QUERY_WORDS = 24
_SIMILAR = 0.3
_MOST_SIMILAR = 3
_MOST_NAMED = 3
_NUMBERED = re.compile(r"^[ \t>]*+\d{1,3}[.)] ", re.MULTILINE)


class AddsNothing(Refusal):
    """The agent has what it wanted, so this is an answer and no error."""

    code = "duplicate"

    def __init__(self, message: str, originals: Sequence[Memory] = ()) -> None:
        super().__init__(message)
        self.keys = [memory.key for memory in originals]


class _Neighbour:
    """A stored memory. Its gist is quickly had, and mostly tells enough."""

    def __init__(self, memory: Memory, body: str) -> None:
        self.memory = memory
        self.summary = rough_gist(memory.description)
        self.gist = self.summary | rough_gist(body)
        self.text = f"{memory.description}\n\n{body}"
        self._body = body

    @cached_property
    def claims(self) -> list[Claim]:
        return claims_of(self.memory.description, self._body)

    @cached_property
    def all_said(self) -> list[Claim]:
        return claims_in(self.memory.description) + self.claims


@dataclass(frozen=True)
class Offer:
    """Text that an agent wants to add."""

    reach: Reach
    description: str
    body: str
    own: Memory | None = None  # the memory that it goes into

    @cached_property
    def claims(self) -> list[Claim]:
        return claims_of(self.description, Document(self.body, "").body)

    @cached_property
    def neighbours(self) -> list[_Neighbour]:
        """Stored memories that share its words, and those that the caller has just read."""
        session, in_reach = self.reach.session, (*self.reach.conditions, PRESENT_OR_RETIRED)
        found = self._candidates(in_reach)
        if self._just_read:
            recent = col(Memory.key).in_(self._just_read)
            found += session.exec(select(Memory).where(*in_reach, recent))
        others = [*{m.key: m for m in found if not (self.own and m.key == self.own.key)}.values()]
        return list(map(_Neighbour, others, masked_bodies(session, self.reach.guard, others)))

    def refuse_repeat(self, scope: Scope) -> None:
        """A memory does not make a copy in a wider scope needless: the others there lack it."""
        scope_ids = self.reach.caller.scopes_covering(scope)
        stored = [each for each in self.neighbours if each.memory.scope_id in scope_ids]
        if not (whole := wording(self.claims)):
            return
        for each in filter(self._may_repeat, stored):
            if whole == wording(each.claims) or self._is_within(self.claims, each.all_said):
                raise self._repeats([each.memory])
        if pasted := self._pasted_listing():
            raise self._repeats(pasted)
        unsaid, files = self.claims, []
        for path, text in instruction_texts(self.reach.session, scope_ids):
            said = claims_in(Document(text, "").body)
            known = set(said)
            if (same := [c for c in unsaid if c in known]) and self._is_within(same, said):
                unsaid = [claim for claim in unsaid if claim not in known]
                files.append(word(os.path.basename(path)))
        if not unsaid:
            raise AddsNothing(
                f"Not saved: it only repeats {', '.join(files)}, which agents load anyway."
            )
        read, new = set(self._just_read), set(unsaid)
        originals = [(each.memory, each.all_said) for each in stored if each.memory.key in read]
        if self._is_within(unsaid, [claim for _, said in originals for claim in said]):
            raise self._repeats([memory for memory, said in originals if not new.isdisjoint(said)])

    def similar(self) -> list[Memory]:
        ours = rough_gist(self.description) | self._gist
        scores = [
            (max(overlap(ours, each.summary), overlap(ours, each.gist)), each.memory)
            for each in self.neighbours
            if each.memory.status == Status.NORMAL
        ]
        best = sorted(scores, key=lambda each: -each[0])[:_MOST_SIMILAR]
        return [memory for score, memory in best if score >= _SIMILAR]

    @cached_property
    def _gist(self) -> set[str]:
        return rough_gist(self._said)

    @cached_property
    def _said(self) -> str:
        return "\n\n".join(claim.text for claim in self.claims)

    def _may_repeat(self, neighbour: _Neighbour) -> bool:
        """In and beside CJK, the same words can have another gist."""
        return self._gist <= neighbour.gist or has_cjk(self._said) or has_cjk(neighbour.text)

    @cached_property
    def _just_read(self) -> Sequence[int]:
        return just_read(self.reach.session, self.reach.caller)

    def _candidates(self, conditions: Sequence[object]) -> list[Memory]:
        words = telling_words(self._said, _QUERY_WORDS)
        return holding_most_words(self.reach.session, words, conditions, _CANDIDATES)

    def _pasted_listing(self) -> list[Memory]:
        """The memories listed, when the body is only an answer of the index or of a search."""
        names = listed_names(self.body)[:_MOST_NAMED]
        found = [self.reach.named(name) for name in names]
        return [memories[0] for memories in found] if all(found) else []

    @cached_property
    def _is_numbered(self) -> bool:
        return bool(_NUMBERED.search(self.body))

    def _is_within(self, new: Sequence[Claim], said: Sequence[Claim]) -> bool:
        """Numbered steps in another order are other steps."""
        remaining = iter(said)
        return all(c in remaining for c in new) if self._is_numbered else set(new) <= set(said)

    def _repeats(self, originals: Sequence[Memory]) -> AddsNothing:
        lines = [
            self.reach.entry(memory, needs_id=True).described
            if memory.status == Status.NORMAL
            else f"- {word(memory.name)}, which a person has {memory.status}"
            for memory in originals[:_MOST_NAMED]
        ]
        is_living = any(memory.status == Status.NORMAL for memory in originals)
        advice = "use memory_feedback" if is_living else "ask the user"
        heading = f"Not saved: this is already stored. To say that it still holds, {advice}."
        return AddsNothing("\n".join([heading, *lines]), originals)


def telling_words(text: str, count: int) -> list[str]:
    """For finding its like in the search index. A longer word is likelier to be rare."""
    return sorted(dict.fromkeys(plain_words(text)), key=len, reverse=True)[:count]
