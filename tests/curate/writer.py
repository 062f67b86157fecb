"""A second Recollate process, for tests: `writer.py kill` or `writer.py add LABEL COUNT`."""

import os
import signal
import sys

from sqlmodel import Session

from recollate.curate import authors
from recollate.curate.edit import edit
from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.purge import purge
from recollate.curate.reading import open_document
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict
from recollate.files import kernel
from recollate.files.document import Fields
from recollate.store import wipe
from recollate.store.memories import find_memory
from recollate.store.scopes import find_scope

STEPS = [
    *((os, name) for name in ("mkdir", "chmod", "fsync", "link", "rename", "replace", "unlink")),
    (kernel, "exchange"),
    (Session, "commit"),
    (wipe, "run_outside_transaction"),
]


def die_after(count):
    """SIGKILL, once that many steps of writing are done."""

    def counted(function):
        def step(*arguments, **options):
            nonlocal count
            result = function(*arguments, **options)
            count -= 1
            if count == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return step

    for owner, name in STEPS:
        setattr(owner, name, counted(getattr(owner, name)))


def act(action, steps):
    workspace = Workspace()
    who = workspace, authors.at_command_line(workspace.owner_id)
    with workspace.reading() as session:
        a, b, c = (find_memory(session, name) for name in "abc")
        blog = find_scope(session, "blog")
    die_after(steps)
    {
        "save": lambda: edit(*who, a.id, a.revision, Fields(description="New", text="New\n")),
        "rename": lambda: edit(*who, a.id, a.revision, Fields(name="z")),
        "forget": lambda: forget(*who, [a.id]),
        "new": lambda: create(*who, blog.id, Fields("z", text="New")),
        "bulk": lambda: forget(*who, [a.id, b.id]),
        "purge": lambda: purge(*who, c.id, "c"),
    }[action]()


def serve_kills():
    """Forks a victim for each line of input, since imports take longer than all else."""
    for line in sys.stdin:
        action, steps = line.split()
        if (child := os.fork()) == 0:
            act(action, int(steps))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def add_lines(label, count):
    workspace = Workspace()
    who = workspace, authors.at_command_line(workspace.owner_id)
    for number in range(count):
        while True:
            with workspace.reading() as session:
                a = find_memory(session, "a")
                body = open_document(session, workspace.guard(session), a).body
            try:
                edit(*who, a.id, a.revision, Fields(text=f"{body}{label} {number}\n"))
                break
            except Conflict:
                continue


if __name__ == "__main__":
    if sys.argv[1] == "kill":
        serve_kills()
    else:
        add_lines(sys.argv[2], int(sys.argv[3]))
