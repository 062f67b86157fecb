"""As much of a Dockerfile as ours uses, with the image's folders moved under another."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

_FOLDERS = re.compile(r"(?<![\w/.])/(?:src|opt/recollate|data|memory)\b")
_WITHOUT_EFFECT_HERE = ("EXPOSE", "VOLUME")


@dataclass
class Stage:
    copies: list[list[str]] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    user: str = "0:0"
    health_check: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)


def moved(text: str, root: Path) -> str:
    return _FOLDERS.sub(lambda folder: f"{root}{folder[0]}", text)


def stages(dockerfile: Path, root: Path) -> list[Stage]:
    lines = [line for line in dockerfile.read_text().splitlines() if not line.startswith("#")]
    found: list[Stage] = []
    for line in filter(None, moved("\n".join(lines), root).replace("\\\n", " ").splitlines()):
        instruction, _, rest = line.partition(" ")
        if instruction == "FROM":
            found.append(Stage())
        elif instruction == "COPY":
            found[-1].copies.append(rest.split())
        elif instruction == "RUN":
            found[-1].commands += (command.strip() for command in rest.split("&&"))
        elif instruction == "ENV":
            found[-1].variables |= dict(pair.split("=", 1) for pair in shlex.split(rest))
        elif instruction == "USER":
            found[-1].user = rest
        elif instruction == "HEALTHCHECK":
            found[-1].health_check = json.loads(rest.partition(" CMD ")[2])
        elif instruction == "CMD":
            found[-1].command = json.loads(rest)
        elif instruction not in _WITHOUT_EFFECT_HERE:
            raise SystemExit(f"dockerfile.py does not know {instruction}")
    return found


def copy_context(project: Path, target: Path) -> None:
    """Our .dockerignore leaves out everything, lets names back in, and drops some anywhere."""
    lines = (project / ".dockerignore").read_text().splitlines()
    first, *rules = (line for line in lines if line and not line.startswith("#"))
    if first != "*" or not all(rule.startswith(("!", "**/")) for rule in rules):
        raise SystemExit("dockerfile.py does not understand .dockerignore")
    dropped = shutil.ignore_patterns(*(rule[3:] for rule in rules if rule.startswith("**/")))
    target.mkdir(parents=True)
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (project / name).is_dir():
            shutil.copytree(project / name, target / name, ignore=dropped)
        else:
            shutil.copy(project / name, target / name)
