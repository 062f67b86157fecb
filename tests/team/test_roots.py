import pytest

from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import correct
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact, parse_mode
from recollate.curate.correct.record import Correcting
from recollate.curate.new import create
from recollate.curate.preferences import set_preference
from recollate.curate.roots import ROOTS
from recollate.curate.sources import FolderKind, add_folder
from recollate.curate.workspace import Workspace
from recollate.errors import Forbidden, Invalid
from recollate.files.document import Fields
from recollate.next_session.arrival import check_correction
from recollate.next_session.folders import session_folders
from recollate.next_session.foresee import foresee
from recollate.store import history, memories, scopes
from recollate.store.checkpoints import list_checkpoints
from recollate.store.tables import Role, Scope, ScopeKind
from recollate.team.founding import found_team
from tests.agent import Agent, switch_on
from tests.holding import held, hold
from tests.home import git, note, write
from tests.member import Member


@pytest.fixture
def root(home):
    checkout = home.data.parent / "checkouts" / "shop"
    write(checkout / "docs/project_notes/key_facts.md", "# Facts\n\nThe port is 8080.\n")
    git(checkout, "init")
    set_preference(home.workspace, ROOTS, str(checkout.parent))
    return checkout.parent


def names_in(workspace):
    catch_up(workspace)
    with workspace.reading() as session:
        return sorted(m.name for m in memories.list_memories(session, memories.MemoryFilter()))


def test_a_team_finds_the_checkouts_in_its_roots_and_nothing_under_home(home, root):
    home.remember("private", project="diary")
    write(home.path / ".claude/CLAUDE.md", "Call me by my first name.\n")
    write(root.parent / "CLAUDE.md", "Above the root.\n")
    assert found_team(home.workspace) == 0
    assert names_in(home.workspace) == ["Facts"]
    assert not any(path.is_relative_to(home.path) for path in home.sources())


def test_what_one_person_had_leaves_and_the_team_cannot_read_its_history(home):
    write(home.indexed("private") / "stray.md", note("stray"))
    home.catch_up()
    assert home.suggestions()
    before = home.files()
    assert found_team(home.workspace) == 1
    Member(home, "Ada", Role.OWNER)
    with Member(home, "Bo").view.reading() as session:
        assert memories.count_memories(session) == 0
        assert history.list_changes(session, history.ChangeFilter()) == []
    assert names_in(home.workspace) == home.suggestions() == []
    assert home.files() == before


def test_the_team_learns_only_of_the_projects_that_have_shared_memory(home):
    home.indexed("private", project="diary")
    home.indexed("kept")
    agent = Agent(home)
    agent.save("shared")
    Agent(home, folder=home.project("diary")).checkpoint("In the diary")
    hold(home)
    agent.patch("kept", ("The text", "The words"))
    Member(home, "Ada", Role.OWNER)
    bo = Member(home, "Bo")
    with bo.view.reading() as session:
        assert [scope.name for scope in scopes.all_scopes(session)] == ["user:Bo", "team", "shop"]
        assert list_checkpoints(session) == []
    assert held(home) and not held(home, bo.view)
    assert names_in(bo.view) == ["shared"]


def test_a_folder_outside_the_roots_is_refused_whether_or_not_it_exists(home, root):
    found_team(home.workspace)
    (root / "link").symlink_to(home.remember("private"))
    for path in (home.path, "/no/such/folder", root / "link", root / "..", "~"):
        with pytest.raises(Forbidden, match="roots"):
            add_folder(home.workspace, str(path))


def test_the_data_folder_is_in_no_root(home):
    set_preference(home.workspace, ROOTS, str(home.data.parent))
    found_team(home.workspace)
    with pytest.raises(Forbidden):
        add_folder(home.workspace, str(home.data))


def test_no_link_or_import_leads_out_of_the_roots(home, root):
    outside = write(home.path / "diary.md", note("diary", body="Dear diary.\n"))
    write(root / "notes/a.md", note("a"))
    (root / "notes/b.md").symlink_to(outside)
    write(root / "plain/CLAUDE.md", f"Be brief.\n\n@{outside}\n")
    found_team(home.workspace)
    add_folder(home.workspace, str(root / "notes"), FolderKind.FOLDER)
    assert "diary" not in names_in(home.workspace)
    assert home.search("dear") == []
    loaded = "".join(e.text for e in foresee(home.workspace, "claude", str(root / "plain")).loaded)
    assert "Be brief" in loaded
    assert "Dear diary" not in loaded


def test_a_source_leaves_with_its_root_and_returns_with_it(home, root):
    found_team(home.workspace)
    assert names_in(home.workspace) == ["Facts"]
    set_preference(home.workspace, ROOTS, "")
    assert names_in(home.workspace) == []
    set_preference(home.workspace, ROOTS, str(root))
    assert names_in(home.workspace) == ["Facts"]


def test_the_variable_gives_each_workspace_roots_of_its_own(home, monkeypatch):
    monkeypatch.setenv("RECOLLATE_ROOTS", "/srv/one:/srv/{workspace}")
    for name in ("default", "lab"):
        found_team(workspace := Workspace(name=name))
        workspace.close()
    monkeypatch.setenv("RECOLLATE_ROOTS", "checkouts")
    with pytest.raises(Invalid, match="RECOLLATE_ROOTS"):
        Workspace()
    monkeypatch.delenv("RECOLLATE_ROOTS")
    assert home.workspace.machine.roots == ("/srv/one", "/srv/default")
    assert Workspace(name="lab").machine.roots == ("/srv/lab",)


def test_a_second_workspace_holds_only_what_is_added_to_it(home):
    home.remember("a")
    home.remember("b", project="blog")
    write(home.path / ".claude/CLAUDE.md", "Call me by my first name.\n")
    second = Workspace(name="second")
    assert names_in(second) == []
    add_folder(second, str(home.project("blog")), FolderKind.PROJECT)
    assert names_in(second) == ["b"]


def test_a_project_without_a_checkout_has_a_next_session_and_can_be_corrected(home):
    ada, bo = Member(home, "Ada", Role.OWNER), Member(home, "Bo")
    switch_on(home)
    with home.workspace.writing() as session:
        session.add(Scope(id="far", kind=ScopeKind.PROJECT, name="far"))
    home.catch_up()
    for member, scope in ((ada, "user"), (bo, "user"), (bo, "team"), (bo, "far")):
        with member.view.reading() as session:
            scope_id = scopes.find_scope(session, scope).id
        name, claim = f"{member.person.name}-{scope}", "The port is 8080"
        member.do(create, scope_id, Fields(name, claim, "project", f"{claim}.\n"))
    fact = Fact("The port is 8080", "The port is 9090", "the config")
    wanted = Correcting(fact, coverage_for(bo.view, "far"), parse_mode(""))
    change_id = bo.do(correct, wanted, Choices()).outcome.change_id
    assert all(each.has_arrived for each in check_correction(bo.view, change_id).arrivals)
    assert "9090" not in home.memory("Ada-user").description
    with bo.view.reading() as session:
        [folder] = session_folders(bo.view, session)
    [index] = foresee(bo.view, "codex", folder).loaded
    assert index.text.count("9090") == 3
    assert "Ada-user" not in index.text
