"""Whatever has happened to whichever files, an export brings it back, and only once."""

import contextlib
import tempfile
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.purging.purge import confirmation_name, purge
from recollate.curate.rate import rate
from recollate.errors import Conflict, Invalid, NotFound
from recollate.review.comments import add_comment
from recollate.review.decisions import accept
from recollate.standing import Verdict
from recollate.store.history import snapshot_of
from recollate.store.memories import MemoryFilter, list_memories
from recollate.store.review_tables import Waiting
from recollate.store.tables import Scope
from recollate.transfer.importing import Import
from recollate.transfer.parcel import open_parcel
from tests.agent import Agent
from tests.backups import another_machine, backed_up, contents, exported, lose_data, restored
from tests.curate.test_reversibility import ACTIONS as CURATING
from tests.home import note, write

NAMES = [
    *("plain", "项目 笔记", "Two Words", "sub/deep", "-dash", "100%", "q?*", "back\\slash"),
    *("a.b", "🙂", "Café", unicodedata.normalize("NFD", "CAFÉ"), "con", "x" * 200),
]
BODIES = ["Text\n", "No line end", "배포는 금요일 금지\n", "a\rb\u2028c\n", "A long line.\n" * 500]
FILES = st.tuples(
    st.sampled_from(NAMES),
    st.sampled_from(BODIES),
    st.booleans(),  # frontmatter
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)


def review(home, ids, _):
    with home.workspace.reading() as session:
        waiting = session.get(Waiting, home.memory(ids[0]).key)
    if waiting:
        home.do(accept, ids[0], waiting.last_change)


ACTIONS = CURATING | {
    "save": lambda home, _, n: Agent(home).save(f"saved-{n}", scope="user" if n % 2 else None),
    "rate": lambda home, ids, n: home.do(rate, ids[0], list(Verdict)[n % 3], "Because"),
    "comment": lambda home, ids, n: home.do(add_comment, ids[0], f"评论 {n}"),
    "accept": review,
    "purge": lambda home, ids, _: home.do(purge, ids[0], confirmation_name(home.memory(ids[0]))),
}
LIVES = {
    "files": st.lists(FILES, min_size=3, max_size=5, unique_by=lambda file: file[0]),
    "steps": st.lists(
        st.tuples(st.sampled_from(list(ACTIONS)), st.integers(0, 2), st.integers(0, 4)),
        min_size=4,
        max_size=10,
    ),
}
SEEDED = settings(
    max_examples=12, derandomize=True, database=None, deadline=None, phases=[Phase.generate]
)


@contextlib.contextmanager
def machines(files, steps):
    """One that has lived through `steps`, and a new one."""
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home, other = (
            stack.enter_context(contextlib.closing(another_machine(scratch / name)))
            for name in ("old", "new")
        )
        home.project("blog")
        paths = []
        for number, (name, body, has_front, line_end, encoding) in enumerate(files):
            text = f"Fact {number}. {body}"
            text = note(f"note-{number}", body=text) if has_front else text
            data = text.replace("\n", line_end).encode(encoding)
            paths.append(write(home.auto_memory() / f"{name}.md", data))
        home.indexed("listed")
        ids = home.ids(*paths)
        home.do(save_checkpoint, "start")
        for action, chosen, number in steps:
            with contextlib.suppress(Conflict, Invalid, NotFound):
                ACTIONS[action](home, [ids[chosen], ids[chosen - 1]], number)
            home.catch_up()
        yield home, other


def imported(home, path):
    home.catch_up()
    with open_parcel(str(path), home.workspace.folder) as parcel:
        return Import(home.workspace, parcel).carry_out(home.author)[1].change_id


def today(home):
    with home.workspace.reading() as session:
        return sorted(
            (
                session.get_one(Scope, memory.scope_id).name,
                snapshot_of(session, memory).data,
                *(memory.pinned, memory.quiet, len(memory.reasons)),
                datetime.fromtimestamp(memory.updated, UTC),  # to the microsecond, as exported
            )
            for memory in list_memories(session, MemoryFilter())
            if memory.status == "normal"
        )


def at_the_start(home):
    home.do(restore_checkpoint, 1)
    return [memory[:5] for memory in today(home)]


@SEEDED
@given(**LIVES)
def test_a_backup_gives_another_machine_the_same_memories_and_history(files, steps):
    with machines(files, steps) as (home, other):
        restored(other, backup := backed_up(home))
        assert contents(other) == contents(home)
        assert imported(other, backup) is None
        assert at_the_start(other) == at_the_start(home)


@SEEDED
@given(**LIVES, but_its_files=st.booleans())
def test_a_backup_gives_the_same_machine_all_back_and_writes_nothing(files, steps, but_its_files):
    with machines(files, steps) as (home, _):
        before, backup = (contents(home), home.files()), backed_up(home)
        lose_data(home, but_its_files=but_its_files)
        restored(home, backup)
        assert (contents(home), home.files()) == before


@SEEDED
@given(**LIVES)
def test_a_plain_export_gives_the_same_files_and_adds_nothing_the_second_time(files, steps):
    with machines(files, steps) as (home, other):
        imported(other, path := exported(home))
        assert today(other) == today(home)
        assert imported(other, path) is None
        assert imported(home, path) is None
