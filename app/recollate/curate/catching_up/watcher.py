"""Keeping up with the disk while the console runs: by events, and by polling where none arrive."""

import logging
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from sqlmodel import col, select

from recollate.agents.registry import DIALECTS
from recollate.curate.authors import OUTSIDE, RECOLLATE
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.catching_up.discovery import Discovery, discover, is_no_news
from recollate.curate.catching_up.survey import (
    MOST_UNSIGNED,
    Progress,
    Survey,
    lacks_only_signatures,
    survey_edits,
)
from recollate.curate.catching_up.taking_in import take_in
from recollate.curate.workspace import Workspace
from recollate.curate.writing import journal
from recollate.errors import Mended, Refusal
from recollate.files.events import NoEvents, changes_in, watchable
from recollate.files.paths import RealPaths
from recollate.store.checkpoints import newest_change_id
from recollate.store.scopes import tracked_sources
from recollate.store.settings import generation
from recollate.store.tables import Change

log = logging.getLogger(__name__)

# The least pause between two looks at everything, and the pause for each second that one took.
_SAFETY_NET = (3.0, 500)
_POLLING = (0.3, 10)
_POLLING_TICK_SECONDS = 0.2
_RETRY_SECONDS = 2
_ASK_AGAIN_SECONDS = 60  # for events, after a refusal
_DEAF = "file events do not arrive here, as on a network drive"
_FEW_EDITS = 3  # more may be the start of a checkout
_ENDINGS = tuple({ending for dialect in DIALECTS.values() for ending in dialect.endings})


class _Stopped(Exception):
    pass


class Watcher:
    """Folders are watched one by one: a recursive watch would take in every transcript."""

    def __init__(
        self,
        workspace: Workspace,
        on_progress: Progress | None = None,
        when_idle: Callable[[], object] | None = None,
    ) -> None:
        self.progress: tuple[int, int] | None = (0, 0)  # files done and their total, while busy
        self.problem: str | None = None
        self._workspace = workspace
        self._on_progress = on_progress
        self._when_idle = when_idle
        self._stop = threading.Event()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._folders: dict[str, set[int]] = {}  # to the sources that each matters to
        self._folders_of: dict[int, set[str]] = {}  # the same, by source
        self._link_targets: set[str] = set()
        self._awaited: set[str] = set()  # paths whose change can bring a new source
        self._landmarks: set[str] = set()
        self._discovery = Discovery([], [], [], [])
        self._lookouts: set[str] = set()  # the folders in which those would show
        self._is_rearranged = False  # the folders to watch may be others now
        self._next_look = 0.0
        self._refusal: str | None = None  # why the system gives no events
        self._was_missed = False  # the last change came with no event
        self._is_deaf = False
        self._generation = -1
        self._replacements = 0  # of the database, at the last look at everything
        self._commit_mark: object = None

    @property
    def why_polling(self) -> str | None:
        return self._refusal or (_DEAF if self._is_deaf else None)

    @property
    def is_polling(self) -> bool:
        return self.why_polling is not None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def wake(self) -> None:
        """Look at everything now, as after a folder was added."""
        self._woken.set()

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._look_at_everything()
                self.problem = None
                self._watch()
            except _Stopped:
                return
            except Mended:
                continue
            except Exception as error:
                if not isinstance(error, Refusal):
                    log.exception("Catching up with the disk failed")
                self.problem = f"Recollate cannot keep up with the disk: {error}"
                self.progress = None
                self._stop.wait(_RETRY_SECONDS)

    def _watch(self) -> None:
        """Returns when the watches must be set up anew."""
        watched, self._is_rearranged = self._wanted(), False
        with closing(self._events(watched)) as events:
            for count, paths in enumerate(events):
                is_missed = False
                # What happened before the watch was set up brought no event.
                if count == 0 or self._woken.is_set():
                    self._woken.clear()
                    self._look_at_everything()
                elif self._handle(paths):
                    self._was_missed = False
                elif time.monotonic() > self._next_look:
                    is_missed = self._look_at_everything() and not self.is_polling
                self._rest()
                # A folder that was deleted and made again has lost its watch.
                if not paths.isdisjoint(watched):
                    return
                if self._is_rearranged and self._wanted() != watched:
                    return
                self._is_rearranged = False
                if is_missed:
                    # Once, it may have outrun its event, or a disk may have been mounted again.
                    self._is_deaf, self._was_missed = self._was_missed, True
                    return

    def _events(self, folders: Iterable[str]) -> Generator[set[str], None, None]:
        try:
            with closing(changes_in(folders, self._stop)) as events:
                for paths in events:
                    self._refusal = None
                    yield paths
        except NoEvents as cause:
            if self._refusal is None:
                log.warning(
                    "File events are not available, so folders are polled: `recollate doctor`"
                )
            self._refusal, until = str(cause), time.monotonic() + _ASK_AGAIN_SECONDS
            while not self._stop.wait(_POLLING_TICK_SECONDS) and time.monotonic() < until:
                yield set()

    def _handle(self, paths: set[str]) -> bool:
        """Whether any path was a source's. The database and an agent's other files make noise."""
        source_ids, theirs = set[int](), set[str]()
        for path in paths:
            if self._was_temporary(path):
                continue
            if (
                path.lower().endswith(_ENDINGS)
                or path in self._link_targets
                or not os.path.isfile(path)
            ):
                for folder in (path, os.path.dirname(path)):
                    if folder in self._folders:
                        source_ids |= self._folders[folder]
                        theirs.add(path)
        is_announced = bool(source_ids)
        signs = {p for p in paths if p in self._awaited or os.path.dirname(p) in self._landmarks}
        if signs and not is_no_news(self._workspace, self._discovery, signs):
            self._note_places(discover(self._workspace))
            source_ids |= self._unwatched_sources()
        elif 0 < len(theirs) <= MOST_UNSIGNED and self._take_in_edits(theirs):
            return True
        if source_ids:
            survey = catch_up_sources(self._workspace, source_ids, self._report)
            self._note_folders(source_ids, survey)
        return is_announced

    def _was_temporary(self, path: str) -> bool:
        """We and many editors save by way of such a file, which is no reason to list a folder."""
        is_ours = path.lower().endswith(_ENDINGS) or path in self._link_targets
        is_named_so = ".tmp" in os.path.basename(path) and not (is_ours or path in self._folders)
        return is_named_so and not os.path.isdir(path)

    def _take_in_edits(self, paths: set[str]) -> bool:
        """Whether that was all, so that the rest of their folders need no look."""
        # The lock waits out a save of ours, whose files are written before they are recorded.
        with self._workspace.locked(), self._workspace.whole.reading() as session:
            survey = survey_edits(session, paths)
            if survey and lacks_only_signatures(session, survey):
                return True
        if survey is None or len(paths) > _FEW_EDITS:
            return False
        take_in(self._workspace.whole, survey)
        return True

    def _note_folders(self, source_ids: set[int], survey: Survey) -> None:
        before = {f for source_id in source_ids for f in self._folders_of.pop(source_id, ())}
        self._is_rearranged |= before != survey.folders.keys()
        for folder in before:
            self._folders[folder] -= source_ids
            if not self._folders[folder]:
                del self._folders[folder]
        for folder, ids in survey.folders.items():
            self._folders.setdefault(folder, set()).update(ids)
            for source_id in ids:
                self._folders_of.setdefault(source_id, set()).add(folder)
        self._link_targets |= survey.link_targets

    def _look_at_everything(self) -> bool:
        """Whether that found a change."""
        started, before = time.monotonic(), self._read_generation()
        self._replacements = self._workspace.file.replacements
        with self._workspace.reading() as session:
            newest = newest_change_id(session)
        self._note_places(discover(self._workspace))
        survey = catch_up_sources(self._workspace, None, self._report)
        self._link_targets, self.progress = set(), None
        self._note_folders(set(self._folders_of), survey)
        least, factor = _POLLING if self.is_polling else _SAFETY_NET
        # Our own saves leave a survey unclean too, and must not bring the next look nearer.
        with self._workspace.reading() as session:
            is_outside = col(Change.author).startswith(OUTSIDE) | (Change.author == RECOLLATE.name)
            news = select(Change.id).where(Change.id > newest, is_outside).limit(1)
            has_news = not survey.is_clean and session.exec(news).first() is not None
        took = 0 if has_news else time.monotonic() - started
        self._next_look = time.monotonic() + max(least, took * factor)
        return not survey.is_clean and self._read_generation() != before

    def _note_places(self, discovery: Discovery) -> None:
        with self._workspace.reading() as session:
            roots = [source.path for source in tracked_sources(session)]
        real, self._is_rearranged, self._discovery = RealPaths(), True, discovery
        self._landmarks = set(map(real.of, discovery.landmarks))
        wanted = set(map(real.of, (*roots, *(place.path for place in discovery.places))))
        self._awaited, self._lookouts = set(), set(filter(os.path.isdir, self._landmarks))
        for path in wanted | self._landmarks:
            absent = list(_up_to_a_folder(path))
            self._awaited.update(absent)
            if not os.path.isdir(path):
                self._lookouts.add(os.path.dirname(absent[-1]))

    def _unwatched_sources(self) -> set[int]:
        with self._workspace.reading() as session:
            return {source.id for source in tracked_sources(session)} - self._folders_of.keys()

    def _wanted(self) -> dict[str, tuple[int, int]]:
        return watchable(self._folders.keys() | self._lookouts)

    def _rest(self) -> None:
        if (mark := self._workspace.commit_mark()) == self._commit_mark:
            return
        self._commit_mark = mark
        if self._workspace.file.replacements != self._replacements:
            self.wake()
        self._outwait_a_plan()
        if self._when_idle and (now := self._read_generation()) != self._generation:
            self._generation = now
            self._when_idle()

    def _outwait_a_plan(self) -> None:
        """Taking the lock undoes that of a killed process, which may have brought no event."""
        with self._workspace.reading() as session:
            is_under_way = journal.is_open(session)
        if is_under_way:
            with self._workspace.locked():
                pass

    def _read_generation(self) -> int:
        with self._workspace.reading() as session:
            return generation(session)

    def _report(self, done: int, total: int) -> None:
        if self._stop.is_set():
            raise _Stopped
        self.progress = (done, total) if done < total else None
        if self._on_progress:
            self._on_progress(done, total)


def _up_to_a_folder(path: str) -> Iterator[str]:
    """`path`, and those of its parents that do not exist."""
    yield path
    while (parent := os.path.dirname(path)) != path and not os.path.isdir(parent):
        yield (path := parent)
