"""A workspace: its folder, its database, and the lock that every writer takes."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from sqlalchemy.exc import NoResultFound
from sqlmodel import Session

from recollate.agents.agent import Machine
from recollate.curate.guard import Guard
from recollate.curate.known_secrets import KnownSecrets
from recollate.curate.roots import ROOTS, roots_from_environment, roots_in
from recollate.curate.safekeeping.database_file import DatabaseFile
from recollate.curate.safekeeping.first_rows import add_owner
from recollate.curate.safekeeping.first_rows import new_id as new_id
from recollate.curate.workspace_folders import DEFAULT as DEFAULT
from recollate.curate.workspace_folders import (
    NO_HOME,
    chosen_name,
    existing_name,
    workspace_folder,
)
from recollate.curate.workspace_folders import data_folder as data_folder
from recollate.curate.writing import journal
from recollate.errors import Mended, NotFound, Refusal, Unavailable
from recollate.files.disk import cause_of
from recollate.files.faults import NotUndone, Unwritable
from recollate.store import settings
from recollate.store.database import require_own_format
from recollate.store.safekeeping.backups import backup_lock
from recollate.store.safekeeping.roster import NAME as ROSTER
from recollate.store.scopes import first_person_id, has_team
from recollate.store.sight import Sight, give_sight
from recollate.store.wiping.wipe import finish_wipe, is_wipe_pending


class ReadOnly(Refusal):
    code = "read_only"

    def __init__(self, why: str | None = None) -> None:
        super().__init__(why or "This console was started with --read-only, so it changes nothing.")


class Workspace:
    def __init__(
        self,
        home: Path | None = None,
        machine: Machine | None = None,
        *,
        name: str | None = None,
        read_only: bool = False,
    ) -> None:
        """Opens the workspace in the data folder `home`, and makes it if it is new.

        With neither `home` nor `name`, it is the one that the command named, which must exist.
        """
        self.name = name or (DEFAULT if home else existing_name(data_folder(), chosen_name.get()))
        self.folder = _private_folder(workspace_folder(home or data_folder(), self.name))
        self._folder_as_opened = self.folder.stat()
        self.own_machine = machine or Machine.current()
        self.read_only = read_only
        self.file = DatabaseFile(self.folder)
        self.engine = self.file.engine
        self._known_secrets = KnownSecrets()
        self.whole = self  # with nothing hidden: for keeping up with the disk, and for the rules
        self.sight: Sight | None = None
        self._why_read_only: str | None = None
        self._is_team = False
        self._owner: tuple[int, str] | None = None
        try:
            self.file.open()
            try:
                self._make_ready()
            except Mended:
                self._make_ready()
        except BaseException:
            self.close()
            raise

    def seen_with(self, sight: Sight, why_read_only: str | None = None) -> "Workspace":
        """The same workspace, whose sessions hold only what one person or token may see."""
        view = copy.copy(self.whole)
        view.sight = sight
        if why_read_only and not view.read_only:
            view.read_only, view._why_read_only = True, why_read_only
        return view

    @property
    def owner_id(self) -> str:
        """The first person's. Only a database that was lost with its roster gets another."""
        whole, replacements = self.whole, self.file.replacements
        if whole._owner is None or whole._owner[0] != replacements:
            with whole.reading() as session:
                whole._owner = replacements, first_person_id(session) or ""
        return whole._owner[1]

    @property
    def is_team(self) -> bool:
        """Another process can make it one at any time, and it then stays one."""
        whole = self.whole
        if not whole._is_team:
            with whole.reading() as session:
                whole._is_team = has_team(session)
        return whole._is_team

    @property
    def machine(self) -> Machine:
        """It opens a session. With one at hand, call `machine_in`."""
        with self.whole.reading() as session:
            return self.machine_in(session)

    def machine_in(self, session: Session) -> Machine:
        """As far as this workspace may look. A team's has an empty home, not its operator's."""
        if (roots := roots_in(session)) is None:
            return replace(self.own_machine, is_searched=self.name == DEFAULT)
        home = _private_folder(self.folder / NO_HOME)
        return Machine(str(home), {}, False, roots, barred=str(self.folder.parent.parent))

    @property
    def is_removed(self) -> bool:
        """Also once another has taken its name."""
        if self.name == DEFAULT:
            return False
        try:
            return not os.path.samestat(self.folder.stat(), self._folder_as_opened)
        except OSError:
            return True

    def commit_mark(self) -> object:
        """The same for as long as nobody writes to the database."""
        self._require_in_place()
        with self.file.in_use():
            return self.file.commits.mark()

    def close(self) -> None:
        self.file.close()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One consistent view of the database. What it loaded stays readable afterwards."""
        self._require_in_place()
        with (
            self.file.in_use(),
            self._naming_the_hidden(),
            Session(self.engine, expire_on_commit=False) as session,
        ):
            session.info[KnownSecrets] = self._known_secrets
            if self.sight:
                give_sight(session, self.sight)
            yield session

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        self._require_in_place()  # or the lock would make its folder again
        with self.file.held(wait=wait) as is_outermost:
            if is_outermost:
                with self.reading() as session:
                    require_own_format(session)
                    journal.recover(session)
            yield

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self.locked(), self.reading() as session:
            yield session
            session.commit()

    def guard(self, session: Session) -> Guard:
        return Guard(session, self._known_secrets)

    def require_writable(self) -> None:
        if self.read_only:
            raise ReadOnly(self._why_read_only)

    def _require_in_place(self) -> None:
        if self.is_removed:
            raise NotFound(f"The workspace “{self.name}” was removed.")

    def _make_ready(self) -> None:
        with self.reading() as session:
            owner_id, is_wiping = first_person_id(session), is_wipe_pending(session)
            is_ready = owner_id and not journal.is_open(session)
        with suppress(NotUndone):  # it can be read meanwhile
            if not is_ready:
                with self.writing() as session:
                    owner_id = first_person_id(session) or add_owner(session)
            if not (self.folder / ROSTER).exists():
                with suppress(Unwritable), self.locked():
                    self.file.note_roster()
            if is_wiping:
                self._finish_wipe()
        self._owner = self.file.replacements, owner_id or ""
        self._adopt_roots()

    def _finish_wipe(self) -> None:
        """Whoever holds the backup lock is at it already."""
        with self.file.tending(), backup_lock(self.file.path, wait=False) as is_ours:
            if is_ours:
                with self.file.in_use():
                    finish_wipe(self.engine, self.locked)

    def _adopt_roots(self) -> None:
        """Stored, so that a command without the server's variables agrees with the server."""
        if (roots := roots_from_environment(self.name, is_default=self.name == DEFAULT)) is None:
            return
        with self.reading() as session:
            if settings.get_setting(session, ROOTS, "") == roots:
                return
        with self.writing() as session:
            settings.put_setting(session, ROOTS, roots)

    @contextmanager
    def _naming_the_hidden(self) -> Iterator[None]:
        try:
            yield
        except NoResultFound:
            if self.sight is None or self.sight.is_whole:
                raise
            # As when a memory has been moved into, or out of, another person's scope.
            raise NotFound(
                "That involves a scope that you cannot see. An owner can do it."
            ) from None


def _private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for each in (folder.parent, folder):
            if each.stat().st_mode & 0o077:
                each.chmod(0o700)
        if not os.access(folder, os.W_OK):
            raise PermissionError("it is read-only")
    except OSError as error:
        raise Unavailable(
            f"The data folder {folder} cannot be used: {cause_of(error)}. "
            "Set RECOLLATE_HOME to another."
        ) from None
    return folder.resolve()
