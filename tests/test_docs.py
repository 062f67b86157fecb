import asyncio
import os
import re
from pathlib import Path

import typer

from recollate.cli.main import build_app
from recollate.curate.preferences import PREFERENCES, Number
from recollate.mcp.server import build_server
from recollate.suggest.registry import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


def setting_rows():
    for name, setting in PREFERENCES.items():
        default = "empty" if setting.default == "" else f"`{str(setting.default).lower()}`"
        meaning, number = setting.meaning, setting.parse
        if isinstance(number, Number):
            meaning += f" From {number.least:,} to {number.most:,}."
        yield f"| `{name}` | {default} | {meaning} |\n"


def generated(mark, table):
    """What the reference holds between its marks. With UPDATE_DOCS, `table` is put there."""
    between = re.compile(rf"(?<=<!-- {mark} -->\n).*(?=<!-- /{mark} -->)", re.DOTALL)
    if os.environ.get("UPDATE_DOCS"):
        updated = between.sub(lambda _: table, page("reference.md"))
        (ROOT / "docs" / "reference.md").write_text(updated, encoding="utf-8")
    return between.search(page("reference.md"))[0]


def test_the_reference_lists_every_command_and_setting_as_it_is():
    commands = "".join(command_rows(typer.main.get_command(build_app())))
    tables = {
        "commands": "| Command | Does |\n|---|---|\n" + commands,
        "settings": "| Name | Default | Meaning |\n|---|---|---|\n" + "".join(setting_rows()),
    }
    for mark, table in tables.items():
        assert generated(mark, table) == table


def test_the_reference_lists_the_variables_that_the_source_names():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "app").rglob("*.py"))
    documented = re.findall(r"^\| `(RECOLLATE_\w+)` \|", page("reference.md"), re.MULTILINE)
    assert set(documented) == set(re.findall(r"RECOLLATE_[A-Z_]+", source))


def test_every_rule_is_documented():
    assert [name for name in RULES if f"| `{name}` |" not in page("suggestions.md")] == []


def test_ci_runs_the_readmes_commands():
    block = re.search(r"```sh\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)[1]
    commands = [line.partition("#")[0].strip() for line in block.splitlines()]
    steps = (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()
    assert len(commands) == 2
    for command in commands:
        assert any(step.endswith(command) and not step.startswith("#") for step in steps), command


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def test_every_tool_is_documented_with_its_arguments():
    for tool in asyncio.run(build_server(None).list_tools()):
        required = tool.input_schema.get("required", ())
        names = [name + "?" * (name not in required) for name in tool.input_schema["properties"]]
        assert f"| `{tool.name}` | `{'`, `'.join(names)}` |" in page("tools.md")


def test_every_link_between_pages_leads_somewhere():
    for path in PAGES:
        for target in re.findall(r"\]\((?!https:)([^)]+)\)", path.read_text(encoding="utf-8")):
            name, _, anchor = target.partition("#")
            linked = path.parent / name if name else path
            assert linked.exists(), f"{path.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchors.count(anchor) == 1, f"{path.name} links to {target}"
