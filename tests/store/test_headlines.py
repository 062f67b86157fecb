import pytest
from sqlmodel import select

from recollate.store.headlines import Headline, headlines_of
from recollate.store.sight import Sight
from recollate.store.tables import Memory
from tests.agent import Agent


def test_headlines_agree_with_their_memories_and_keep_to_a_sight(home):
    agent = Agent(home)
    agent.save("heron")
    agent.save("crane")
    agent.feedback("crane", "wrong", "It is a stork.")
    with home.workspace.reading() as session:
        memories = session.exec(select(Memory).where(~Memory.is_index)).all()[::-1]
        keys = [memory.key for memory in memories]
        expected = [tuple(getattr(each, name) for name in Headline._fields) for each in memories]
        assert len(keys) == 2 and headlines_of(session, keys) == expected

    def limited_to(*project_ids):
        sight = Sight(home.workspace.owner_id, project_ids=project_ids)
        return home.workspace.seen_with(sight).reading()

    with limited_to(memories[0].scope_id) as session:
        assert headlines_of(session, keys) == expected
    with limited_to() as session, pytest.raises(KeyError):
        headlines_of(session, keys)
