"""Keeping up with the disk while the console runs: by events, and by polling where none arrive."""

import logging
import os
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

import watchfiles

from recollate.agents.registry import DIALECTS
from recollate.curate.catch_up import Progress, catch_up_sources
from recollate.curate.discovery import Discovery, discover
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.store.scopes import tracked_sources
from recollate.store.settings import generation

log = logging.getLogger(__name__)

_TICK_MILLISECONDS = 200
_QUIET_MILLISECONDS = 80  # so that a write in a few pieces is one change
_LONGEST_BURST_MILLISECONDS = 600
# The least pause between two looks at everything, and the pause for each second that one took.
_SAFETY_NET = (3.0, 200)
_POLLING = (0.3, 10)
_RETRY_SECONDS = 2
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
        self.is_polling = False
        self.problem: str | None = None
        self._workspace = workspace
        self._on_progress = on_progress
        self._when_idle = when_idle
        self._stop = threading.Event()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._folders: dict[str, set[int]] = {}  # to the sources that each matters to
        self._link_targets: set[str] = set()
        self._awaited: set[str] = set()  # paths whose change can bring a new source
        self._landmarks: set[str] = set()
        self._lookouts: set[str] = set()  # the folders in which those would show
        self._next_look = 0.0
        self._unannounced = False
        self._generation = -1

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
            except Exception as error:
                if not isinstance(error, Refusal):
                    log.exception("Catching up with the disk failed")
                self.problem = f"Recollate cannot keep up with the disk: {error}"
                self.progress = None
                self._stop.wait(_RETRY_SECONDS)

    def _watch(self) -> None:
        """Returns when other folders need watching."""
        watched = self._wanted()
        with closing(self._events(watched)) as events:
            for count, paths in enumerate(events):
                # What happened before the watch was set up brought no event.
                if count == 0 or self._woken.is_set():
                    self._woken.clear()
                    self._look_at_everything()
                elif self._handle(paths):
                    self._unannounced = False
                elif time.monotonic() > self._next_look:
                    # Twice in a row: one change may just have been quicker than its event.
                    found = self._look_at_everything()
                    self.is_polling |= found and self._unannounced
                    self._unannounced |= found
                self._rest()
                # A folder that was deleted and made again has lost its watch.
                if self._wanted() != watched or not paths.isdisjoint(watched):
                    return

    def _events(self, folders: set[str]) -> Generator[set[str], None, None]:
        """A set of changed paths, maybe empty, at every tick."""
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,  # the default would ignore a source under, say, .venv
                recursive=False,
                force_polling=False,  # its own polling misses writes within one second
                stop_event=self._stop,
                step=_QUIET_MILLISECONDS,
                debounce=_LONGEST_BURST_MILLISECONDS,
                rust_timeout=_TICK_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                yield {path for _, path in changes}
        except FileNotFoundError:
            return  # a folder left before it could be watched
        except (OSError, RuntimeError):
            log.warning("File events are not available, so folders are polled: `recollate doctor`")
            self.is_polling = True
            while not self._stop.wait(_TICK_MILLISECONDS / 1000):
                yield set()

    def _handle(self, paths: set[str]) -> bool:
        """Whether any path was a source's. The database and an agent's other files make noise."""
        source_ids: set[int] = set()
        for path in paths:
            if (
                path.lower().endswith(_ENDINGS)
                or path in self._link_targets
                or not os.path.isfile(path)
            ):
                for folder in (path, os.path.dirname(path)):
                    source_ids |= self._folders.get(folder, set())
        is_announced = bool(source_ids)
        if any(p in self._awaited or os.path.dirname(p) in self._landmarks for p in paths):
            self._note_places(discover(self._workspace))
            source_ids |= self._unwatched_sources()
        if source_ids:
            survey = catch_up_sources(self._workspace, source_ids, self._report)
            kept = {f: ids - source_ids for f, ids in self._folders.items() if ids - source_ids}
            for folder, ids in survey.folders.items():
                kept[folder] = kept.get(folder, set()) | ids
            self._folders = kept
            self._link_targets |= survey.link_targets
        return is_announced

    def _look_at_everything(self) -> bool:
        """Whether that found a change."""
        started, before = time.monotonic(), self._read_generation()
        self._note_places(discover(self._workspace))
        survey = catch_up_sources(self._workspace, None, self._report)
        self._folders, self.progress = dict(survey.folders), None
        self._link_targets = survey.link_targets
        least, factor = _POLLING if self.is_polling else _SAFETY_NET
        took = time.monotonic() - started if survey.is_clean else 0
        self._next_look = time.monotonic() + max(least, took * factor)
        return not survey.is_clean and self._read_generation() != before

    def _note_places(self, discovery: Discovery) -> None:
        with self._workspace.reading() as session:
            roots = [source.path for source in tracked_sources(session)]
        self._landmarks = {os.path.realpath(mark) for mark in discovery.landmarks}
        wanted = {os.path.realpath(path) for path in (*roots, *(p.path for p in discovery.places))}
        self._awaited, self._lookouts = set(), set(filter(os.path.isdir, self._landmarks))
        for path in wanted | self._landmarks:
            absent = list(_up_to_a_folder(path))
            self._awaited.update(absent)
            if not os.path.isdir(path):
                self._lookouts.add(os.path.dirname(absent[-1]))

    def _unwatched_sources(self) -> set[int]:
        watched = {source_id for ids in self._folders.values() for source_id in ids}
        with self._workspace.reading() as session:
            return {source.id for source in tracked_sources(session)} - watched

    def _wanted(self) -> set[str]:
        return self._folders.keys() | self._lookouts

    def _rest(self) -> None:
        if self._when_idle and (now := self._read_generation()) != self._generation:
            self._generation = now
            self._when_idle()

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
