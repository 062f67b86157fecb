"""The demo's made-up HOME, and what an agent does to the files in it."""

import json
from pathlib import Path

from recollate.agents.claude import DIALECT
from recollate.agents.dialect import INDEX_NAME
from recollate.agents.slugs import slug
from recollate.demo.story import Event, Note
from recollate.files.pointers import pointer_line


class DemoHome:
    def __init__(self, path: Path) -> None:
        self.path = path
        projects = shop, billing, mobile = [
            _repository(path / "code" / name) for name in ("shop", "billing-api", "mobile-app")
        ]
        known: dict[str, object] = {str(project): {} for project in projects}
        _write(path / ".claude.json", json.dumps({"projects": known}))
        store = path / ".claude" / "projects"
        self._folders = {
            "shop": store / slug(str(shop)) / "memory",
            "billing": store / slug(str(billing)) / "memory",
            "mobile": store / slug(str(mobile)) / "memory",
            "reviewer": shop / ".claude" / "agent-memory" / "code-reviewer",
            "notes": billing / "docs" / "project_notes",
        }

    def write(self, note: Note) -> list[Path]:
        """Returns the files that it wrote."""
        file = self._file(note)
        if note.fields.description is None:  # project notes have no frontmatter and no index
            _write(file, note.fields.text or "")
            return [file]
        _write(file, DIALECT.compose(note.fields).decode())
        index = file.with_name(INDEX_NAME)
        earlier = _read(index) if index.exists() else "# Memory\n\n"
        line = pointer_line(str(file.parent), str(file), note.name, note.fields.description)
        _write(index, f"{earlier}{line}\n")
        return [file, index]

    def rewrite(self, event: Event) -> None:
        file = self._file(event.note)
        _write(file, event.applied_to(_read(file)))

    def delete(self, note: Note) -> None:
        """Its pointer stays behind."""
        self._file(note).unlink()

    def drop_pointer(self, note: Note) -> None:
        index = self._file(note).with_name(INDEX_NAME)
        lines = _read(index).splitlines(keepends=True)
        _write(index, "".join(line for line in lines if f"({note.name}.md)" not in line))

    def _file(self, note: Note) -> Path:
        return self._folders[note.folder] / f"{note.name}.md"


def _repository(folder: Path) -> Path:
    """Without a .git of its own, it would count as part of any repository around the demo."""
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(parents=True)
    _write(folder / ".git" / "HEAD", "ref: refs/heads/main\n")
    return folder


def _read(path: Path) -> str:
    return path.read_bytes().decode()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
