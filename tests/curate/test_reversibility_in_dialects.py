"""Every action, in every agent's dialect, can be taken back to the original bytes."""

import contextlib
import json
import tempfile
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from recollate.agents import ai_memory
from recollate.agents.slugs import plain_slug
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.move import move
from recollate.curate.new import create, homes
from recollate.curate.revert import Mode, revert
from recollate.errors import Conflict, Invalid, NotFound
from recollate.files.document import Fields
from tests.correcting import WRONG, corrected
from tests.curate.test_reversibility import ACTIONS as IN_ANY_FOLDER
from tests.home import Home, append, write

NAMES = ("a", "b", "index", ".hidden", "GEMINI")


def lay_out(home, bom, line_end):
    """Returns the files that actions are aimed at."""
    project, body = home.project(), f"{WRONG}.\n\n[[a]] and [b](b.md)\n"
    qwen = home.path / ".qwen/projects" / plain_slug(str(project)) / "memory"
    gemini = home.path / ".gemini/tmp/shop/memory"
    wiki = home.path / ".local/share/ai-memory/wiki/w/p"
    write(home.path / ".gemini/projects.json", json.dumps({"projects": {str(project): "shop"}}))
    write(wiki / "_meta.md", f"---\nproject: shop\nrepo_path: {project}\n---\n")
    texts = {
        **{
            qwen / f"{name}.md": f"---\nname: {name}\ndescription: {WRONG}\ntype: user\n---\n{body}"
            for name in ("a", "b", ".hidden")
        },
        gemini / "GEMINI.md": body,
        gemini / ".inbox/private/next.patch": f"+{body}",
        wiki / "notes/c.md": f"---\ntitle: C\ngenerated: {{by: m, at: x}}\n---\n# C\n\n{body}",
        wiki / "notes/d.md": f"# D\n\n[[notes/c]] {body}",
        home.path / ".codex/memories/memory_summary.md": body,
        project / "AGENTS.md": body,
        qwen / "MEMORY.md": f"- [a](a.md) — {WRONG}\n- [b](b.md) — About b\n",
    }
    for path, text in texts.items():
        write(path, bom + text.replace("\n", line_end))
    return list(texts)[:-1]


def a_home(home, number):
    with home.workspace.reading() as session:
        choices = homes(session, home.scope().id)
    return choices[number % len(choices)]


def move_to_a_store(home, ids, number):
    target = a_home(home, number)
    home.do(move, ids, target.scope_id, target.id)


def new_in_a_store(home, ids, number):
    target = a_home(home, number)
    home.do(create, target.scope_id, Fields(NAMES[len(ids) + number % 2], text="New"), target.id)


def outside_edit(home, ids, _number):
    path = Path(home.memory(ids[0]).path)
    if path.exists() and ".codex" not in path.parts and ".inbox" not in path.parts:
        append(path, "Outside\n")


ACTIONS = {
    **{name: action for name, action in IN_ANY_FOLDER.items() if not name.startswith("outside")},
    "move": move_to_a_store,
    "new": new_in_a_store,
    "rename": lambda home, ids, n: home.edit(ids[0], name=NAMES[n]),
    "correct": lambda home, _, n: corrected(home, mode=[None, "replace", "supersede"][n % 3]),
    "outside edit": outside_edit,
}
STEPS = st.tuples(
    st.sampled_from(list(ACTIONS)),
    st.lists(st.sampled_from(range(9)), min_size=1, max_size=3, unique=True),
    st.sampled_from(range(5)),
)


def files(home):
    """ai-memory would go on serving a deleted page, so one that goes always leaves a stub."""
    return {path: data for path, data in home.files().items() if data != ai_memory.DIALECT.stub}


@settings(max_examples=15, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
@given(
    bom=st.sampled_from(["", "\ufeff"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    steps=st.lists(STEPS, min_size=3, max_size=8),
)
def test_any_actions_in_any_dialect_settle_and_revert_to_the_original_bytes(bom, line_end, steps):
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Home(Path(scratch))) as home:
        paths = lay_out(home, bom, line_end)
        home.catch_up()
        ids, original, start = home.ids(*paths), files(home), home.do(save_checkpoint, "start")
        for action, chosen, number in steps:
            with contextlib.suppress(Conflict, Invalid, NotFound):
                ACTIONS[action](home, [ids[at] for at in chosen], number)
            home.catch_up()
            assert not catch_up(home.workspace).vanished
        home.do(restore_checkpoint, start.id)
        assert files(home) == original
        for change in home.changes()[:-1]:
            home.do(revert, change.id, Mode.ASK)
        assert files(home) == original
