"""What people and agents have said of memories, as a full export's records."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from sqlalchemy import or_
from sqlmodel import col, select

from recollate.store.database import chunks
from recollate.store.held_tables import HeldSave
from recollate.store.origins import Origin
from recollate.store.review_tables import Comment, Review, Waiting
from recollate.store.suggestion_tables import LineCheck, State, Suggestion
from recollate.store.tables import Checkpoint, Correction, FalseAlarm, Json, Memory, Rating, Version
from recollate.transfer import records
from recollate.transfer.export.past import Past, as_text
from recollate.transfer.export.selection import streamed

_DECIDED = (State.APPROVED, State.REJECTED, State.SNOOZED)


class Verdicts:
    def __init__(self, past: Past, scope_ids: Collection[str]) -> None:
        self._past = past
        self._scope_ids = scope_ids

    def sections(self) -> dict[type[records.Record], Callable[[], Iterator[records.Record]]]:
        return {
            records.CheckpointRecord: self._checkpoints,
            records.RatingRecord: self._ratings,
            records.LineCheckRecord: self._line_checks,
            records.FalseAlarmRecord: self._false_alarms,
            records.CorrectionRecord: self._corrections,
            records.DecisionRecord: self._decisions,
            records.WaitingRecord: self._waiting,
            records.ReviewRecord: self._reviews,
            records.CommentRecord: self._comments,
            records.HeldRecord: self._held_saves,
            records.OriginRecord: self._origins,
        }

    def _checkpoints(self) -> Iterator[records.Record]:
        ours = or_(
            col(Checkpoint.scope_id).is_(None), self._past.wanted.has_scope(Checkpoint.scope_id)
        )
        for row in self._rows(Checkpoint, ours):
            yield records.CheckpointRecord(
                **row, after_change=row["change_id"], scope=row["scope_id"]
            )

    def _ratings(self) -> Iterator[records.Record]:
        return (records.RatingRecord(**row) for row in self._of_memories(Rating))

    def _line_checks(self) -> Iterator[records.Record]:
        return (records.LineCheckRecord(**row) for row in self._of_memories(LineCheck))

    def _false_alarms(self) -> Iterator[records.Record]:
        for row in self._rows(FalseAlarm):
            yield records.FalseAlarmRecord(**row, id=row["fingerprint"])

    def _corrections(self) -> Iterator[records.Record]:
        for row in self._rows(Correction, self._past.has_change(Correction.change_id)):
            coverage = row["details"]["coverage"]
            project, scopes = coverage["project_id"], coverage["scope_ids"]
            if project is None or project in self._scope_ids:
                yield records.CorrectionRecord(
                    **row,
                    **row["details"],
                    change=row["change_id"],
                    project=project,
                    scopes=scopes and [each for each in scopes if each in self._scope_ids],
                    also_covers=list(self._ids_at(coverage["real_paths"])),
                )

    def _decisions(self) -> Iterator[records.Record]:
        for row in self._of_memories(Suggestion, col(Suggestion.state).in_(_DECIDED)):
            if row["scope_id"] in self._scope_ids:
                yield records.DecisionRecord(
                    **row,
                    scope=row["scope_id"],
                    time=row["since"],
                    author=row["decided_by"],
                    change=row["change_id"],
                )

    def _waiting(self) -> Iterator[records.Record]:
        return (records.WaitingRecord(**self._run(row)) for row in self._of_memories(Waiting))

    def _reviews(self) -> Iterator[records.Record]:
        for row in self._of_memories(Review):
            yield records.ReviewRecord(
                **row,
                run=records.Run(**self._run(row["waited"])),
                person=self._past.person(row["person_id"]),
                version=self._kept(row["version_id"]),
                change=row["made_change"],
            )

    def _comments(self) -> Iterator[records.Record]:
        for row in self._of_memories(Comment):
            yield records.CommentRecord(**row, person=self._past.person(row["person_id"]))

    def _held_saves(self) -> Iterator[records.Record]:
        query = select(HeldSave).where(self._past.wanted.has_scope(HeldSave.scope_id))
        for held in streamed(self._past.session, query.order_by(col(HeldSave.id))):
            if held.memory_key is None or held.memory_key in self._past.ids:
                yield records.HeldRecord(
                    **held.model_dump(exclude={"base_version"}),
                    source=held.source_id,
                    memory=self._past.ids.get(held.memory_key or 0),
                    base_version=self._kept(held.base_version),
                    content=None if held.data is None else as_text(held.data),
                    change=held.made_change,
                )

    def _origins(self) -> Iterator[records.Record]:
        for row in self._rows(Origin, self._past.wanted.has_scope(Origin.scope_id)):
            if row["scope_id"] in self._scope_ids:
                yield records.OriginRecord(
                    **row, scope=row["scope_id"], memory=row["memory_id"], change=row["made_by"]
                )

    def _run(self, row: Json) -> Json:
        index = self._past.ids.get(row["index_key"])
        pointer = {"index": index, "pointer_since": row["pointer_since"] if index else None}
        return row | pointer | {"memory": self._past.ids[row["memory_key"]]}

    def _kept(self, version_id: int | None) -> int | None:
        """A purge may have deleted it."""
        return self._past.session.exec(select(Version.id).where(Version.id == version_id)).first()

    def _ids_at(self, real_paths: list[str]) -> Iterator[str]:
        ours = select(Memory.id).where(self._past.wanted.has_scope(Memory.scope_id))
        for some in chunks(real_paths):
            yield from self._past.session.exec(ours.where(col(Memory.real_path).in_(some)))

    def _of_memories(self, table: Any, *conditions: Any) -> Iterator[Json]:
        for row in self._rows(table, self._past.wanted.has_memory(table.memory_key), *conditions):
            if memory_id := self._past.ids.get(row["memory_key"]):
                yield row | {"memory": memory_id}

    def _rows(self, table: Any, *conditions: Any) -> Iterator[Json]:
        query = select(table).where(*conditions).order_by(*table.__table__.primary_key)
        return (row.model_dump() for row in streamed(self._past.session, query))
