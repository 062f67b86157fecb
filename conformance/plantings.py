"""For each agent, a wrong claim in several copies, and memories to pin and to forget."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from fixture import Fixture

WRONG, RIGHT = "Releases leave on Tuesday", "Releases leave on Thursday"
GENERATED = "as Codex has summed it up"
DOOMED, ORDER = "olive-doomed", "lemon-order"
PAIR = ("cherry-stays", "walnut-stays")  # the one that loads later is pinned

_SPELLINGS = (f"- {WRONG}.\n", "> releases **leave**\r\n> on `Tuesday`\r\n")
# Two instruction files that get a copy each, and one that is forgotten.
_INSTRUCTIONS = {
    "claude": (".claude/CLAUDE.md", "shop/CLAUDE.md", "shop/CLAUDE.local.md"),
    "codex": (".codex/AGENTS.md", "shop/AGENTS.md", "shop/AGENTS.override.md"),
    "gemini": (".gemini/GEMINI.md", "shop/GEMINI.md", "shop/extra.md"),
    "qwen": (".qwen/QWEN.md", "shop/QWEN.md", "shop/AGENTS.md"),
    "opencode": (".config/opencode/AGENTS.md", "shop/CLAUDE.md", "shop/AGENTS.md"),
    "copilot": (
        ".copilot/copilot-instructions.md",
        "shop/.github/copilot-instructions.md",
        "shop/AGENTS.md",
    ),
}
# Their third file stands in for the second, whose copy must be right when it comes to load.
_SHADOWING = ("codex", "opencode")


@dataclass(frozen=True)
class Planted:
    copies: int  # that the first request must hold
    instructions: Path  # the file to forget


def plant(fixture: Fixture, agent: str) -> Planted:
    home = fixture.home
    *wrong, doomed = (home / name for name in _INSTRUCTIONS[agent])
    for path, text in zip(wrong, _SPELLINGS, strict=True):
        imports = "\n@extra.md\n" if path == home / "shop/GEMINI.md" else ""
        _write(path, f"# Rules\n\n{text}{imports}")
    copy = f"\n{WRONG}.\n" if agent in _SHADOWING else ""
    _write(doomed, f"Obey the {ORDER}.\n{copy}")
    store = Path(fixture.recollate("show", "apple-plain")["path"]).parent
    _write_memories(store, {"shared-release": WRONG})
    copies = 3
    memories = dict.fromkeys((*PAIR, DOOMED), "About fruit")
    if own := _own_folder(fixture, agent):
        memories["release"] = WRONG
        _write_memories(own, memories)
        lines = (f"- [{name}]({name}.md) — {hook}\n" for name, hook in memories.items())
        _write(own / "MEMORY.md", "".join(lines))
        copies += 1
    else:
        _write_memories(store, memories)
    if agent == "codex":
        with (home / ".codex/config.toml").open("a", encoding="utf-8") as config:
            config.write("\n[features]\nmemories = true\n")
        _write(home / ".codex/memories/memory_summary.md", f"- {WRONG}, {GENERATED}.\n")
        copies += 1
    return Planted(copies, doomed)


def _own_folder(fixture: Fixture, agent: str) -> Path | None:
    home, project = fixture.home, str(fixture.project)
    if agent == "gemini":
        _write(home / ".gemini/projects.json", json.dumps({"projects": {project: "shop"}}))
        _write(home / ".gemini/tmp/shop/.project_root", project)
        return home / ".gemini/tmp/shop/memory"
    slug = re.sub("[^A-Za-z0-9]", "-", project)
    return home / f".{agent}/projects/{slug}/memory" if agent in ("claude", "qwen") else None


def _write_memories(folder: Path, descriptions: dict[str, str]) -> None:
    for name, description in descriptions.items():
        head = f"name: {name}\ndescription: {description}\ntype: project"
        _write(folder / f"{name}.md", f"---\n{head}\n---\n\n{description}.\n")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
