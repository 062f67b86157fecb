"""An import's preview and result, for the command, the API and the page. All of it is masked."""

from collections import Counter
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from recollate.curate.authors import Author
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.lines import plain
from recollate.store.scopes import scope_title
from recollate.transfer.importing import Import, Proposal
from recollate.transfer.judging import Fate, Verdict
from recollate.transfer.readers import own_export
from recollate.transfer.restore.restoring import Restore
from recollate.transfer.restore.summary import Summary

_MOST_WARNINGS = 20


class ImportEntry(BaseModel):
    outcome: Fate
    name: str
    scope: str | None = None
    note: str = ""
    id: str | None = Field(default=None, description="Of the memory that it is here already")
    before: str | None = Field(default=None, description="The file of a changed one")
    after: str | None = None


class ImportScope(BaseModel):
    name: str
    title: str
    is_new: bool
    found_by: str = Field(description="For a known project: remote, path or name")
    memories: int = Field(description="New ones")


class Restored(BaseModel):
    created: datetime
    memories: int
    gone: int = Field(description="Forgotten, missing, archived or superseded")
    changes: int


class ImportResult(BaseModel):
    format: str
    title: str
    preview: str = Field(description="Give it back, and only this is imported")
    counts: dict[Fate, int]
    scopes: list[ImportScope]
    entries: list[ImportEntry]
    warnings: list[str]
    sensitive: int = Field(default=0, description="Marked so by their own store")
    applied: bool = False
    change: int | None = None
    backup: Restored | None = Field(default=None, description="Only if its history is restored too")

    @property
    def to_write(self) -> int:
        return self.counts[Fate.NEW] + self.counts[Fate.CHANGED]

    def having(self, outcome: str) -> list[ImportEntry]:
        return [entry for entry in self.entries if entry.outcome == outcome]

    @classmethod
    def previewed(cls, job: Import | Restore) -> "ImportResult":
        if isinstance(job, Restore):
            return cls._of_restore(job.propose(), applied=False)
        return cls._of(job, job.propose())

    @classmethod
    def carried_out(
        cls, job: Import | Restore, author: Author, previewed: str | None
    ) -> "ImportResult":
        if isinstance(job, Restore):
            return cls._of_restore(job.carry_out(previewed), applied=True)
        proposal, outcome = job.carry_out(author, previewed)
        result = cls._of(job, proposal)
        result.applied, result.change = True, outcome.change_id
        result.warnings += outcome.warnings
        return result

    @classmethod
    def _of_restore(cls, summary: Summary, *, applied: bool) -> "ImportResult":
        counts = {Fate.SAME: summary.same, Fate.CHANGED: summary.changed}
        counts |= {Fate.NEW: summary.memories - sum(counts.values()), Fate.FORGOTTEN: summary.gone}
        created = datetime.fromtimestamp(summary.created, UTC)
        return cls(
            format=own_export.READER.key,
            title=own_export.READER.title,
            preview=summary.mark,
            counts={fate: counts.get(fate, 0) for fate in Fate},
            scopes=[],
            entries=[],
            warnings=summary.remarks,
            applied=applied,
            backup=Restored(
                created=created,
                memories=summary.memories,
                gone=summary.gone,
                changes=summary.changes,
            ),
        )

    @classmethod
    def _of(cls, job: Import, proposal: Proposal) -> "ImportResult":
        def shown(text: str) -> str:
            return job.guard.masked(plain(text))

        entries = [_entry(job, verdict) for verdict in proposal.verdicts]
        entries += [
            ImportEntry(
                outcome=Fate.SECRET if each.is_secret else Fate.INVALID,
                name=shown(each.label),
                note=shown(each.cause),
            )
            for each in job.haul.unusable
        ]
        counts = Counter(entry.outcome for entry in entries)
        return cls(
            format=job.reader.key,
            title=job.reader.title,
            preview=proposal.mark,
            counts={fate: counts[fate] for fate in Fate},
            scopes=_scopes(proposal),
            entries=entries,
            warnings=list(map(shown, _few(job.haul.warnings))),
            sensitive=job.haul.sensitive,
        )


def _entry(job: Import, verdict: Verdict) -> ImportEntry:
    candidate, masked = verdict.candidate, job.guard.masked
    if candidate.secret:
        # A title that was cut short may hold the half of a secret that no scan knows.
        name = masked(plain(candidate.incoming.label or candidate.incoming.name))
        return ImportEntry(outcome=verdict.fate, name=name, note=verdict.note)
    is_renamed = verdict.data != candidate.data
    stem = candidate.document.stem
    document = Document(text_of(verdict.data), stem) if is_renamed else candidate.document
    entry = ImportEntry(
        outcome=verdict.fate,
        name=plain(document.name),
        scope=verdict.destination.scope.name,
        note=verdict.note and masked(verdict.note),
        id=verdict.memory.id if verdict.memory and verdict.fate != Fate.NEW else None,
    )
    if verdict.fate == Fate.CHANGED:
        entry.before, entry.after = (
            plain(job.guard.masked_text_of(data)) for data in (verdict.before, verdict.data)
        )
    return entry


def _scopes(proposal: Proposal) -> list[ImportScope]:
    scopes: dict[str, ImportScope] = {}
    for verdict in proposal.verdicts:
        if verdict.fate == Fate.NEW:
            to = verdict.destination
            if to.scope.id not in scopes:
                scopes[to.scope.id] = ImportScope(
                    name=to.scope.name,
                    title=scope_title(to.scope),
                    is_new=to.is_new,
                    found_by=to.found_by,
                    memories=0,
                )
            scopes[to.scope.id].memories += 1
    return list(scopes.values())


def _few(warnings: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(warnings))
    more = len(distinct) - _MOST_WARNINGS
    if more <= 0:
        return distinct
    return [*distinct[:_MOST_WARNINGS], f"There are {more:,} more warnings."]
