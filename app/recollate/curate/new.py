"""Making a memory."""

import os

from sqlmodel import Session

from recollate.agents.registry import DIALECTS
from recollate.curate.authors import Author
from recollate.curate.fields import checked, require_free_name
from recollate.curate.indexes import index_to_write
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Invalid, NotFound
from recollate.files.document import Fields
from recollate.files.paths import stem_for
from recollate.files.pointers import pointer_line
from recollate.store.history import Operation
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Source


def homes(session: Session, scope_id: str) -> list[Source]:
    """The sources in which a scope's new memory can go, the default first."""
    usable = [
        source
        for source in tracked_sources(session, scope_id)
        if not (source.problem or DIALECTS[source.dialect].fixed)
        and (source.preference is not None or os.path.isdir(source.path))
    ]
    return sorted(usable, key=lambda s: (s.preference is None, s.preference or 0, s.label))


def choose_home(session: Session, scope_id: str, source_id: int | None) -> Source:
    for source in homes(session, scope_id):
        if source_id in (None, source.id):
            return source
    raise NotFound("That source is not in this scope, or its folder is missing.")


def create(
    workspace: Workspace,
    author: Author,
    scope_id: str,
    fields: Fields,
    source_id: int | None = None,
    *,
    asks_before_cut: bool = False,
) -> Outcome:
    def build(plan: Plan) -> None:
        plan.asks_before_cut = asks_before_cut
        add_memory(plan, choose_home(plan.session, scope_id, source_id), fields)

    return perform(workspace, author, Operation.CREATE, build)


def add_memory(plan: Plan, source: Source, fields: Fields) -> Step:
    fields = checked(fields)
    if fields.name is None:
        raise Invalid("A memory needs a name.")
    require_free_name(plan, source, fields.name)
    path = plan.free_path(folder_for_new(source), stem_for(fields.name), source=source)
    step = plan.create(source, path, DIALECTS[source.dialect].compose(fields))
    step.is_subject = step.is_authored = True
    if index := index_to_write(plan, source):
        line = pointer_line(source.path, path, fields.name, fields.description or "")
        index.index = index.index.appended(line)
    return step


def folder_for_new(source: Source) -> str:
    return os.path.normpath(os.path.join(source.path, DIALECTS[source.dialect].new_folder))
