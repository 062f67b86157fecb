"""The JSON for checkpoints, which commands and the API share."""

from collections.abc import Callable
from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.curate.authors import Author
from recollate.curate.checkpoint import differences, restore_checkpoint
from recollate.curate.notes import note_mask
from recollate.curate.workspace import Workspace
from recollate.shapes.times import Time, iso_time
from recollate.store import checkpoints, tables
from recollate.store.scopes import find_scope


class Checkpoint(BaseModel):
    id: int
    label: str
    author: str
    time: Time
    automatic: bool

    @classmethod
    def of(cls, row: tables.Checkpoint, mask: Callable[[str], str] = str) -> Self:
        """Any but a label that was just checked needs `note_mask`."""
        shown = {"time": iso_time(row.time), "label": mask(row.label)}
        return cls.model_validate(row.model_dump() | shown)


class CheckpointList(BaseModel):
    checkpoints: list[Checkpoint]

    @classmethod
    def of(cls, session: Session, limit: int | None) -> Self:
        rows, mask = checkpoints.list_checkpoints(session, limit=limit), note_mask(session)
        return cls(checkpoints=[Checkpoint.of(row, mask) for row in rows])


class Difference(BaseModel):
    id: str
    name: str
    path: str
    action: str = Field(
        description="What restoring does to it: `change`, `remove` or `bring back`."
    )


class Restoration(BaseModel):
    checkpoint: Checkpoint
    scope_id: str | None
    differences: list[Difference]
    previewed_at: int = Field(description="The newest change that this comparison knows.")
    change: int | None = Field(default=None, description="Null unless it was restored.")
    warnings: list[str] = []

    @classmethod
    def preview(cls, workspace: Workspace, reference: str, scope: str | None) -> Self:
        with workspace.reading() as session:
            checkpoint = checkpoints.find_checkpoint(session, reference)
            scope_id = find_scope(session, scope).id if scope else None
            listed = [
                Difference(
                    id=d.memory.id, name=d.memory.name, path=d.then.path, action=d.restoring_would
                )
                for d in differences(session, checkpoint, scope_id)
            ]
            shown = Checkpoint.of(checkpoint, note_mask(session))
            newest = checkpoints.newest_change_id(session)
        return cls(
            checkpoint=shown,
            scope_id=scope_id,
            differences=listed,
            previewed_at=newest,
        )

    def carried_out(self, workspace: Workspace, author: Author, *, accept_secrets: bool) -> Self:
        outcome = restore_checkpoint(
            workspace,
            author,
            self.checkpoint.id,
            self.scope_id,
            previewed_at=self.previewed_at,
            accept_secrets=accept_secrets,
        )
        return self.model_copy(update={"change": outcome.change_id, "warnings": outcome.warnings})
