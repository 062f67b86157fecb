import pytest
from sqlalchemy import func
from sqlmodel import select

from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.revert import revert
from recollate.errors import Forbidden, NotFound
from recollate.files.document import Fields
from recollate.store import history, memories, scopes, search
from recollate.store.sight import Sight
from recollate.store.tables import Memory, Role
from tests.member import Member


@pytest.fixture
def people(home):
    people = [Member(home, "Ada", Role.OWNER), Member(home, "Bo"), Member(home, "Cy")]
    home.catch_up()
    for member in people:
        name = member.person.name
        for scope in ("user", "team"):
            fields = Fields(f"{name}-{scope}", f"Of {name}", "user", "A habit.\n")
            member.do(create, scope_id(member, scope), fields)
    return people


def scope_id(member, reference):
    with member.view.reading() as session:
        return scopes.find_scope(session, reference).id


def test_a_person_sees_no_other_persons_user_wide_scope(people):
    expected = {"Ada-team", "Bo-team", "Cy-team", "Bo-user"}
    with people[1].view.reading() as session:
        everything = memories.MemoryFilter()
        assert {m.name for m in memories.list_memories(session, everything)} == expected
        hits = search.search_memories(session, "habit", everything)
        assert {m.name for m in hits.memories} == expected
        assert memories.count_memories(session) == 4
        per_scope = select(Memory.scope_id, func.count()).group_by(Memory.scope_id)
        assert sorted(count for _, count in session.exec(per_scope)) == [1, 3]
        assert len(history.list_changes(session, history.ChangeFilter())) == 4
        assert [s.name for s in scopes.all_scopes(session)] == ["user:Bo", "team"]
        assert len(scopes.tracked_sources(session)) == 2


def test_an_owner_sees_them_all_and_an_owners_agent_does_not(home, people):
    for as_agent, count in ((False, 6), (True, 4)):
        with people[0].visitor.view_of(home.workspace, as_agent=as_agent).reading() as session:
            assert memories.count_memories(session) == count


def test_what_cannot_be_seen_cannot_be_changed(home, people):
    hidden = home.memory("Cy-user")
    [change] = [c for c in home.changes() if c.author == "Cy"][1:]
    with pytest.raises(NotFound):
        people[1].do(forget, [hidden.id])
    with pytest.raises(NotFound):
        people[1].do(revert, change.id)
    assert home.memory("Cy-user").status == "normal"


def test_a_sight_limited_to_projects_writes_in_no_wider_scope(home, people):
    bo = people[1]
    view = home.workspace.seen_with(Sight(bo.person.id, project_ids=()))
    with pytest.raises(Forbidden, match="limited"):
        forget(view, bo.author, home.ids("Bo-team"))
