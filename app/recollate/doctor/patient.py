"""A workspace, only looked at. `Workspace` would make, migrate and repair it on opening."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqlalchemy import Engine, NullPool
from sqlmodel import Session, create_engine

from recollate.agents.agent import Machine
from recollate.curate.catching_up.listing import Lister
from recollate.curate.workspace_folders import DATABASE, DEFAULT
from recollate.files.walk import Listing
from recollate.store.database import FORMAT, connect_to_look, stored_format
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Source
from recollate.team.first_owner import operators_command
from recollate.web.running import ADDRESS_FILE


class NoRecords(Exception):
    """The database is not there, or has another format."""


@dataclass(frozen=True)
class Patient:
    folder: Path
    machine: Machine

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def console_file(self) -> Path:
        return self.folder.with_name(DEFAULT) / ADDRESS_FILE

    def command(self, words: str) -> str:
        return f"`{operators_command(words, self.folder.name)}`"

    def connect(self) -> sqlite3.Connection:
        connection = connect_to_look(self.database)
        connection.execute("PRAGMA query_only=ON")
        return connection

    @cached_property
    def format(self) -> str | None:
        if not os.path.exists(self.database):
            return None
        return stored_format(self._engine)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if self.format != FORMAT:
            raise NoRecords
        with Session(self._engine) as session:
            yield session

    @cached_property
    def sources(self) -> list[tuple[Source, Listing]]:
        with self.reading() as session:
            sources = tracked_sources(session)
            lister = Lister(session, self.machine.home)
            return [(source, lister.files_of(source, {})) for source in sources]

    @cached_property
    def _engine(self) -> Engine:
        return create_engine("sqlite://", creator=self.connect, poolclass=NullPool)
