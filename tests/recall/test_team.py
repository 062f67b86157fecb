import re

import pytest
from sqlmodel import select

from recollate import limits
from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.preferences import AGENTS_ENABLED, set_preference
from recollate.curate.remote_projects import project_of_remote
from recollate.curate.workspace import ReadOnly
from recollate.errors import Forbidden, Invalid, NotFound, Refusal, TooLarge
from recollate.recall import tidy
from recollate.recall.caller import Reception, SwitchedOff
from recollate.store.scopes import all_scopes, find_scope
from recollate.store.tables import Alias, Role
from recollate.suggest.tidy.draft import Draft
from tests.agent import Agent, listed, switch_on
from tests.home import TOKEN, git, note, write
from tests.member import Member
from tests.model import NEW, OLD, patch_draft
from tests.remote_agent import SHOP, RemoteAgent

BLOG = "https://example.com/acme/blog"


@pytest.fixture
def ada(home):
    return Member(home, "Ada", Role.OWNER)


@pytest.fixture
def bob(home, ada):
    return Member(home, "Bob")


def projects(home):
    with home.workspace.reading() as session:
        return [scope.name for scope in all_scopes(session) if scope.kind == "project"]


def test_user_is_each_persons_own_and_team_reaches_everyone(home, ada, bob):
    adas, bobs = RemoteAgent(home, ada), RemoteAgent(home, bob, BLOG)
    assert "scope user" in bobs.save("tabs", "Bob indents with tabs.", scope="user")
    assert "scope team" in bobs.save("friday", "Nobody deploys on a Friday.", scope="team")
    assert home.changes()[0].author == "claude-code (Bob)"
    assert "- [team] friday" in adas.index() and listed(adas.index()) == ["friday"]
    assert listed(adas.search("friday")) == ["friday"] and listed(adas.search("tabs")) == []
    assert "scope: team" in adas.read("friday", "team")
    with pytest.raises(NotFound):
        adas.read(home.memory("tabs").id)
    assert projects(home) == []


def test_a_persons_own_note_does_not_keep_it_from_the_others(home, ada):
    agent, fact = RemoteAgent(home, ada), "Staging is reset every Monday at six."
    assert "Saved" in agent.save("mine", fact, scope="user")
    assert "Saved" in agent.save("ours", fact)
    assert "Saved" in agent.save("everyones", fact, scope="team")
    assert "already stored" in RemoteAgent(home, ada, BLOG).save("again", fact)


def test_a_first_save_that_is_not_kept_leaves_no_project(home, ada, bob):
    agent, fact = RemoteAgent(home, bob), "Staging is reset every Monday at six."
    agent.save("everyones", fact, scope="team")
    assert "already stored" in agent.save("again", fact)
    for wrong in ({"body": TOKEN}, {"scope": "blog"}, {"supersedes": "nothing"}):
        with pytest.raises(Refusal):
            agent.save("db", **wrong)
    assert projects(home) == []
    assert "scope shop" in agent.save("db")
    assert (projects(home), listed(agent.search("db"))) == (["shop"], ["db"])


def test_clones_share_a_project_by_any_spelling_and_no_login_is_kept(home, ada, bob):
    spelled = "https://bob:hunter2@Example.com:8443/Acme/Shop.git/"
    assert listed(RemoteAgent(home, bob, spelled).index()) == [] and projects(home) == []
    assert "scope shop" in RemoteAgent(home, bob, spelled).save("db")
    assert listed(RemoteAgent(home, ada).index()) == ["db"]
    assert listed(RemoteAgent(home, ada, None, project=SHOP).index()) == ["db"]
    assert "scope other/shop" in RemoteAgent(home, ada, "example.com/other/shop").save("db")
    with home.workspace.reading() as session:
        assert find_scope(session, SHOP).name == "shop"
        assert "hunter2" not in " ".join(session.exec(select(Alias.value)))
        with pytest.raises(NotFound, match=r"“example\.com/nowhere”"):
            find_scope(session, "https://bob:hunter2@example.com/nowhere")


def test_an_agent_on_the_server_is_the_first_owners_and_goes_by_its_remote(home, ada, bob):
    git(folder := home.path, "init", "-q", "clone")
    git(folder / "clone", "remote", "add", "origin", SHOP)
    RemoteAgent(home, bob).save("bobs", scope="user")
    Agent(home, "codex", folder / "clone").save("db")
    assert home.changes()[0].author == "codex (Ada)"
    assert listed(Agent(home, "codex", folder / "clone").index()) == ["db"]
    assert sorted(listed(RemoteAgent(home, bob).index())) == ["bobs", "db"]


@pytest.mark.parametrize("first", ["checkout", "laptop"])
def test_a_checkout_in_the_roots_is_the_same_project(home, ada, tmp_path, first):
    agent = RemoteAgent(home, ada)
    if first == "laptop":
        agent.save("db")
    write(tmp_path / "main/.claude/agent-memory/reviewer/committed.md", note("committed"))
    git(tmp_path / "main", "init", "-q")
    git(tmp_path / "main", "remote", "add", "origin", "https://example.com/acme/shop")
    set_preference(home.workspace, "sources.roots", str(tmp_path))
    home.catch_up()
    agent.save("db")
    assert sorted(listed(agent.index())) == ["committed", "db"] and len(projects(home)) == 1


def test_with_no_remote_a_save_stays_with_its_person_and_says_so(home, ada, bob):
    agent = RemoteAgent(home, ada, None)
    assert "only this user's agents" in agent.save("db")
    agent.checkpoint("Before the merger")
    with pytest.raises(Invalid, match="no project"):
        agent.save("other", scope="project")
    bobs = RemoteAgent(home, bob, None)
    assert listed(bobs.index()) == [] and "merger" not in bobs.checkpoints()


def test_no_client_of_a_team_names_a_project_by_the_servers_paths(home):
    home.indexed("a")
    ada = Member(home, "Ada")
    with pytest.raises(NotFound, match="git remote"):
        RemoteAgent(home, ada, None, project=str(home.project())).index()


def test_remotes_add_projects_only_up_to_the_limit(home, ada, monkeypatch):
    monkeypatch.setattr(limits, "REMOTE_PROJECTS", 1)
    assert project_of_remote(home.workspace, "example.com/acme/team").name == "acme/team"
    with pytest.raises(TooLarge, match="1 projects"):
        RemoteAgent(home, ada).save("db")


@pytest.mark.parametrize("who", ["viewer", "read-only token"])
def test_those_who_only_read_change_nothing(home, ada, who):
    RemoteAgent(home, ada).save("db")
    member = Member(home, "Vic", Role.VIEWER) if who == "viewer" else ada
    agent = RemoteAgent(home, member, read_only=who != "viewer")
    assert "all the text" in agent.read("db") and home.memory("db").uses == 0
    for attempt in (
        lambda: agent.save("new"),
        lambda: RemoteAgent(home, member, BLOG, read_only=True).save("new"),
        lambda: agent.patch("db", ("all", "some")),
        lambda: agent.feedback("db", "useful"),
        lambda: agent.feedback("db", "wrong"),
        lambda: agent.forget("db"),
        lambda: agent.checkpoint("Now"),
        lambda: agent.call(tidy.next_page, None),
        lambda: agent.call(tidy.suggest, "topic", None),
    ):
        with pytest.raises(ReadOnly):
            attempt()
    assert projects(home) == ["shop"]


def test_a_limited_token_writes_only_in_its_projects_and_learns_of_no_other(home, ada):
    def refusal(remote=None, project=None):
        with pytest.raises(Refusal) as refused:
            RemoteAgent(home, ada, remote, project=project, project_ids=only).save("new")
        return str(refused.value).replace("blog", "nowhere")

    RemoteAgent(home, ada, BLOG).save("quokka")
    RemoteAgent(home, ada).save("friday", "Nobody deploys on a Friday.", scope="team")
    ada.do(save_checkpoint, "Before the blog moves")
    only = [project_of_remote(home.workspace, SHOP).id]
    agent = RemoteAgent(home, ada, project_ids=only)
    agent.save("db")
    agent.checkpoint("Mine")
    assert "Mine" in agent.checkpoints() and "blog" not in agent.checkpoints()
    assert listed(RemoteAgent(home, ada, BLOG, project_ids=only).index()) == ["friday"]
    assert refusal(BLOG) == refusal(BLOG.replace("blog", "nowhere"))
    assert refusal(project="blog") == refusal(project="nowhere")
    for attempt in (
        lambda: agent.save("wide", "All builds run on ARM.", scope="team"),
        lambda: agent.feedback("friday", "not_useful"),
        lambda: agent.feedback("friday", "wrong"),
        lambda: RemoteAgent(home, ada, None, project_ids=only).checkpoint("Wide"),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_a_limited_token_tidies_only_its_own_project(home, ada):
    for remote, scope in ((BLOG, None), (SHOP, "team")):
        RemoteAgent(home, ada, remote).save(
            f"quokka-{scope}", f"Quokkas sleep in {remote}.", scope=scope
        )
    agent = RemoteAgent(home, ada, project_ids=[project_of_remote(home.workspace, SHOP).id])
    agent.save("old", OLD)
    agent.save("new", NEW)
    page = agent.call(tidy.next_page, None)
    cursor, topic = re.search(r'cursor "((\w+)\.end)"', page).groups()
    assert "blog" not in page
    assert "waits under" in agent.call(tidy.suggest, topic, Draft(**patch_draft(home)))
    assert "No topic is left" in agent.call(tidy.next_page, cursor)


def test_each_persons_agent_has_a_voice_of_its_own(home, ada, bob):
    RemoteAgent(home, ada).save("db")
    for member in (ada, ada, bob):
        RemoteAgent(home, member).feedback("db", "useful")
    assert home.memory("db").liked == 2


def test_an_owner_can_switch_the_tools_off(home, ada):
    set_preference(home.workspace, AGENTS_ENABLED, "off")
    with pytest.raises(SwitchedOff):
        RemoteAgent(home, ada).index()


def test_a_local_agents_view_narrows_as_soon_as_a_team_is_founded(home):
    switch_on(home)
    reception, folder = Reception(home.workspace), str(home.project())

    def sight():
        return reception.view_for(reception.in_folder("codex", None, folder)).sight

    assert [sight() for _ in range(3)] == [None] * 3
    Member(home, "Ada", Role.OWNER)
    assert not sight().sees_other_people
