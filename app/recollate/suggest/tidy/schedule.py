"""The runs that the console makes: at a person's click, and when one is due."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from sqlmodel import Session

from recollate.curate.preferences import TIDY_EVERY_HOURS, TIDY_SET_AT, get_preference
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Refusal
from recollate.store.settings import get_setting, put_setting
from recollate.suggest.tidy import runs
from recollate.suggest.tidy.endpoint import current_endpoint
from recollate.suggest.tidy.outgoing import Outgoing, ReachOf, prepare

if TYPE_CHECKING:
    from recollate.suggest.tidy.reading import Reading

log = logging.getLogger(__name__)

_LOOK_SECONDS = 60


def next_run(session: Session) -> float | None:
    """A whole interval after the settings changed, so that saving them never sends anything."""
    hours: int = get_preference(session, TIDY_EVERY_HOURS)
    if not hours or current_endpoint(session) is None:
        return None
    set_at: float = get_setting(session, TIDY_SET_AT, 0)
    return max(runs.last_start(session), set_at) + hours * 3600


class Scheduler:
    def __init__(self, workspace: Workspace, reach_of: ReachOf) -> None:
        self._workspace = workspace
        self._reach_of = reach_of
        self._stopping = threading.Event()
        self._clock = threading.Thread(target=self._watch_the_clock, name="tidy", daemon=True)
        self._reader: threading.Thread | None = None

    def start(self) -> None:
        if not self._workspace.read_only:
            self._clock.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._reader:
            self._reader.join()

    def prepare(self, scope_id: str | None = None) -> Outgoing:
        return prepare(self._workspace, self._reach_of, scope_id)

    def run(self, outgoing: Outgoing) -> None:
        """In the background."""
        from recollate.suggest.tidy.reading import Reading  # the HTTP client is slow to load

        reading = Reading(self._workspace, outgoing)
        reading.stopping = self._stopping
        reader = threading.Thread(target=_finish, args=[reading], name="tidy run", daemon=True)
        reader.start()
        self._reader = reader

    def run_if_due(self) -> None:
        self._follow_the_clock()
        with self._workspace.reading() as session:
            due, endpoint = next_run(session), current_endpoint(session)
        if endpoint is None or due is None or time.time() < due:
            return
        try:
            self.run(self.prepare())
        except Conflict:
            return  # another run is under way
        except Refusal as refusal:  # nobody is looking, so it goes on record
            with self._workspace.writing() as session:
                runs.begin(session, endpoint.model, runs.RunState.FAILED).problem = str(refusal)

    def _follow_the_clock(self) -> None:
        """If it was set back, the interval starts again, and does not grow by the jump."""
        with self._workspace.reading() as session:
            due, hours = next_run(session), get_preference(session, TIDY_EVERY_HOURS)
        if due is not None and due > time.time() + hours * 3600:
            with self._workspace.writing() as session:
                put_setting(session, TIDY_SET_AT, time.time())
                runs.move_back_to(session, time.time())

    def _watch_the_clock(self) -> None:
        """Not at once: the watcher first catches up with the disk."""
        while not self._stopping.wait(_LOOK_SECONDS):
            try:
                self.run_if_due()
            except Exception:
                log.exception("A scheduled tidy-up could not start")


def _finish(reading: "Reading") -> None:
    try:
        reading.finish()
    except Exception:
        log.exception("A tidy-up failed")
