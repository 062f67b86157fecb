import asyncio
import os
import re
from pathlib import Path

import typer

from recollate.cli.main import app
from recollate.curate.preferences import PREFERENCES
from recollate.mcp.server import build_server
from recollate.suggest.registry import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = re.compile(r"(?<=<!-- commands -->\n).*(?=<!-- /commands -->)", re.DOTALL)
EVERYWHERE = ("as_json", "in_workspace")


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def usage(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    name = parameter.opts[0]
    text = name if parameter.is_flag else f"{name} {parameter.metavar or name[2].upper()}"
    return text if parameter.required else f"[{text}]"


def command_rows(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from command_rows(command, f"{name} ")
        else:
            words = [prefix + name, *(usage(p) for p in command.params if p.name not in EVERYWHERE)]
            summary = " ".join(command.help.partition("\n\n")[0].split())
            line = " ".join(words).replace("|", "\\|")
            yield f"| `{line}` | {summary} |\n"


def test_the_reference_lists_every_command_as_it_is():
    table = "| Command | Does |\n|---|---|\n" + "".join(command_rows(typer.main.get_command(app)))
    if os.environ.get("UPDATE_DOCS"):
        updated = COMMANDS.sub(lambda _: table, page("reference.md"))
        (ROOT / "docs" / "reference.md").write_text(updated, encoding="utf-8")
    assert COMMANDS.search(page("reference.md"))[0] == table


def test_every_setting_and_rule_is_documented():
    assert [name for name in PREFERENCES if f"| `{name}` |" not in page("reference.md")] == []
    assert [name for name in RULES if f"| `{name}` |" not in page("rules.md")] == []


def test_every_tool_is_documented_with_its_arguments():
    for tool in asyncio.run(build_server(None).list_tools()):
        required = tool.input_schema.get("required", ())
        names = [name + "?" * (name not in required) for name in tool.input_schema["properties"]]
        assert f"| `{tool.name}` | `{'`, `'.join(names)}` |" in page("agents.md")


def test_every_link_between_pages_leads_somewhere():
    for path in PAGES:
        for target in re.findall(r"\]\((?!https:)([^)]+)\)", path.read_text(encoding="utf-8")):
            name, _, anchor = target.partition("#")
            linked = path.parent / name if name else path
            assert linked.exists(), f"{path.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], target
