"""What the workspace holds already, loaded once and looked up for each memory of an import."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlmodel import Session, col, select

from recollate.agents.registry import DIALECTS
from recollate.curate.correct.record import reverted_among
from recollate.files.disk import digest
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.store.database import chunks
from recollate.store.memories import IS_MEMORY
from recollate.store.origins import Origin, own_mark
from recollate.store.scopes import all_scopes, user_scope
from recollate.store.tables import RETIRED, Memory, Scope, ScopeKind, Source, Status, Version
from recollate.store.versions import version_data, versions_data
from recollate.transfer.candidates import Candidate, twin_key_of
from recollate.transfer.taken_away import ForgottenTexts, undone_imports


class Holdings:
    """Other people's user-wide memory is left out, also for an owner, unless it is `chosen`."""

    def __init__(self, session: Session, chosen: Scope | None, earlier: "Holdings | None") -> None:
        """What `earlier` has compared with the same forgotten texts is not compared again."""
        self._session = session
        own = chosen if chosen and chosen.kind == ScopeKind.USER else user_scope(session)
        everywhere = all_scopes(session)
        self.scopes = {s.id: s for s in everywhere if s.kind != ScopeKind.USER or s.id == own.id}
        self._sources = {source.id: source for source in session.exec(select(Source))}
        self.memories = {m.id: m for m in session.exec(select(Memory).where(IS_MEMORY))}
        self._in_scope: defaultdict[str, list[Memory]] = defaultdict(list)
        for memory in self.memories.values():
            self._in_scope[memory.scope_id].append(memory)
        gone = [m.key for m in self.memories.values() if m.status == Status.FORGOTTEN]
        self._undone = undone_imports(session, gone)
        self._origins: defaultdict[str, list[Origin]] = defaultdict(list)
        self._imports: defaultdict[str, list[Origin]] = defaultdict(list)  # by memory
        rows = session.exec(select(Origin).order_by(col(Origin.id).desc())).all()
        for row in rows:
            self._origins[row.mark].append(row)
            self._imports[row.memory_id].append(row)
        self._reverted = reverted_among(session, {row.made_by for row in rows if row.made_by})
        self.purged = {row.memory_id for row in rows if row.original is None}
        self._gone = {
            m.id: m.version_id
            for id_ in self.scopes
            for m in self._in_scope[id_]
            if self.is_forgotten(m)
        }
        self._forgotten: ForgottenTexts
        if earlier and earlier._gone == self._gone:
            self._forgotten = earlier._forgotten
        else:
            documents = self._documents(self.memories[id_] for id_ in self._gone)
            self._forgotten = ForgottenTexts((memory.id, text) for memory, text in documents)
        self._twins: dict[str, dict[str, Memory]] = {}
        self._names: dict[str, dict[str, list[Memory]]] = {}

    def is_forgotten(self, memory: Memory) -> bool:
        return memory.status == Status.FORGOTTEN and memory.key not in self._undone

    def is_kept(self, memory: Memory) -> bool:
        return memory.status == Status.NORMAL or memory.status in RETIRED

    def is_editable(self, memory: Memory) -> bool:
        dialect = DIALECTS[self._sources[memory.source_id].dialect]
        return not (dialect.read_only or memory.problem)

    def origins_of(self, candidate: Candidate, scope: Scope) -> list[Origin]:
        """The surest and then the newest first, and those into `scope` before any other."""
        incoming = candidate.incoming
        marks = candidate.marks + ([own_mark(incoming.memory_id)] if incoming.memory_id else [])
        rows = [row for mark in marks for row in self._origins.get(mark, ())]
        is_unique = incoming.is_origin_unique or incoming.memory_id
        elsewhere = [row for row in rows if is_unique and row.scope_id in self.scopes]
        return [row for row in rows if row.scope_id == scope.id] or elsewhere

    def stands(self, origin: Origin) -> bool:
        return origin.made_by not in self._reverted

    def last_import_of(self, memory: Memory) -> Origin | None:
        return next(filter(self.stands, self._imports.get(memory.id, ())), None)

    def twin_of(self, candidate: Candidate, scope: Scope) -> Memory | None:
        """A memory that says the same, or once had these very bytes."""
        if scope.id not in self._twins:
            self._twins[scope.id] = self._load_twins(scope.id)
        twins = self._twins[scope.id]
        return twins.get(candidate.twin_key) or twins.get(digest(candidate.data))

    def named(self, name: str, scope: Scope) -> list[Memory]:
        if scope.id not in self._names:
            names = self._names[scope.id] = {}
            for memory in self._in_scope[scope.id]:
                if memory.status == Status.NORMAL:
                    names.setdefault(memory.name, []).append(memory)
        return self._names[scope.id].get(name, [])

    def names_in(self, scope: Scope) -> set[str]:
        return {memory.name_key for memory in self._in_scope[scope.id] if self.is_kept(memory)}

    def text_with(self, memory: Memory, wanted: str | None) -> bytes | None:
        """The version of a memory that has this digest."""
        conditions = Version.memory_key == memory.key, Version.digest == wanted
        found = self._session.exec(select(Version.id).where(*conditions).limit(1)).first()
        return version_data(self._session, found) if found else None

    def forgotten_in(
        self, document: Document, scope: Scope, before: Document | None = None
    ) -> Memory | None:
        """Forgotten in one project, a fact may still be another's. A wide scope reaches both."""
        for memory in (self.memories[id_] for id_ in self._forgotten.repeated_by(document, before)):
            kinds = {scope.kind, self.scopes[memory.scope_id].kind}
            if memory.scope_id == scope.id or kinds != {ScopeKind.PROJECT}:
                return memory
        return None

    def _load_twins(self, scope_id: str) -> dict[str, Memory]:
        """Where several have one text, a living one has the last word."""
        counting = [m for m in self._in_scope[scope_id] if self.is_kept(m) or self.is_forgotten(m)]
        counting.sort(key=lambda memory: (self.is_kept(memory), memory.status == Status.NORMAL))
        digests: defaultdict[int, list[str]] = defaultdict(list)
        query = select(Version.memory_key, Version.digest).join(Memory)
        for key, each in self._session.exec(query.where(Memory.scope_id == scope_id)):
            digests[key].append(each)
        twins = {each: memory for memory in counting for each in digests[memory.key]}
        kept = self._documents(filter(self.is_kept, counting))
        return twins | {twin_key_of(document): memory for memory, document in kept}

    def _documents(self, memories: Iterable[Memory]) -> Iterator[tuple[Memory, Document]]:
        for some in chunks(list(memories)):
            data = versions_data(self._session, [memory.version_id for memory in some])
            for memory in some:
                yield memory, Document(text_of(data.get(memory.version_id)), memory.name)
