"""Any sequence of actions, reverted or restored to before it, gives back the original bytes."""

import contextlib
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin, unpin
from recollate.curate.revert import Mode, revert
from recollate.curate.status import set_status
from recollate.curate.unforget import unforget
from recollate.errors import Conflict, Invalid, NotFound
from recollate.files.document import Fields
from recollate.standing import Standing
from tests.agent import Agent
from tests.home import Home, append, note, write

INDEXES = [
    "- [a](a.md) — About a\n- [b](b.md) — About b\n- [c](c.md) — About c\n",
    "# Memory\n\n## Rules\n- [a](a.md) / [b](./b.md) — both\n\n## Facts\n- A fact\n- [c](c.md)",
    "See [a](a.md) and [b](b.md).\n\n| File | Hook |\n|---|---|\n| [c](c.md) | About c |\n",
    None,
]


def outside(act):
    def action(home, ids, _number):
        path = Path(home.memory(ids[0]).path)
        if path.exists():
            act(path)

    return action


def revert_one(mode):
    def action(home, _ids, number):
        if changes := home.changes()[:-1]:
            home.do(revert, changes[number % len(changes)].id, mode)

    return action


def status(home, ids, number):
    standing = list(Standing)[number]
    reason = "" if standing in (Standing.NORMAL, Standing.QUIET) else "Why"
    successor = ids.pop() if standing == Standing.SUPERSEDED else None
    with contextlib.suppress(Invalid):
        home.do(set_status, ids, standing, reason, successor)


def feedback(home, ids, number):
    with contextlib.suppress(NotFound):
        Agent(home).feedback(ids[0], ["stale", "wrong"][number % 2], f"Note {number}")


def restore(home, _ids, number):
    scope = [None, "shop", "blog"][number % 3]
    with contextlib.suppress(NotFound):
        home.do(restore_checkpoint, 1 + number % 2, scope and home.scope(scope).id)


def state(home, ids):
    memories = map(home.memory, ids)
    return home.files(), [(m.status, m.pinned, m.quiet, m.reasons, m.retirement) for m in memories]


ACTIONS = {
    "status": status,
    "feedback": feedback,
    "checkpoint": lambda home, _, n: home.do(save_checkpoint, str(n)),
    "restore checkpoint": restore,
    "text": lambda home, ids, n: home.edit(ids[0], text=f"Text {n} [[a]]\n"),
    "description": lambda home, ids, n: home.edit(ids[0], description=f"Rule: {n}"),
    "rename": lambda home, ids, n: home.edit(ids[0], name="abcde"[n]),
    "new": lambda home, _, n: home.do(create, home.scope().id, Fields("abcde"[n], text="New")),
    "pin": lambda home, ids, _: home.do(pin, ids),
    "unpin": lambda home, ids, _: home.do(unpin, ids),
    "forget": lambda home, ids, _: home.do(forget, ids, confirmed=True),
    "unforget": lambda home, ids, _: home.do(unforget, ids),
    "move": lambda home, ids, n: home.do(move, ids, home.scope(["blog", "user", "shop"][n % 3]).id),
    "undo alone": revert_one(Mode.ALONE),
    "restore": revert_one(Mode.RESTORE),
    "outside edit": outside(lambda path: append(path, "Outside\n")),
    "outside index": outside(lambda path: append(path.with_name("MEMORY.md"), "\n- Outside")),
    "outside rename": outside(lambda path: path.rename(path.with_stem(path.stem + "x"))),
    "outside delete": outside(Path.unlink),
}
STEPS = st.tuples(
    st.sampled_from(list(ACTIONS)),
    st.lists(st.sampled_from(range(3)), min_size=1, max_size=3, unique=True),
    st.sampled_from(range(5)),
)


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(
    index=st.sampled_from(INDEXES),
    bom=st.sampled_from(["", "\ufeff"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    steps=st.lists(STEPS, min_size=3, max_size=8),
)
def test_any_actions_reverted_in_reverse_order_give_back_the_original_bytes(
    index, bom, line_end, steps
):
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Home(Path(scratch))) as home:
        home.project("blog")
        texts = {name: note(name, f"About {name}", "[[a]] and [b](b.md)\n") for name in "abc"}
        for stem, text in (texts | {"MEMORY": index} if index else texts).items():
            write(home.auto_memory() / f"{stem}.md", bom + text.replace("\n", line_end))
        home.catch_up()
        ids = home.ids(*"abc")
        original, start = state(home, ids), home.do(save_checkpoint, "start")
        for action, chosen, number in steps:
            with contextlib.suppress(Conflict):
                ACTIONS[action](home, [ids[at] for at in chosen], number)
            home.catch_up()
        home.do(restore_checkpoint, start.id)
        assert state(home, ids) == original
        for change in home.changes()[:-1]:
            home.do(revert, change.id, Mode.ASK)
        assert state(home, ids) == original
        assert home.names() == ["a", "b", "c"]
