"""Seeded random layouts for each agent.

Files are drawn at random. A switch goes by the seed instead, so that any 20 seeds in a row try
every switch. Nothing here comes from Recollate: folder names are worked out independently.
"""

import json
import re
from pathlib import Path

from layout import Layout
from prose import Prose, size


def draw(agent: str, seed: int, root: Path) -> Layout:
    layout = Layout(agent, seed, root)
    _AGENTS[agent](layout, Prose(layout), seed % 20)
    return layout


def _claude(layout: Layout, prose: Prose, case: int) -> None:
    if case == 7:
        layout.main = layout.top = layout.top / ("long-" * 40)
        layout.cwd = layout.top / "src"
        layout.write(layout.top / ".git/HEAD", "ref: refs/heads/main\n")
    own = layout.moved("CLAUDE_CONFIG_DIR", layout.home / ".claude", when=case in (6, 13))
    settings, cwd = own / "settings.json", layout.cwd
    prose.scatter([own], {"CLAUDE.md": 0.9, "CLAUDE.local.md": 0.3, "AGENTS.md": 0.3})
    prose.rules(own / "rules")
    odds = {"AGENTS.md": 0.5, ".claude/AGENTS.md": 0.2, "AGENTS.override.md": 0.1}
    prose.scatter(layout.tiers, odds | {".claude/CLAUDE.local.md": 0.1})
    if case % 5 != 3:
        odds = {"CLAUDE.md": 0.7, ".claude/CLAUDE.md": 0.35, "CLAUDE.local.md": 0.4}
        prose.scatter(layout.tiers, odds)
    for folder in layout.tiers:
        if layout.chance(0.35):
            prose.rules(folder / ".claude/rules")
    if case % 4 == 1:
        for name, target in (("in", cwd / "linked.md"), ("out", layout.home / "linked.md")):
            prose.document(target)
            layout.links[cwd / f".claude/rules/{name}.md"] = target
        layout.write(cwd / "CLAUDE.local.md", prose.fill("{} @linked.md\n"))
    if case in (2, 9, 16):
        options = {"instructionFiles": "claude-md-and-agents-md"}
        layout.write_json(settings, pluginConfigs={"agents-md@builtin": {"options": options}})
    if case in (4, 11):
        layout.write_json(settings, claudeMdExcludes=["**/code/*/CLAUDE.md", "**/rules/sub/**"])
    if case == 18:
        prose.document(cwd / "CLAUDE.md")
        layout.write_json(settings, claudeMdExcludes=[str(cwd / "CLAUDE.md")])
    if case in (0, 5, 12, 15):
        approved = {"hasClaudeMdExternalIncludesApproved": True}
        project = cwd if case == 15 else layout.main
        layout.write_json(layout.home / ".claude.json", projects={str(project): approved})
    _claude_memory(layout, prose, case, own)


def _claude_memory(layout: Layout, prose: Prose, case: int, own: Path) -> None:
    base = {"plain": layout.cwd, "submodule": layout.top}.get(layout.shape, layout.main)
    memory = own / "projects" / _shortened(base) / "memory"
    if case == 10:
        prose.document(memory / "MEMORY.md")
        layout.write_json(own / "settings.json", autoMemoryDirectory="~/notes")
        memory = layout.home / "notes"
    if case == 13:
        layout.variables["CLAUDE_CODE_PROJECT_DIR_NAME"] = "named"
        memory = own / "projects/named/memory"
    if case in (9, 12):
        layout.write_json(layout.cwd / ".claude/settings.local.json", autoMemoryEnabled=False)
    if case == 12:
        layout.variables["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "0"
    _notes(layout, prose, memory, "metadata:\n  type: project", 260 if case == 19 else 5)
    if case not in (18, 19):  # without an index, the CLI writes one
        layout.write(memory / "MEMORY.md", prose.index(case))


def _codex(layout: Layout, prose: Prose, case: int) -> None:
    own = layout.moved("CODEX_HOME", layout.home / ".codex", when=case % 6 == 5)
    prose.scatter([own], {"AGENTS.md": 0.9, "AGENTS.override.md": 0.3})
    odds = {"AGENTS.md": 0.7, "AGENTS.override.md": 0.25, "TEAM.md": 0.5, "CLAUDE.md": 0.5}
    prose.scatter(layout.tiers, odds | {".codex/AGENTS.md": 0.1})
    for folder in (own, *layout.tiers):
        if layout.chance(0.15):
            layout.write(folder / "AGENTS.override.md", layout.random.choice(("", " \n\n")))
    config = []
    if case % 3 == 0:
        config.append('project_doc_fallback_filenames = ["TEAM.md", "CLAUDE.md"]')
    if case in (3, 8):
        config.append('project_root_markers = [".root"]')
        layout.write(layout.main.parent / ".root", "")
    if limit := {7: "700", 14: "0", 19: "1100"}.get(case):
        config.append(f"project_doc_max_bytes = {limit}")
    if total := {0: 32_768, 2: 32_700, 4: 32_769, 6: 40_000, 11: 33_333, 12: 32_000}.get(case):
        ending = "\r\n" if case % 4 else "\n"
        layout.write(layout.top / "AGENTS.override.md", prose.exactly(total, size, 40, ending))
    if case == 9:
        layout.write(own / "AGENTS.override.md", prose.exactly(40_000, size, 40))
    if case in (15, 16, 18):
        layout.write(layout.top / ".codex/config.toml", "project_doc_max_bytes = 333\n")
    if trust := {1: "untrusted", 15: "trusted", 16: "trusted"}.get(case):
        config.append(f'[projects."{layout.main}"]\ntrust_level = "{trust}"')
    if case % 7 != 6:
        config.append("[features]\nmemories = true")
    if memories := {8: "use_memories = false", 10: 'version = "v2"'}.get(case):
        config.append(f"[memories]\n{memories}")
    layout.write(own / "config.toml", "\n".join(config) + "\n")
    for store in ("memories", "memories_v2"):
        total = (600, 10_000, 10_001, 14_321, 30_000)[case % 5]
        summary = prose.exactly(total, size, 12, "\r\n" if case % 3 == 1 else "\n")
        layout.write(own / store / "memory_summary.md", f"\n{summary}\n\n")
        prose.document(own / store / "MEMORY.md", imports=0)


def _gemini(layout: Layout, prose: Prose, case: int) -> None:
    own = layout.moved("GEMINI_CLI_HOME", layout.home, when=case in (6, 13)) / ".gemini"
    settings = own / "settings.json"
    layout.write_json(settings, security={"auth": {"selectedType": "gemini-api-key"}})
    prose.scatter([own], {"GEMINI.md": 0.9, "AGENTS.md": 0.6})
    odds = {"GEMINI.md": 0.8, "AGENTS.md": 0.4, "TEAM.md": 0.2, ".gemini/GEMINI.md": 0.1}
    prose.scatter(layout.tiers, odds | {"GEMINI.local.md": 0.1})
    if case % 4 == 0:
        layout.write_json(settings, context={"fileName": ["TEAM.md", "AGENTS.md"]})
    if case in (5, 8):
        layout.write_json(layout.cwd / ".gemini/settings.json", context={"fileName": "AGENTS.md"})
    if case in (3, 11):
        layout.write_json(settings, context={"memoryBoundaryMarkers": [".root"]})
        layout.write(layout.main.parent / ".root", "")
    if case in (2, 12):
        _link_or_copy(layout, prose, "GEMINI.md", is_link=case == 2)
    if case in (7, 14):
        extension = own / "extensions/helper"
        layout.write_json(extension / "gemini-extension.json", name="helper", version="1.0.0")
        prose.document(extension / "GEMINI.md")
    # The memory of the git root is not that of a folder below it.
    project = layout.top if case in (10, 16) else layout.cwd
    layout.write(own / "tmp/known/.project_root", str(project))
    if case % 6 != 1:
        layout.write_json(own / "projects.json", projects={str(project): "known"})
    memory = own / "tmp/known/memory"
    prose.scatter([memory], {"GEMINI.md": 0.7, "note.md": 1})
    if case % 5 == 2:
        layout.write(memory / "MEMORY.md", prose.index(case))
    elif case % 5 != 4:
        prose.document(memory / "MEMORY.md")


def _qwen(layout: Layout, prose: Prose, case: int) -> None:
    own = layout.moved("QWEN_HOME", layout.home / ".qwen", when=case in (6, 13))
    settings = own / "settings.json"
    prose.scatter([own], {"QWEN.md": 0.8, "AGENTS.md": 0.5, "TEAM.md": 0.5})
    prose.scatter([own], {"output-language.md": 0.3})
    if case in (6, 7) and own / "output-language.md" in layout.files:
        layout.files[own / "output-language.md"] += b"\n<!-- qwen-code:llm-output-language: de -->"
    odds = {"QWEN.md": 0.7, "AGENTS.md": 0.5, "TEAM.md": 0.3, ".qwen/QWEN.local.md": 0.5}
    prose.scatter(layout.tiers, odds | {".qwen/QWEN.md": 0.1, "QWEN.local.md": 0.1})
    for folder in dict.fromkeys((own, layout.top / ".qwen", layout.cwd / ".qwen")):
        if layout.chance(0.6):
            prose.rules(folder / "rules")
    if names := {4: ["TEAM.md", "QWEN.md"], 11: "TEAM.md"}.get(case):
        layout.write_json(settings, context={"fileName": names})
    if case in (2, 12):
        _link_or_copy(layout, prose, "QWEN.md", is_link=case == 2)
    base = layout.cwd if layout.shape == "plain" else layout.top
    memory = own / "projects" / _slug(base) / "memory"
    if case == 8:
        layout.variables["QWEN_CODE_MEMORY_LOCAL"] = "1"
        memory = layout.cwd / ".qwen/memory"
    if case == 15:
        layout.variables["QWEN_CODE_MEMORY_PROJECT_SCOPE"] = "workspace"
        memory = own / "projects" / _slug(layout.cwd) / "memory"
    if case == 16:
        layout.variables["QWEN_CODE_MEMORY_BASE_DIR"] = str(layout.home / "base")
        memory = layout.home / "base/projects" / _slug(base) / "memory"
        layout.write(layout.home / "base/memories/MEMORY.md", prose.index(0))
    if case % 3 == 0:
        layout.write_json(settings, memory={"enableTeamMemory": True})
    if case in (9, 19):
        switch = {"enableManagedAutoMemory": False}
        layout.write_json(layout.cwd / ".qwen/settings.json", memory=switch)
    team = layout.top / ".qwen/team-memory"
    for folder, index in ((own / "memories", case // 2), (memory, case), (team, 0)):
        _notes(layout, prose, folder, "type: project", 4)
        if layout.chance(0.9):
            layout.write(folder / "MEMORY.md", prose.index(index))


def _opencode(layout: Layout, prose: Prose, case: int) -> None:
    own = layout.moved("XDG_CONFIG_HOME", layout.home / ".config", when=case in (6, 13))
    own /= "opencode"
    prose.scatter([own], {"AGENTS.md": 0.5})
    prose.scatter([layout.home / ".claude"], {"CLAUDE.md": 0.8})
    odds = {"CONTEXT.md": 0.6, "AGENTS.override.md": 0.1, ".opencode/AGENTS.md": 0.1}
    odds |= {"CLAUDE.md": 0.7 if case % 6 != 2 else 0, "AGENTS.md": 0 if case % 3 == 2 else 0.7}
    prose.scatter(layout.tiers, odds | {"STYLE.md": 0.5, "guides/a.md": 0.4, "guides/B.md": 0.4})
    prose.document(layout.home / "mine.md")
    if case % 2 == 0:
        patterns = ["STYLE.md", "guides/*.md", "AGENTS.md", "absent.md"]
        layout.write_json(layout.top / "opencode.json", instructions=patterns)
    if case % 3 == 0:
        listed = json.dumps(["~/mine.md", "guides/a.md"])
        layout.write(own / "opencode.jsonc", f'{{\n// mine\n"instructions": {listed},\n}}\n')
    if case % 5 == 0:
        patterns = [str(layout.home / "mine.md"), "CONTEXT.md"]
        layout.write_json(layout.cwd / ".opencode/opencode.json", instructions=patterns)
    if case in (5, 11):
        layout.variables["OPENCODE_DISABLE_CLAUDE_CODE"] = "1"
    if case == 12:
        layout.variables["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    if case == 14:
        layout.write(layout.cwd / "AGENTS.md", "")
        layout.write(own / "AGENTS.md", "")
    if case in (4, 16):
        _link_or_copy(layout, prose, "AGENTS.md", is_link=case == 4)
    if case == 7:
        layout.write(layout.cwd / "AGENTS.md", prose.exactly(100_000, size, 50))


def _copilot(layout: Layout, prose: Prose, case: int) -> None:
    own = layout.moved("COPILOT_HOME", layout.home / ".copilot", when=case in (6, 13))
    prose.scatter([own], {"copilot-instructions.md": 0.8, "AGENTS.md": 0.3})
    odds = {"AGENTS.md": 0.6, "CLAUDE.md": 0.4, "GEMINI.md": 0.4, ".claude/CLAUDE.md": 0.3}
    odds |= {".github/copilot-instructions.md": 0.5, "CLAUDE.local.md": 0.1}
    prose.scatter(layout.tiers, odds)
    folders = [own / "instructions", *(tier / ".github/instructions" for tier in layout.tiers)]
    for folder in folders:
        if layout.chance(0.4):
            prose.rules(folder, "applyTo", ".instructions.md")
    for tier in layout.tiers:
        if layout.chance(0.3):
            prose.rules(tier / ".claude/rules")
    if case % 5 == 1:
        extra = layout.home / "extra"
        layout.variables["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = str(extra)
        prose.rules(extra, "applyTo", ".instructions.md")
        prose.document(extra / "AGENTS.md")
    if case in (2, 8, 12):
        _link_or_copy(layout, prose, "AGENTS.md", is_link=case == 2)
    if case == 7:
        layout.write(layout.cwd / "AGENTS.md", prose.exactly(100_000, size, 50))


def _link_or_copy(layout: Layout, prose: Prose, name: str, *, is_link: bool) -> None:
    """The same text at the top of the project and in the cwd."""
    prose.document(layout.top / name, imports=0)
    if is_link:
        layout.files.pop(layout.cwd / name, None)
        layout.links[layout.cwd / name] = layout.top / name
    else:
        layout.files[layout.cwd / name] = layout.files[layout.top / name]


def _notes(layout: Layout, prose: Prose, folder: Path, kind: str, count: int) -> None:
    names = ["note", "archive/old", ".trash/gone", *(f"fact-{n}" for n in range(count - 3))]
    for number, name in enumerate(names):
        description = prose.marker() + (" größer 项目" * 20 if number == 3 else " is so")
        head = f"---\nname: {Path(name).name}\ndescription: {description}\n{kind}\n---\n\n"
        layout.write(folder / f"{name}.md", head + prose.fill("{}\n"))


def _code_units(path: Path) -> list[int]:
    return list(memoryview(str(path).encode("utf-16")[2:]).cast("H"))


def _slug(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, _code_units(path))))


def _shortened(path: Path) -> str:
    """Claude Code's slug, which ends in a hash when it is long."""
    if len(slug := _slug(path)) <= 200:
        return slug
    number, digits = 0, ""
    for unit in _code_units(path):
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:200]}-{digits}"


_AGENTS = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "qwen": _qwen,
    "opencode": _opencode,
    "opencode2": _opencode,
    "copilot": _copilot,
}
