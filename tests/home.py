"""A throw-away HOME with Claude Code's folders, and a workspace that looks at it."""

import json
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.agents.slugs import slug
from recollate.curate import authors
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.edit import edit
from recollate.curate.workspace import DEFAULT, Workspace
from recollate.files.document import Fields
from recollate.store import history, memories, scopes, search
from recollate.store.database import migrate, open_database
from recollate.suggest.decide import Choice, approve
from recollate.suggest.failures import rule_failures
from recollate.suggest.findings import refresh
from recollate.suggest.listing import SuggestionFilter, list_suggestions

# In pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "x7Kq9mVb2LpR4tWz8NcY" + "5dHs3JfG6aEu1oXi"


def note(name, description="A note", body="Some text.\n", type="project"):
    """A memory file as Claude Code writes it."""
    head = f"name: {name}\ndescription: {description}\nmetadata:\n  type: {type}"
    return f"---\n{head}\n---\n\n{body}"


def write(path, content):
    """Exactly these bytes, whatever the platform's line end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path):
    return path.read_bytes().decode()


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


@cache
def _empty_database():
    """Migrating takes longer than most tests do."""
    with tempfile.TemporaryDirectory() as folder:
        engine = open_database(path := Path(folder, "empty.db"))
        migrate(engine)
        engine.dispose()
        return path.read_bytes()


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


class Home:
    def __init__(self, folder: Path):
        self.path = folder.resolve() / "home"
        self.data = folder.resolve() / "data"
        self.path.mkdir(exist_ok=True)
        self._workspace = None

    @property
    def environment(self):
        """What a child process needs on top of its own environment."""
        home = str(self.path)
        return {"HOME": home, "USERPROFILE": home, "RECOLLATE_HOME": str(self.data)}

    def project(self, name="shop"):
        """A folder that Claude Code has worked in."""
        folder = self.path / "code" / name
        folder.mkdir(parents=True, exist_ok=True)
        registry = self.path / ".claude.json"
        known = json.loads(read(registry))["projects"] if registry.exists() else {}
        write(registry, json.dumps({"projects": {**known, str(folder): {}}}))
        return folder

    def auto_memory(self, project="shop"):
        return self.path / ".claude" / "projects" / slug(str(self.project(project))) / "memory"

    def remember(self, *names, project="shop"):
        """Write a memory and a pointer for each name. Returns their folder."""
        folder = self.auto_memory(project)
        for name in names:
            write(folder / f"{name}.md", note(name, f"About {name}", f"The text of {name}.\n"))
            with (folder / "MEMORY.md").open("ab") as index:
                index.write(f"- [{name}]({name}.md) — About {name}\n".encode())
        return folder

    def files(self):
        """Every file under HOME, with its bytes."""
        return {
            str(path.relative_to(self.path)): path.read_bytes()
            for path in self.path.rglob("*")
            if path.is_file() and ".git" not in path.parts
        }

    @property
    def workspace(self):
        if self._workspace is None:
            if not self.data.exists():
                write(self.data / "workspaces" / DEFAULT / "recollate.db", _empty_database())
            self._workspace = Workspace(self.data, Machine(str(self.path)))
        return self._workspace

    @property
    def author(self):
        return authors.at_console(self.workspace.owner_id)

    def catch_up(self):
        catch_up(self.workspace)

    def do(self, action, *arguments, **options):
        """Run an action from `curate` as the owner."""
        return action(self.workspace, self.author, *arguments, **options)

    def indexed(self, *names, project="shop"):
        """`remember`, and catch up."""
        folder = self.remember(*names, project=project)
        self.catch_up()
        return folder

    def edit(self, reference, hook=None, **fields):
        memory = self.memory(reference)
        return self.do(edit, memory.id, memory.revision, Fields(**fields), hook)

    def search(self, words, **options):
        """Names, best first."""
        with self.workspace.reading() as session:
            hits = search.search_memories(session, words, memories.MemoryFilter(), **options)
            return [memory.name for memory in hits.memories]

    def sources(self):
        with self.workspace.reading() as session:
            return {Path(source.path): source for source in scopes.tracked_sources(session)}

    def suggestions(self, **wanted):
        refresh(self.workspace)
        with self.workspace.reading() as session:
            assert rule_failures(session) == []
            return list_suggestions(session, SuggestionFilter(**wanted))

    def approve(self, *suggestions, **choice):
        return self.do(approve, [Choice(each.id, **choice) for each in suggestions])

    def operations(self, reference=None):
        """Of all changes, or of one file's. Oldest first."""
        wanted = history.ChangeFilter(memory_key=reference and self.memory(reference).key)
        with self.workspace.reading() as session:
            return [change.operation for change in history.list_changes(session, wanted)][::-1]

    def memory(self, reference):
        with self.workspace.reading() as session:
            return memories.find_memory(session, str(reference))

    def ids(self, *references):
        return [self.memory(reference).id for reference in references]

    def names(self, **wanted):
        with self.workspace.reading() as session:
            listed = memories.list_memories(session, memories.MemoryFilter(**wanted))
            return sorted(memory.name for memory in listed)

    def scope(self, reference="shop"):
        with self.workspace.reading() as session:
            return scopes.find_scope(session, str(reference))

    def changes(self):
        """Newest first."""
        with self.workspace.reading() as session:
            return history.list_changes(session, history.ChangeFilter())

    def close(self):
        if self._workspace is not None:
            self._workspace.close()
            self._workspace = None
