"""What one person, or a limited token, does must neither reach nor miss what is out of sight."""

from pathlib import Path

import pytest

from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import correct
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.record import Correcting
from recollate.curate.move import move
from recollate.curate.preferences import MODELS_FOLDER, TIDY_URL, USE_MODELS, set_preference
from recollate.curate.rate import rate
from recollate.curate.revert import revert
from recollate.curate.secrecy import mark_false_alarm, withdraw_false_alarm
from recollate.errors import Forbidden, NotFound
from recollate.shapes.checkpoints import CheckpointList
from recollate.standing import Verdict
from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.suggest import decide
from recollate.suggest.undo import undo
from recollate.team.tokens import visitor_for_token
from tests.correcting import RIGHT, WRONG
from tests.home import append, read
from tests.member import Member
from tests.remote_agent import RemoteAgent


@pytest.fixture
def ada(home):
    return Member(home, "Ada", Role.OWNER)


@pytest.fixture
def bo(home, ada):
    return Member(home, "Bo")


@pytest.mark.parametrize(
    "name, value", [(TIDY_URL, "http://localhost/v1"), (MODELS_FOLDER, "/srv"), (USE_MODELS, "no")]
)
def test_only_the_operator_aims_the_servers_network_files_and_key(home, ada, name, value):
    with pytest.raises(Forbidden, match=f"settings set {name}"):
        set_preference(ada.view, name, value)
    set_preference(home.workspace, name, value)


def test_an_owners_pages_offer_only_the_settings_that_are_theirs(home, ada, console):
    browser = ada.browser(console)
    pages = browser.get("/suggestions/tidy-up").text + browser.get("/settings/suggestions").text
    assert 'name="tidy.url"' not in pages
    assert "Save the folder" not in pages
    saved = browser.post("/suggestions/tidy-up/settings", data={"tidy.every_hours": "24"})
    assert saved.is_success


@pytest.mark.parametrize("scope, is_quoted", [("user", False), ("team", True)])
def test_a_correction_of_ones_own_memory_is_quoted_in_no_other_scope(
    home, ada, bo, scope, is_quoted
):
    RemoteAgent(home, bo).save("first", f"{WRONG}.", scope=scope)
    wanted = Correcting(Fact(WRONG, RIGHT, "the config", ""), coverage_for(bo.view, scope))
    bo.do(correct, wanted, Choices())
    RemoteAgent(home, ada).save("second", "It serves the cart to the phones.")
    append(Path(home.memory("second").path), f"\n{WRONG}.\n")
    home.catch_up()
    assert any(RIGHT in str(each.fixes) for each in home.suggestions(doubtful=None)) == is_quoted


def test_a_checkpoint_comes_after_changes_that_its_maker_cannot_see(home, ada, bo):
    RemoteAgent(home, ada).save("tabs", scope="user")
    ada.do(restore_checkpoint, bo.do(save_checkpoint, "Before").id)
    assert home.names() == ["tabs"]


def test_a_false_alarm_and_its_withdrawal_hold_in_everybodys_scope(home, ada, bo):
    RemoteAgent(home, ada).save("login", scope="user")
    append(path := Path(home.memory("login").path), "\npassword: " + "Zq7!xk29" + "Lmw04pB\n")
    home.catch_up()
    with home.workspace.reading() as session:
        [seen] = home.workspace.guard(session).sightings(read(path).encode())
    bo.do(mark_false_alarm, seen.fingerprint, seen.kind)
    assert not home.memory("login").withheld
    withdraw_false_alarm(bo.view, seen.fingerprint)
    assert home.memory("login").withheld


def test_what_leads_into_another_persons_scope_is_refused_with_the_cause(home, ada, bo):
    RemoteAgent(home, ada).save("tabs", scope="user")
    moved = ada.do(move, home.ids("tabs"), home.scope("team").id)
    with pytest.raises(NotFound, match="cannot see"):
        bo.do(revert, moved.change_id)


def test_a_limited_script_decides_nothing_beyond_its_projects(home, ada):
    agent = RemoteAgent(home, ada)
    agent.save("tabs"), agent.save("wide", "It is told in [[nowhere]].", scope="team")
    wide = [next(each.id for each in home.suggestions() if each.scope_id == home.scope("team").id)]
    ada.do(save_checkpoint, "Of another project")
    token = ada.token(kind=TokenKind.SCRIPT, project_ids=[home.scope().id])
    script = visitor_for_token(home.workspace, token)
    view = script.view_of(home.workspace)
    for action, *arguments in (
        (rate, *home.ids("wide"), Verdict.CONFIRMED),
        (decide.reject, wide),
        (decide.snooze, wide),
        (undo, wide),
        (save_checkpoint, "Seen by all"),
    ):
        with pytest.raises(Forbidden):
            action(view, script.author, *arguments)
    rate(view, script.author, *home.ids("tabs"), Verdict.CONFIRMED)
    with view.reading() as session:
        assert CheckpointList.of(session, None).checkpoints == []
