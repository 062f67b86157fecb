"""Connecting an agent, disconnecting it, and telling how things stand."""

import contextlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from sqlmodel import Session

from recollate.connect.launch import Launch
from recollate.connect.login import Login, keep_login, login_of
from recollate.connect.plan import FileChange, Plan, Receipt, UnusableConfig
from recollate.connect.registry import CONNECTORS, connector_for
from recollate.curate.workspace import Workspace
from recollate.curate.writing import journal
from recollate.errors import Unavailable
from recollate.files.atomic import FileMovedOn
from recollate.files.disk import cause_of
from recollate.store import settings
from recollate.store.wiping.wipe import empty_log

_ATTEMPTS = 5


class State(StrEnum):
    CONNECTED = "connected"
    NOT_CONNECTED = "not_connected"
    OUTDATED = "outdated"  # some entries are missing, or name another install
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Connection:
    kind: str
    title: str
    state: State
    problem: str | None  # why it is unreadable
    is_installed: bool
    changes: list[FileChange]  # what `connect` would do
    delivery: str
    approvals: str
    server: str | None  # the team's server that it is connected to


def connections(workspace: Workspace) -> list[Connection]:
    return [connection(workspace, connector.kind) for connector in CONNECTORS]


def connection(workspace: Workspace, kind: str) -> Connection:
    connector, machine = connector_for(kind), workspace.own_machine
    state, problem, changes = State.CONNECTED, None, []
    login = login_in(workspace, kind)
    try:
        if changes := preview(workspace, kind, login):
            state = State.OUTDATED if preview(workspace, kind, undo=True) else State.NOT_CONNECTED
    except UnusableConfig as refusal:
        state, problem = State.UNREADABLE, str(refusal)
    with workspace.reading() as session:
        made = Receipt.load(session, kind).made
    folder = os.path.realpath(connector.folder(machine))
    is_on_path = shutil.which(kind, path=machine.variables.get("PATH", "")) is not None
    is_installed = is_on_path or (os.path.isdir(folder) and folder not in made)
    return Connection(
        kind=kind,
        title=connector.title,
        state=state,
        problem=problem,
        is_installed=is_installed,
        changes=changes,
        delivery=connector.delivery,
        approvals=connector.approvals,
        server=login.url if login else None,
    )


def login_in(workspace: Workspace, kind: str) -> Login | None:
    return login_of(workspace.folder.parents[1], connector_for(kind).kind)


def preview(
    workspace: Workspace, kind: str, login: Login | None = None, *, undo: bool = False
) -> list[FileChange]:
    with workspace.reading() as session:
        return _plan(workspace, session, kind, login, undo).changes


def connect(workspace: Workspace, kind: str, login: Login | None = None) -> list[FileChange]:
    """With a login, to that server in place of this machine's memory."""
    return _switch(workspace, kind, login, undo=False)


def disconnect(workspace: Workspace, kind: str) -> list[FileChange]:
    return _switch(workspace, kind, None, undo=True)


def _switch(workspace: Workspace, kind: str, login: Login | None, undo: bool) -> list[FileChange]:
    workspace.require_writable()
    data, before = workspace.folder.parents[1], login_in(workspace, kind)
    keep_login(data, kind, login)
    try:
        return carry_out(workspace, kind, lambda s: _plan(workspace, s, kind, login, undo)).changes
    except BaseException:
        keep_login(data, kind, before)
        raise


def _plan(
    workspace: Workspace, session: Session, kind: str, login: Login | None, undo: bool
) -> Plan:
    plan = Plan(Receipt.load(session, kind), undo)
    launch = Launch.of(workspace, kind, login.url if login else None)
    for config in connector_for(kind).configs(workspace.own_machine, launch):
        if undo:
            plan.disconnect(config)
        else:
            plan.connect(config)
    return plan


def carry_out(workspace: Workspace, receipt: str, build: Callable[[Session], Plan]) -> Plan:
    """A running agent rewrites its config at any time: then the plan is made anew."""
    workspace.require_writable()
    for _ in range(_ATTEMPTS - 1):
        with contextlib.suppress(FileMovedOn):
            return _attempt(workspace, receipt, build)
    return _attempt(workspace, receipt, build)


def _attempt(workspace: Workspace, receipt: str, build: Callable[[Session], Plan]) -> Plan:
    with workspace.writing() as session:
        plan = build(session)
        try:
            journal.carry_out(session, plan.writes)
        except BaseException as error:
            journal.roll_back(session)
            if isinstance(error, OSError):
                paths = " and ".join(change.path for change in plan.changes)
                raise Unavailable(f"{paths} cannot be written: {cause_of(error)}.") from None
            raise
        if plan.writes:
            (Receipt() if plan.is_undo else plan.receipt).store(session, receipt)
            settings.announce(session)
    if plan.writes:
        with workspace.file.in_use():  # the journal has held the configs, tokens and all
            empty_log(workspace.engine, workspace.locked)
    for path in sorted(plan.receipt.made if plan.is_undo else (), key=len, reverse=True):
        with contextlib.suppress(OSError):  # it stays if anything has been put in it
            os.rmdir(path)
    return plan
