"""The real repositories: their split, their labels, and a workspace on a copy of each."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from recollate.curate.workspace import Workspace
from recollate.suggest.check import scratch_workspace

# Chosen by size alone, before any was read. Every other repository is held out.
# docs/benchmarks.md says which rules have been changed since, with the held-out files in view.
_TUNING = {"InfernalRabbit+compose-envkit", "vidarc+recommendarr", "bhendo+skriv", "31103+tanshu3"}
_IN_PROJECT = {
    "agent-memory": ".claude/agent-memory",
    "memory": ".claude/memory",
    "project_notes": "docs/project_notes",
    "memory-bank": "memory-bank",
}


@dataclass(frozen=True)
class Label:
    label: str
    files: list[str]  # under real/
    sure: bool
    why: str

    @property
    def is_sure_fault(self) -> bool:
        return self.sure and self.label != "both-true"


@dataclass(frozen=True)
class Copy:
    workspace: Workspace
    names: dict[str, str]  # from a file's path in the copy to its name in the labels


def parts(data: Path, only: str | None = None) -> dict[str, list[Path]]:
    """The repositories of "tuning" and of "held-out"."""
    if not (data / "real").is_dir():
        raise SystemExit(f"{data} holds no folder real/.")
    split: dict[str, list[Path]] = {"tuning": [], "held-out": []}
    for folder in sorted(filter(Path.is_dir, (data / "real").iterdir())):
        split["tuning" if folder.name in _TUNING else "held-out"].append(folder)
    return {name: folders for name, folders in split.items() if folders and only in (None, name)}


def labels_of(repository: Path) -> list[Label]:
    lines = (repository.parents[1] / "real-labels.jsonl").read_text("utf-8").splitlines()
    labels = (Label(**json.loads(line)) for line in lines if line.strip())
    return [each for each in labels if each.files[0].startswith(f"{repository.name}/")]


@contextmanager
def copy_of(repository: Path) -> Iterator[Copy]:
    """As `check PATH` sees a project with this memory, and with neither code nor git."""
    with tempfile.TemporaryDirectory(prefix="recollate-accuracy-") as scratch:
        project, names = Path(scratch).resolve() / "project", {}
        for file in sorted(repository.glob("*/**/*.md")):
            kind, *rest = file.relative_to(repository).parts
            target = project.joinpath(_IN_PROJECT[kind], *rest)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
            names[str(target)] = file.relative_to(repository.parent).as_posix()
        with scratch_workspace(str(project)) as workspace:
            yield Copy(workspace, names)
