"""A held save beside the memory as it is now: what approving it would do."""

import os
from dataclasses import dataclass, replace
from functools import cached_property

from sqlmodel import Session, select

from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.new import folder_for_new
from recollate.errors import Conflict, Invalid
from recollate.files.document import Document, Fields
from recollate.files.encoding import decode, text_of
from recollate.files.merge import Merged, merge
from recollate.files.paths import stem_for, stem_of
from recollate.review.risks import Risk, risks_of
from recollate.store import history
from recollate.store.held_tables import HeldSave
from recollate.store.history import Operation, Snapshot
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.tables import Json, Memory, Source, Status
from recollate.store.team_tables import Token
from recollate.store.versions import version_data

SIDES = ("held save", "memory now")


@dataclass(frozen=True)
class Prepared:
    session: Session
    guard: Guard
    held: HeldSave

    @cached_property
    def name(self) -> str:
        return self.guard.masked(self.held.name)

    @property
    def comments(self) -> list[Json]:
        return [each | {"text": self.guard.masked(each["text"])} for each in self.held.comments]

    @property
    def is_new(self) -> bool:
        """It has a memory all the same, a forgotten one, after an approval that was undone."""
        return self.held.operation == Operation.CREATE

    @property
    def has_fields(self) -> bool:
        return self.source is not None and DIALECTS[self.source.dialect].has_fields

    @cached_property
    def source(self) -> Source | None:
        source = self.session.get(Source, self.held.source_id)
        return source if source and source.tracked else None

    @cached_property
    def memory(self) -> Memory | None:
        key = self.held.memory_key
        return self.session.get(Memory, key) if key else None

    @cached_property
    def superseded(self) -> Memory | None:
        query = select(Memory).where(Memory.id == self.held.supersedes, PRESENT)
        return self.session.exec(query).first() if self.held.supersedes else None

    @cached_property
    def now(self) -> Snapshot | None:
        if self.memory is None or self.is_new:
            return None
        return history.snapshot_of(self.session, self.memory)

    @cached_property
    def base(self) -> bytes | None:
        return version_data(self.session, self.held.base_version)

    @property
    def has_moved_on(self) -> bool:
        return self.now is not None and self.now.data != self.base

    @cached_property
    def merged(self) -> Merged:
        """The whole file. Where it has conflicts, it holds both sides between markers."""
        proposed = text_of(self.held.data)
        if not (self.now and self.has_moved_on and self.held.operation == Operation.EDIT):
            return Merged(proposed, 0)
        return merge(text_of(self.base), proposed, text_of(self.now.data), SIDES)

    @cached_property
    def ends(self) -> tuple[Snapshot | None, Snapshot]:
        """From now to what approving would leave. If that cannot be, as the agent meant it."""
        held, now = self.held, self.now
        if now is None:
            folder = folder_for_new(self.source) if self.source else ""
            path = os.path.join(folder, f"{stem_for(held.name)}.md")
            return None, Snapshot(path, held.source_id, held.data)
        if held.operation == Operation.FORGET:
            return now, replace(now, status=Status.FORGOTTEN)
        if self.merged.conflicts or not now.present:
            then = replace(now, data=self.base, status=Status.NORMAL)
            return then, replace(then, data=held.data)
        return now, replace(now, data=self.encoded(self.merged.text))

    def encoded(self, text: str) -> bytes:
        """As the agent's file is, where that can hold what was merged in."""
        try:
            return decode(self.held.data or b"")[1].encode(text)
        except Invalid:
            return text.encode(errors="replace")

    @cached_property
    def document(self) -> Document:
        return Document(self.merged.text, stem_of(self.ends[1].path))

    @cached_property
    def risks(self) -> list[Risk]:
        if self.source is None:
            return []
        found = risks_of(self.session, self.guard, *self.ends, self.memory)
        if self.superseded:
            older = history.snapshot_of(self.session, self.superseded)
            found += risks_of(self.session, self.guard, older, older, self.superseded)
        one_of_a_kind = {risk.kind: risk for risk in reversed(found)}
        return sorted(one_of_a_kind.values(), key=lambda risk: -risk.weight)

    @cached_property
    def is_token_revoked(self) -> bool:
        token = self.session.get(Token, self.held.token_id) if self.held.token_id else None
        return token is not None and token.revoked is not None

    @cached_property
    def dead_end(self) -> str | None:
        """Why it can only be rejected."""
        held, memory = self.held, self.memory
        if self.source is None:
            return "Its folder has been removed from Recollate since."
        if held.memory_key and (memory is None or memory.source_id != held.source_id):
            return "The memory has been moved since."
        if memory and memory.status != (Status.FORGOTTEN if self.is_new else Status.NORMAL):
            return f"The memory is {memory.status} by now."
        if memory and held.operation == Operation.FORGET:
            if memory.pinned:
                return "A person has pinned the memory since."
            return "The memory has been edited since." if self.has_moved_on else None
        if (memory and memory.withheld) or self.guard.findings(self.merged.text):
            return "It holds what looks like a secret by now."
        return None

    @cached_property
    def obstacle(self) -> str | None:
        """Why it cannot be approved as it stands."""
        if self.dead_end:
            return f"{self.dead_end} Reject this save."
        if self.merged.conflicts:
            return "The same lines of the memory have changed since. Edit this save, or reject it."
        in_source = Memory.source_id == self.held.source_id, PRESENT, IS_MEMORY
        namesake = select(Memory.key).where(*in_source, Memory.name == self.held.name)
        if self.is_new and self.session.exec(namesake).first():
            return "Another memory has taken its name since. Edit the name, or reject this save."
        return None

    @property
    def can_edit(self) -> bool:
        return self.held.operation != Operation.FORGET and not self.dead_end

    @property
    def draft(self) -> Fields:
        """To edit. Where both changed a one-line field, the agent's value stands."""
        if not self.can_edit:
            raise Conflict(self.obstacle or "A forget has no text to edit. Approve or reject it.")
        if not (self.merged.conflicts and self.now):
            return self.document.fields
        texts = self.base, self.held.data, self.now.data
        base, ours, now = (Document(text_of(data), self.document.stem) for data in texts)
        return Fields(
            now.name,
            (now if ours.description == base.description else ours).description,
            (now if ours.type == base.type else ours).type,
            merge(base.body, ours.body, now.body, SIDES).text,
        )

    @property
    def needs_care(self) -> bool:
        """Whatever its risks, it is not approved along with others."""
        return bool(self.obstacle) or self.is_token_revoked
