"""From a backup's records to the rows of what people and agents have said of memories."""

from collections.abc import Iterator

from sqlmodel import col, select

from recollate.curate.rate import tally
from recollate.curate.writing.waiting import NO_FILE, mark_of
from recollate.store.held_tables import HeldSave
from recollate.store.history import snapshots_of
from recollate.store.origins import Origin
from recollate.store.review_tables import Comment, Review, Waiting
from recollate.store.suggestion_tables import LineCheck, Suggestion
from recollate.store.tables import Checkpoint, Correction, Json, Memory, Rating, Touch
from recollate.store.versions import pack
from recollate.transfer import records
from recollate.transfer.restore.past import Past


class Verdicts:
    def __init__(self, past: Past, home: str) -> None:
        self._past = past
        self._home = home
        self._read = past.backup.read
        self._session = past.session

    def store(self) -> None:
        past = self._past
        for table, rows in (
            (Checkpoint, self._checkpoints()),
            (Rating, map(self._row, self._read(records.RatingRecord))),
            (LineCheck, map(self._row, self._read(records.LineCheckRecord))),
            (Comment, map(self._row, self._read(records.CommentRecord))),
            (Waiting, map(self._waiting, self._read(records.WaitingRecord))),
            (Review, self._reviews()),
            (HeldSave, self._held_saves()),
            (Correction, self._corrections()),
            (Suggestion, self._decisions()),
            (Origin, self._origins()),
        ):
            past.insert(table, rows)
        for key in set(self._session.exec(select(Rating.memory_key))):
            tally(self._session, self._session.get_one(Memory, key))

    def _row(self, record: records.Record) -> Json:
        row = dict(record)
        return row | {
            "memory_key": self._past.keys.get(row.get("memory", "")),
            "person_id": self._past.person(row.get("person")),
        }

    def _scope(self, scope_id: str | None) -> str | None:
        return scope_id and self._past.matching.scopes[scope_id].id

    def _checkpoints(self) -> Iterator[Json]:
        for record in self._read(records.CheckpointRecord):
            change_id = min(record.after_change, self._past.backup.last_change)
            yield dict(record) | {"change_id": change_id, "scope_id": self._scope(record.scope)}

    def _waiting(self, run: records.Run) -> Json:
        key = self._past.keys[run.memory]
        return Waiting(
            **{name: getattr(run, name) for name in ("first_change", "time", "author")},
            memory_key=key,
            last_change=min(run.last_change, self._past.backup.last_change),
            mark_before=self._mark_after(key, run.first_change - 1),
            mark_now=self._mark_after(key, run.last_change),
            index_key=self._past.keys.get(run.index or ""),
            pointer_since=run.pointer_since,
        ).model_dump()

    def _mark_after(self, key: int, change_id: int) -> str:
        query = select(Touch).where(Touch.memory_key == key, Touch.change_id <= change_id)
        touch = self._session.exec(query.order_by(col(Touch.change_id).desc()).limit(1)).first()
        return mark_of(snapshots_of(self._session, touch)[1]) if touch else NO_FILE

    def _reviews(self) -> Iterator[Json]:
        for record in self._read(records.ReviewRecord):
            waited = self._waiting(record.run)
            run = {name: waited[name] for name in ("memory_key", "first_change", "last_change")}
            outcome = {"version_id": self._past.version(record.version), "waited": waited}
            yield self._row(record) | run | outcome | {"made_change": record.change}

    def _held_saves(self) -> Iterator[Json]:
        for record in self._read(records.HeldRecord):
            source = self._past.placing.source(record.source)
            yield self._row(record) | {
                "source_id": source.id,
                "scope_id": source.scope_id,
                "base_version": self._past.version(record.base_version),
                "packed": record.content and pack(self._past.backup.text(record.content)),
                "comments": [dict(comment) for comment in record.comments],
                "made_change": record.change,
            }

    def _corrections(self) -> Iterator[Json]:
        for record in self._read(records.CorrectionRecord):
            scopes = self._past.matching.scopes
            project = scopes.get(record.project or "")
            covered = (self._past.keys[each] for each in record.also_covers)
            coverage = {
                "folder": (project and project.path) or self._home,
                "project_id": project and project.id,
                "scope_ids": record.scopes and [scopes[each].id for each in record.scopes],
                "real_paths": [self._session.get_one(Memory, key).real_path for key in covered],
            }
            kept = {"mode", "who", "wordings", "settled", "corrected", "touched"}
            details = record.model_dump(include=kept) | {"coverage": coverage}
            yield dict(record) | {"change_id": record.change, "details": details}

    def _decisions(self) -> Iterator[Json]:
        for record in self._read(records.DecisionRecord):
            row = self._row(record)
            path = self._session.get_one(Memory, row["memory_key"]).path
            yield row | {
                "scope_id": self._scope(record.scope),
                "since": record.time,
                "decided_by": record.author,
                "change_id": record.change,
                "paths": [path],
                "evidence": {},
                "quotes": [],
                "fixes": [],
                "is_doubtful": False,
                "weight": 0,
            }

    def _origins(self) -> Iterator[Json]:
        for record in self._read(records.OriginRecord):
            ids = {"scope_id": self._scope(record.scope), "memory_id": record.memory}
            yield dict(record) | ids | {"made_by": record.change}
