import pytest

from recollate import limits
from recollate.curate.forget import forget
from recollate.curate.guard import SecretFound
from recollate.curate.purging.purge import purge
from recollate.curate.workspace import ReadOnly, Workspace
from recollate.errors import Forbidden, Invalid, TooLarge
from recollate.review.comments import add_comment, comments_on, remove_comment
from recollate.review.decisions import accept
from recollate.store.tables import Role
from tests.agent import Agent
from tests.home import note, write
from tests.member import Member
from tests.reviewing import queue, seen

PASSWORD = "Xk29fjLq0vB7wz"


def comments(home, name):
    with home.workspace.reading() as session:
        return [each.text for each in comments_on(session, home.memory(name).key)]


def test_a_viewer_comments_and_no_agent_sees_it(home):
    agent = Agent(home)
    agent.save("a")
    ada, vic = Member(home, "Ada"), Member(home, "Vic", Role.VIEWER)
    comment = vic.do(add_comment, *home.ids("a"), "Is the zebra\r\nright?")
    assert (comments(home, "a"), queue(home)) == (["Is the zebra right?"], ["a"])
    assert "zebra" not in agent.read("a") + agent.index()
    assert home.search("zebra") == []
    with pytest.raises(Forbidden):
        Member(home, "Bob").do(remove_comment, comment.id, is_owner=False)
    ada.do(remove_comment, comment.id, is_owner=True)
    assert comments(home, "a") == []


@pytest.mark.parametrize(
    ("text", "refusal"),
    [(" \n", Invalid), ("x " * 1_001, TooLarge), (f"DB_PASSWORD={PASSWORD}", SecretFound)],
    ids=["empty", "long", "secret"],
)
def test_a_bad_comment_is_refused(home, text, refusal):
    home.indexed("a")
    with pytest.raises(refusal):
        home.do(add_comment, *home.ids("a"), text)


def test_a_memory_takes_only_so_many(home, monkeypatch):
    monkeypatch.setattr(limits, "COMMENTS_ON_A_MEMORY", 1)
    home.indexed("a")
    home.do(add_comment, *home.ids("a"), "One")
    with pytest.raises(TooLarge):
        home.do(add_comment, *home.ids("a"), "Two")


def test_a_read_only_console_takes_none(home):
    home.indexed("a")
    with pytest.raises(ReadOnly):
        add_comment(Workspace(read_only=True), home.author, *home.ids("a"), "One")


def test_a_secret_is_masked_in_review_and_a_purge_leaves_none_of_it(home, console):
    folder = home.indexed("other")
    home.do(add_comment, *home.ids("other"), f"Try {PASSWORD} there")
    write(folder / "leak.md", note("leak"))
    home.catch_up()
    home.do(accept, *seen(home, "leak"))
    write(folder / "leak.md", note("leak", body=f"DB_PASSWORD={PASSWORD}\n"))
    home.catch_up()
    home.do(add_comment, *home.ids("leak"), "The quagga must go")
    browser = console.browser
    for path, words in (
        ("/review", "looks like a secret"),
        (f"/memories/{home.memory('other').id}", "Try "),
    ):
        page = browser.get(path).text
        assert words in page
        assert PASSWORD not in page
    home.do(forget, home.ids("leak"))
    home.do(purge, *home.ids("leak"), "leak")
    stored = b"".join(path.read_bytes() for path in home.workspace.folder.glob("recollate.db*"))
    assert PASSWORD.encode() not in stored
    assert b"quagga" not in stored
