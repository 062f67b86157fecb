"""How what a change adds stands to other memories. It asks the search index, not the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, select

from recollate.curate.claims import Claim, brings_back, claims_in, claims_of, stands_alone
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.store.alike import holding_words
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD
from recollate.store.reasons import LOG, is_log
from recollate.store.scopes import widest_scope_id
from recollate.store.search_words import plain_words
from recollate.store.suggestion_tables import Suggestion, is_pending
from recollate.store.tables import Memory, Scope, Status
from recollate.store.versions import versions_data
from recollate.suggest.caches import recent_text_cache, versions
from recollate.suggest.pairs.clashes import clash_between
from recollate.suggest.pairs.odds import odds_of
from recollate.suggest.pairs.statement import Statement

_CANDIDATES = 6
_QUERY_WORDS = 40
_COMPARED_CHARACTERS = 50_000
_LIKELY = 0.5


@dataclass(frozen=True)
class Addition:
    session: Session
    scope: Scope
    memory: Memory | None
    old: Document  # masked, as is `new`
    new: Document

    def brings_back(self) -> Memory | None:
        for memory, body in self._with_bodies(self._candidates(Memory.status == Status.FORGOTTEN)):
            said, text = claims_of(memory.description, body), f"{memory.description}\n\n{body}"
            was_a_twin = brings_back("", claims_in(self._old_text), text, said)
            if not was_a_twin and brings_back(self._text, self._claims, text, said):
                return memory
        return None

    def conflicts_with(self) -> Memory | None:
        if self.new.value("kind").lower() == LOG or (self.memory and self.memory.is_index):
            return None
        ours = _statement(self.new.name, self.new.description, self._body)
        was = _statement(self.old.name, self.old.description, self.old.body[:_COMPARED_CHARACTERS])
        for memory, body in self._with_bodies(self._candidates(PRESENT)):
            theirs = _statement(memory.name, memory.description, body)
            if not is_log(memory) and _disagree(ours, theirs) and not _disagree(was, theirs):
                return memory
        return self._found_by_the_rules()

    def nearest_line_of(self, other: Memory) -> str:
        """The one that shares most words with what is added."""
        added = set(plain_words(self._text))
        [(_, body)] = self._with_bodies([other])
        lines = [*body.splitlines(), other.description]
        return max(lines, key=lambda line: len(added.intersection(plain_words(line)))).strip()

    def _found_by_the_rules(self) -> Memory | None:
        """They see further, with the models above all, but only once they have run."""
        if self.memory is None or not self._claims:
            return None
        query = select(Suggestion.evidence).where(
            Suggestion.rule == "conflict",
            Suggestion.scope_id == self.scope.id,
            col(Suggestion.evidence)["says"][self.memory.id].as_string().is_not(None),
            is_pending(),
        )
        for evidence in self.session.exec(query):
            says = dict(evidence["says"])
            if not set(claims_in(says.pop(self.memory.id))).isdisjoint(self._claims):
                others = select(Memory).where(col(Memory.id).in_(says), *self._in_reach, PRESENT)
                if other := self.session.exec(others).first():
                    return other
        return None

    @cached_property
    def _claims(self) -> list[Claim]:
        """Those that are new."""
        known = set(claims_in(self._old_text))
        summary, said = (
            [claim for claim in claims_in(text) if claim not in known]
            for text in (self.new.description, self._body)
        )
        return said if stands_alone(said) else summary + said

    @cached_property
    def _body(self) -> str:
        """Of a long text, the lines that are new."""
        body = self.new.body
        if len(body) > _COMPARED_CHARACTERS:
            known = set(self.old.body.split("\n"))
            body = "\n".join(line for line in body.split("\n") if line not in known)
        return body[:_COMPARED_CHARACTERS]

    @property
    def _old_text(self) -> str:
        return f"{self.old.description}\n\n{self.old.body[:_COMPARED_CHARACTERS]}"

    @cached_property
    def _text(self) -> str:
        return "\n\n".join(claim.text for claim in self._claims)

    @cached_property
    def _in_reach(self) -> Sequence[Any]:
        """Only what everyone who sees the change may see."""
        known = self.session.info  # one session weighs hundreds
        if widest_scope_id not in known:
            known[widest_scope_id] = widest_scope_id(self.session)
        scope_ids = self.scope.id, known[widest_scope_id]
        own_key = self.memory.key if self.memory else 0
        return IS_MEMORY, ~WITHHELD, col(Memory.scope_id).in_(scope_ids), Memory.key != own_key

    def _candidates(self, condition: Any) -> list[Memory]:
        if not self._claims:
            return []
        conditions = *self._in_reach, condition
        few = select(Memory).where(*conditions).limit(_CANDIDATES + 1)
        if len(found := list(self.session.exec(few))) <= _CANDIDATES:
            return found
        words = dict.fromkeys(plain_words(f"{self._text} {self.new.description}"))
        telling = sorted(words, key=len, reverse=True)[:_QUERY_WORDS]
        return holding_words(self.session, telling, conditions, _CANDIDATES)

    def _with_bodies(self, memories: list[Memory]) -> Iterator[tuple[Memory, str]]:
        """They need no mask: none that is withheld is in reach."""
        data = versions_data(self.session, [memory.version_id for memory in memories])
        for memory in memories:
            text = text_of(data.get(memory.version_id or 0))
            yield memory, Document(text, "").body[:_COMPARED_CHARACTERS]


@recent_text_cache
def _statement(name: str, description: str, body: str) -> Statement:
    versions.pass_by(len(body))
    return Statement(name, description, body)


def _disagree(ours: Statement, theirs: Statement) -> bool:
    if not (ours.term_count and theirs.term_count):
        return False
    if clash_between(ours, theirs):
        return True
    if not (ours.is_brief and theirs.is_brief):
        return False
    odds = odds_of([(ours, theirs)], None)[0]
    return odds.conflict >= _LIKELY and odds.conflict > odds.duplicate
