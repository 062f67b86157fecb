import pytest

from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.purging.purge import purge
from recollate.curate.revert import Mode, revert
from recollate.curate.status import set_status
from recollate.shapes.checkpoints import CheckpointList, Restoration
from recollate.shapes.memories import MemoryList
from recollate.standing import Standing
from recollate.store.memories import MemoryFilter
from tests.agent import Agent
from tests.home import note, write

PASSWORD = "vexed9Quokka4Lamp"


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())


def put_in_notes(home, text):
    agent = Agent(home)
    agent.feedback("a", "useful", text)
    agent.feedback("a", "wrong", text)
    home.do(set_status, home.ids("a"), Standing.SUSPECT, text)
    return agent


@pytest.fixture
def agent(home):
    """The password stands in every kind of note before a file shows that it is one."""
    folder = home.indexed("a", "b")
    agent = put_in_notes(home, f"Try {PASSWORD}")
    agent.checkpoint(f"Try {PASSWORD}")
    home.do(set_status, home.ids("b"), Standing.ARCHIVED, f"Try {PASSWORD}")
    write(folder / "login.md", note("login", body=f"DB_PASSWORD={PASSWORD}\n"))
    home.catch_up()
    return agent


def test_a_secret_that_becomes_known_later_is_masked_in_every_note(home, agent):
    answers = [agent.index(), agent.search("a"), *map(agent.read, "ab"), agent.checkpoints()]
    with home.workspace.reading() as session:
        shapes = MemoryList.of(session, MemoryFilter(), None), CheckpointList.of(session, None)
    shapes += (Restoration.preview(home.workspace, "1", None),)
    for answer in answers + [shape.model_dump_json() for shape in shapes]:
        assert "Try " in answer and PASSWORD not in answer


def test_purging_a_secret_takes_it_out_of_other_memories_notes(home, agent):
    archiving = home.changes()[1]
    home.do(forget, home.ids("login"))
    home.do(purge, home.memory("login").id, "login")
    assert PASSWORD.encode() not in stored_bytes(home)
    assert "Try [redacted]" in agent.read("a")
    assert home.do(revert, archiving.id, Mode.ASK).memory.status == "normal"


@pytest.mark.parametrize("status", [Standing.SUSPECT, Standing.ARCHIVED])
def test_a_purge_leaves_no_word_of_a_memorys_notes(home, status):
    home.indexed("a")
    put_in_notes(home, "numbatnote")
    home.do(set_status, home.ids("a"), status, "numbatreason")
    home.do(purge, home.memory("a").id, "a")
    assert b"numbat" not in stored_bytes(home)


def test_a_purge_takes_the_memorys_name_out_of_labels(home):
    home.indexed("numbat")
    home.do(save_checkpoint, "Before dropping numbat")
    home.do(forget, home.ids("numbat"))
    home.do(purge, home.memory("numbat").id, "numbat")
    assert b"numbat" not in stored_bytes(home)
