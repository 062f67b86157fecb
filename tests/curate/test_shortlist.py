from sqlmodel import select

from recollate.curate.purging.shortlist import make_shortlist
from recollate.store.tables import Memory, Touch
from tests.agent import Agent
from tests.home import append


def names_left(home, shortlist, paths):
    with home.workspace.reading() as session:
        keys = select(Touch.memory_key).where(*shortlist.narrowing(session, paths))
        return set(session.exec(select(Memory.name).where(Memory.key.in_(keys), ~Memory.is_index)))


def test_it_leaves_files_with_the_name_a_note_or_a_later_change(home):
    folder = home.indexed("tabs", "doubted", "later", "other")
    Agent(home).feedback("doubted", "wrong", note="Not so.")
    with home.workspace.reading() as session:
        shortlist = make_shortlist(session, ["/elsewhere/tabs.md"])
    append(folder / "later.md", "More.\n")
    home.catch_up()
    left = names_left(home, shortlist, [str(folder / "tabs.md")])
    assert left == {"tabs", "doubted", "later"}
    assert "other" in names_left(home, shortlist, [str(folder / "renamed.md")])
