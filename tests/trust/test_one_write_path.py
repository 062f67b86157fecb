"""Nothing in app/ alters a file, but the write path and the modules that are named here."""

import ast
import re
from pathlib import Path

import pytest

import recollate

APP = Path(recollate.__file__).parent
# By module, what it alters by itself. None of that may be a file in a source.
ALTERING = {
    "files/atomic": "the write path",
    "files/kernel": "the write path",
    "files/undo": "the write path",
    "curate/writing/journal": "the write path",
    "connect/connections": "empty folders that connecting had made",
    "connect/login": "the data folder",
    "curate/scratch": "the data folder",
    "curate/stand_in": "the data folder",
    "curate/workspace": "the data folder",
    "curate/workspaces": "the data folder",
    "curate/safekeeping/upkeep": "the data folder",
    "curate/safekeeping/recovery": "the data folder",
    "store/safekeeping/aside": "the data folder",
    "store/safekeeping/backups": "the data folder",
    "store/safekeeping/durable": "the data folder",
    "store/safekeeping/high_water": "the data folder",
    "store/safekeeping/roster": "the data folder",
    "store/wiping/slack": "the data folder",
    "store/model_results": "the data folder",
    "transfer/readers/foreign_database": "the data folder",
    "web/running": "the data folder",
    "web/uploads": "the data folder",
    "transfer/restore/restoring": "the dates of files that it has just written, the data folder",
    "files/staging": "the archive that was asked for",
    "transfer/export/packer": "the archive that was asked for",
    "service/installing": "our own service's file",
    "service/launchd": "our own service's log",
    "suggest/worker": "the null device",
    "cli/terminal": "the null device",
    "mcp/wire": "standard output",
    "demo/build": "a made-up HOME",
    "demo/home": "a made-up HOME",
}
# By function, who may call it. The journal is for all that is a user's.
CALLERS = {
    r"atomic\.(apply_all|make_folder)": {"curate/writing/journal"},
    r"atomic\.apply": {"files/undo", "connect/login", "service/installing"},
    r"journal\.carry_out": {
        "curate/writing/commit",
        "connect/connections",  # agents' configs hold tokens, and so stay out of the history
        "transfer/restore/restoring",  # brings its own history
        "curate/restored",  # removes our copies of files that have been found again
    },
}
_ALTERS = re.compile(
    r"os\.(replace|renames?|remove|removedirs|link|symlink|utime|f?truncate|makedirs|chown|write)"
    r"|shutil\.(copy\w*|move|rmtree)|tempfile\.(mkstemp|NamedTemporaryFile)"
    r"|.*\.(write_text|write_bytes|unlink|mkdir|rmdir|chmod|symlink_to|hardlink_to)"
    r"|.*\.(extractall|move_unless_taken|rename_unless_taken|exchange|O_WRONLY|O_RDWR|O_CREAT)"
)


def names_used(code):
    """Dotted names, with imported ones spelled out, and the calls that their form gives away."""
    nodes = list(ast.walk(ast.parse(code)))
    imported = {
        alias.asname or alias.name: f"{node.module.rpartition('.')[2]}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    yield from imported.values()
    for node in nodes:
        if isinstance(node, ast.Attribute):
            yield f"{getattr(node.value, 'id', getattr(node.value, 'attr', ''))}.{node.attr}"
        elif isinstance(node, ast.Call) and _is_writing_call(node):
            yield "path.write_bytes"


def _is_writing_call(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    if name == "touch":
        return True
    if name in ("rename", "replace"):  # of a Path: a string's takes two
        return isinstance(call.func, ast.Attribute) and (len(call.args), call.keywords) == (1, [])
    values = [*call.args, *(each.value for each in call.keywords if each.arg == "mode")]
    modes = (n.value for each in values for n in ast.walk(each) if isinstance(n, ast.Constant))
    return name in ("open", "fdopen") and any(
        re.fullmatch(r"[wxa][bt+]*|r.?\+.?", str(m)) for m in modes
    )


@pytest.fixture(scope="module")
def modules_using():
    used = {
        path.relative_to(APP).with_suffix("").as_posix(): set(names_used(path.read_bytes()))
        for path in APP.rglob("*.py")
    }
    return lambda pattern: {
        module for module, names in used.items() if any(re.fullmatch(pattern, n) for n in names)
    }


def test_only_the_named_modules_alter_files(modules_using):
    advice = "A user's file is written by `commit.perform`. For any other, add a line to ALTERING."
    assert modules_using(_ALTERS) == ALTERING.keys(), advice


@pytest.mark.parametrize("function", CALLERS)
def test_the_write_path_is_entered_only_from_its_top(modules_using, function):
    assert modules_using(function) == CALLERS[function]


@pytest.mark.parametrize(
    "code",
    [
        "Path(p).write_text(t)",
        "open(p, 'a' if x else 'r')",
        "p.open(mode='r+b')",
        "p.replace(q)",
        "from os import remove as drop",
        "(os.replace if x else y)(p, q)",
        "os.open(p, os.O_WRONLY)",
    ],
)
def test_each_way_of_writing_is_noticed(code):
    assert any(map(_ALTERS.fullmatch, names_used(code)))
