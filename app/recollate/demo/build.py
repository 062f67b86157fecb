"""Building the demo. Its history is real: files are written, and the actions are called."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from sqlmodel import func, select

from recollate.agents.agent import Machine
from recollate.curate.authors import at_console
from recollate.curate.catching_up.catch_up import catch_up, catch_up_sources
from recollate.curate.edit import edit
from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.curate.workspace import Workspace
from recollate.demo.clock import Clock, moments_of
from recollate.demo.home import DemoHome
from recollate.demo.story import Event, Note, read_story
from recollate.files.document import Document, Fields
from recollate.review.queue import weigh
from recollate.store.scopes import user_scope
from recollate.store.tables import Memory, Touch
from recollate.suggest.findings import refresh


def build_demo(folder: Path) -> Workspace:
    """Makes `home` and `data` in `folder`, and touches nothing outside it."""
    folder, story, now = folder.resolve(), read_story(), datetime.now().astimezone()
    home = DemoHome(folder / "home")
    _write_oldest(home, story.notes, now)
    workspace = Workspace(folder / "data", Machine(str(home.path)))
    clock = Clock(workspace)
    catch_up(workspace)
    clock.mark(now - timedelta(days=story.days[0].ago + 1))
    for day in story.days:
        for event, moment in zip(day.events, moments_of(day, now), strict=True):
            _play(workspace, home, event)
            clock.mark(moment)
    clock.turn_back()
    refresh(workspace)
    weigh(workspace)
    return workspace


def _write_oldest(home: DemoHome, notes: list[Note], now: datetime) -> None:
    for note in sorted(notes, key=lambda note: -(note.age or 0)):
        if note.age is not None:
            written = (now - timedelta(days=note.age)).timestamp()
            for file in home.write(note):
                os.utime(file, (written, written))


def _play(workspace: Workspace, home: DemoHome, event: Event) -> None:
    match event.action:
        case "write":
            home.write(event.note)
        case "rewrite":
            home.rewrite(event)
        case "delete":
            home.delete(event.note)
        case "drop_pointer":
            home.drop_pointer(event.note)
        case _:
            _play_at_console(workspace, event)
            return
    catch_up_sources(workspace, None)


def _play_at_console(workspace: Workspace, event: Event) -> None:
    you = at_console(workspace.owner_id)
    if event.action == "create":
        with workspace.reading() as session:
            scope = user_scope(session)
        create(workspace, you, scope.id, event.note.fields)
        return
    with workspace.reading() as session:
        memory = session.exec(select(Memory).where(Memory.name == event.note.name)).one()
        newest = select(func.max(Touch.change_id)).where(Touch.memory_key == memory.key)
        last_change = session.exec(newest).one()
    match event.action:
        case "edit":
            body = Document(Path(memory.path).read_bytes().decode(), memory.name).body
            edit(workspace, you, memory.id, memory.revision, Fields(text=event.applied_to(body)))
        case "pin":
            pin(workspace, you, [memory.id])
        case "forget":
            forget(workspace, you, [memory.id])
        case "revert":
            revert(workspace, you, last_change)
        case unknown:
            raise ValueError(f"The demo has no action {unknown!r}")
