"""What an import would do with each memory: the one judgement behind preview and change alike."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from recollate import limits
from recollate.curate.claims import claims_in, gist_of, overlap
from recollate.errors import Invalid
from recollate.files.disk import digest
from recollate.files.document import Document, Fields
from recollate.files.encoding import decode, text_of
from recollate.files.lines import plain
from recollate.files.links import loose_key
from recollate.files.merge import merge
from recollate.store.origins import Origin
from recollate.store.tables import RETIRED, Memory, Scope, Status
from recollate.transfer.candidates import Candidate
from recollate.transfer.destinations import Destination, Destinations
from recollate.transfer.holdings import Holdings
from recollate.transfer.taken_away import COMPARED_CHARACTERS

_PURGED = "It was purged here."
_ALIKE = 0.6  # of their words, for two files of one name to be one text
_MOST_NAMESAKES = 20  # whose texts are compared


class Fate(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    SAME = "same"
    FORGOTTEN = "forgotten"
    SECRET = "secret"
    INVALID = "invalid"


@dataclass(eq=False)
class Verdict:
    candidate: Candidate
    destination: Destination
    fate: Fate = Fate.NEW
    note: str = ""
    memory: Memory | None = None  # what it is here; of a new one, what it was
    origin: Origin | None = None  # of the last import that still stands
    is_known: bool = False  # by its origin or its id, not by its words or its name
    before: bytes | None = field(default=None, repr=False)
    data: bytes = field(default=b"", repr=False)  # to be written
    base: str | None = None  # the digest of the text to merge from next time, if not of `data`
    was_reverted: bool = False

    def settle(self, fate: Fate, note: str = "") -> None:
        self.fate, self.note = fate, note


class Judge:
    def __init__(self, holdings: Holdings, destinations: Destinations) -> None:
        self._holdings = holdings
        self._destinations = destinations
        self._claims: Counter[str] = Counter()  # by memory: how many originals are taken for it
        self._names: dict[str, set[str]] = {}  # by scope
        self._numbers: Counter[tuple[str, str]] = Counter()

    def judge(self, candidates: list[Candidate]) -> list[Verdict]:
        verdicts = [self._identified(candidate) for candidate in candidates]
        self._claims.update(verdict.memory.id for verdict in verdicts if verdict.memory)
        for verdict in verdicts:
            if verdict.fate == Fate.NEW:
                self._weigh(verdict)
        return verdicts

    def _identified(self, candidate: Candidate) -> Verdict:
        holdings, incoming = self._holdings, candidate.incoming
        verdict = Verdict(candidate, self._destinations.of(incoming.scope))
        verdict.data = candidate.data
        scope = verdict.destination.scope
        if candidate.secret:
            verdict.settle(Fate.SECRET, f"It looks secret: {candidate.secret}. Take that out.")
            return verdict
        origins = self._origins(candidate, scope)
        memory_id = origins[0].memory_id if origins else incoming.memory_id
        memory = holdings.memories.get(memory_id or "")
        if origins and memory is None:
            verdict.settle(Fate.FORGOTTEN, _PURGED)
        elif memory and (origins or memory.scope_id in holdings.scopes):
            went_to = origins[0].scope_id if origins else memory.scope_id
            is_a_copy = self._destinations.chosen and scope.id not in (went_to, memory.scope_id)
            if holdings.is_forgotten(memory) or not is_a_copy:
                verdict.memory, verdict.is_known = memory, True
                its_own = (row for row in origins if row.memory_id == memory.id)
                verdict.origin = next(filter(holdings.stands, its_own), None)
                verdict.was_reverted = bool(origins) and verdict.origin is None
        is_open = verdict.fate == Fate.NEW and not (verdict.memory and self._counts(verdict.memory))
        if is_open and (twin := holdings.twin_of(candidate, scope)):
            verdict.memory, verdict.origin, verdict.is_known = twin, None, False
        return verdict

    def _origins(self, candidate: Candidate, scope: Scope) -> list[Origin]:
        """Another file of the same name may keep it out, but is never taken for it."""
        holdings = self._holdings
        origins = holdings.origins_of(candidate, scope)
        if candidate.incoming.memory_id or (
            origins and candidate.incoming.exact_origin and origins[0].mark == candidate.marks[0]
        ):
            return origins
        by_memory: dict[str, list[Origin]] = {}
        for origin in origins:
            by_memory.setdefault(origin.memory_id, []).append(origin)
        barring: list[Origin] = []
        for position, (memory_id, its_own) in enumerate(by_memory.items()):
            memory = holdings.memories.get(memory_id)
            if position < _MOST_NAMESAKES and self._came_from(its_own[0], candidate):
                return its_own
            if memory is None or holdings.is_forgotten(memory) or memory_id in holdings.purged:
                barring = barring or its_own
        return barring

    def _came_from(self, origin: Origin, candidate: Candidate) -> bool:
        """Whether the text that was imported then is an earlier or later one of this."""
        if origin.original == candidate.original:
            return True
        memory = self._holdings.memories.get(origin.memory_id)
        then = self._holdings.text_with(memory, origin.written) if memory else None
        return bool(then) and _is_alike(Document(text_of(then), ""), candidate.document)

    def _counts(self, memory: Memory) -> bool:
        """One that is only missing, or whose import was reverted, is free to come again."""
        return self._holdings.is_kept(memory) or self._holdings.is_forgotten(memory)

    def _weigh(self, verdict: Verdict) -> None:
        candidate, memory = verdict.candidate, verdict.memory
        if candidate.incoming.status != Status.NORMAL and not candidate.is_retired:
            stays = " Its copy here stays." if memory and memory.status == Status.NORMAL else ""
            verdict.settle(Fate.FORGOTTEN, f"It was put away where it comes from.{stays}")
        elif memory and self._holdings.is_forgotten(memory):
            verdict.settle(Fate.FORGOTTEN, f"It was forgotten here{_under(memory, candidate)}.")
        elif memory and self._counts(memory):
            if not verdict.is_known or self._is_unchanged(verdict, memory):
                verdict.settle(Fate.SAME, _whereabouts(verdict, memory))
            elif self._claims[memory.id] > 1:  # another original is that memory too
                self._claims[memory.id] -= 1
                verdict.memory = verdict.origin = None
                self._add(verdict)
            else:
                self._change(verdict, memory)
        elif origin := self._import_from_elsewhere(verdict):
            memory = self._holdings.memories[origin.memory_id]
            self._claims[memory.id] += 1
            verdict.memory, verdict.origin, verdict.is_known = memory, origin, False
            self._change(verdict, memory)
        else:
            self._add(verdict)

    def _import_from_elsewhere(self, verdict: Verdict) -> Origin | None:
        """Of a file whose folder has another name now. What no import brought is never changed."""
        holdings, candidate = self._holdings, verdict.candidate
        if candidate.is_record or candidate.is_retired:
            return None
        namesakes = holdings.named(candidate.document.name, verdict.destination.scope)
        for memory in namesakes[:_MOST_NAMESAKES]:
            origin = None if self._claims[memory.id] else holdings.last_import_of(memory)
            if origin and self._came_from(origin, candidate):
                return origin
        return None

    def _is_unchanged(self, verdict: Verdict, memory: Memory) -> bool:
        if verdict.origin and verdict.origin.original:
            return verdict.origin.original == verdict.candidate.original
        data = digest(verdict.data)
        return memory.digest == data or (
            not verdict.was_reverted and self._holdings.text_with(memory, data) is not None
        )

    def _add(self, verdict: Verdict) -> None:
        candidate, scope = verdict.candidate, verdict.destination.scope
        if forgotten := self._holdings.forgotten_in(candidate.document, scope):
            verdict.memory = forgotten
            verdict.settle(Fate.FORGOTTEN, f"It repeats “{forgotten.name}”, which was forgotten.")
            return
        if candidate.is_record:
            verdict.data = _named(candidate, self._free_name(verdict))
        if candidate.is_retired:
            verdict.note = f"It comes as {candidate.incoming.status}."
        elif not candidate.is_record and self._holdings.named(candidate.document.name, scope):
            verdict.note = "Another memory here has this name, and stays as it is."

    def _free_name(self, verdict: Verdict) -> str:
        """Agents read a memory by its name, and two records may well have one title."""
        scope = verdict.destination.scope
        if scope.id not in self._names:
            self._names[scope.id] = self._holdings.names_in(scope)
        name = title = verdict.candidate.document.name
        while loose_key(name) in self._names[scope.id]:
            counter = scope.id, loose_key(title)
            self._numbers[counter] += 1
            name = f"{title[: limits.NAME_CHARACTERS - 10]} {self._numbers[counter] + 1}"
        self._names[scope.id].add(loose_key(name))
        return name

    def _change(self, verdict: Verdict, memory: Memory) -> None:
        holdings, candidate = self._holdings, verdict.candidate
        verdict.before = holdings.text_with(memory, memory.digest)
        before = Document(text_of(verdict.before), memory.name)
        scope = holdings.scopes.get(memory.scope_id, verdict.destination.scope)
        if candidate.is_record:
            verdict.data = _named(candidate, memory.name)
        is_same_text = plain(before.text) == plain(text_of(verdict.data))
        if is_same_text and (memory.status in RETIRED or not candidate.is_retired):
            verdict.settle(Fate.SAME, _whereabouts(verdict, memory))
        elif memory.status in RETIRED:
            verdict.settle(Fate.FORGOTTEN, f"It is {memory.status} here, and stays so.")
        elif memory.id in holdings.purged and not (verdict.origin and verdict.origin.original):
            verdict.settle(Fate.FORGOTTEN, "Its past was purged here, and this may be part of it.")
        elif memory.withheld:
            verdict.settle(Fate.SECRET, "Its copy here is withheld. Redact or forget that first.")
        elif not holdings.is_editable(memory):
            verdict.settle(Fate.INVALID, "Its copy here cannot be changed.")
        elif forgotten := holdings.forgotten_in(candidate.document, scope, before):
            verdict.settle(Fate.FORGOTTEN, f"It repeats “{forgotten.name}”, which was forgotten.")
        else:
            retired = f"It becomes {candidate.incoming.status}." if candidate.is_retired else ""
            verdict.settle(Fate.CHANGED, f"{self._keep_edits(verdict, memory)} {retired}".strip())

    def _keep_edits(self, verdict: Verdict, memory: Memory) -> str:
        """Returns what the preview has to say of them."""
        origin = verdict.origin
        if origin is None:
            return "It replaces the text that is here, which no import brought."
        if origin.written == memory.digest:
            return ""
        if base := self._holdings.text_with(memory, origin.written):
            theirs = Document.from_bytes(verdict.data, "")
            merged = merge(text_of(base), text_of(verdict.before), theirs.text)
            if not merged.conflicts:
                verdict.data = _encoded_like(verdict.before, merged.text)
                verdict.base = origin.written
                return "It was edited here too, and both edits are kept."
        return "It was edited here too, and that edit is replaced."


def _encoded_like(file: bytes | None, text: str) -> bytes:
    try:
        return decode(file or b"")[1].encode(text)
    except Invalid:  # what comes in has characters that this encoding lacks
        return plain(text).encode()


def _is_alike(first: Document, second: Document) -> bool:
    claims = [
        claims_in(f"{each.description}\n\n{each.body[:COMPARED_CHARACTERS]}")
        for each in (first, second)
    ]
    return overlap(*map(gist_of, claims)) >= _ALIKE


def _named(candidate: Candidate, name: str) -> bytes:
    if name == candidate.document.name:
        return candidate.data
    return candidate.document.edited(Fields(name=name)).to_bytes()


def _under(memory: Memory, candidate: Candidate) -> str:
    return "" if memory.name == candidate.document.name else f" as “{memory.name}”"


def _whereabouts(verdict: Verdict, memory: Memory) -> str:
    if memory.status != Status.NORMAL:
        return f"It is {memory.status} here."
    if memory.scope_id != verdict.destination.scope.id:
        return "It is in another scope here."
    name = _under(memory, verdict.candidate)
    return name and f"It is here{name}."
