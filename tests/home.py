"""A throw-away HOME with Claude Code's folders, and a workspace that looks at it."""

import json
import subprocess
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.agents.claude import slug
from recollate.curate import authors
from recollate.curate.catch_up import catch_up
from recollate.curate.workspace import Workspace
from recollate.store import history, memories, scopes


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
