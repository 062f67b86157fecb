"""Further workspaces beside the default one."""

import copy
import socket
from contextlib import contextmanager

from recollate.agents.agent import Machine
from recollate.curate.new import create
from recollate.curate.workspace import Workspace
from recollate.files.document import Fields
from tests.home import _empty_database, write


@contextmanager
def space(home, name):
    """A `Home` whose workspace is a new one of this name."""
    folder = home.data / "workspaces" / name
    write(folder / "new.db", _empty_database()).rename(folder / "recollate.db")
    other = copy.copy(home)
    other._workspace = Workspace(home.data, Machine(str(home.path)), name=name)
    try:
        yield other
    finally:
        other.close()


def save(home, name, body="Some text.\n"):
    """A memory in the user-wide shared store."""
    home.catch_up()
    return home.do(create, home.scope("user").id, Fields(name, f"About {name}", None, body)).memory


def free_port():
    """For a server whose public address must be known before it starts."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
