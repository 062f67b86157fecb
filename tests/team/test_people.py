import time

import pytest

from recollate.errors import Conflict, Forbidden, Invalid, NotFound
from recollate.store.scopes import tracked_sources, user_scope
from recollate.store.tables import Role
from recollate.team import invitations, people, sign_in, tokens
from recollate.team.guessing import Browser
from tests.member import PASSWORD, Member


def join(home, code, name):
    entry = invitations.accept(home.workspace, code, name, PASSWORD, Browser())
    return sign_in.visitor_for_cookie(home.workspace, entry.cookie)


def test_the_last_owner_stays(home):
    ada, bo = Member(home, "Ada", Role.VIEWER), Member(home, "Bo", Role.OWNER)
    people.remove_person(home.workspace, bo.person.id)
    with pytest.raises(Conflict, match="last owner"):
        people.remove_person(home.workspace, ada.person.id)
    with pytest.raises(Conflict, match="last owner"):
        people.set_role(home.workspace, ada.person.id, Role.EDITOR)


def test_when_the_first_owner_goes_the_operator_acts_as_the_next(home, monkeypatch):
    monkeypatch.setenv("RECOLLATE_TOKEN", "operators")
    ada, _, _ = Member(home, "Ada"), Member(home, "Bo"), Member(home, "Cy", Role.OWNER)
    people.remove_person(home.workspace, ada.person.id)
    assert tokens.visitor_for_token(home.workspace, "operators").person.name == "Cy"
    with home.workspace.reading() as session:
        assert user_scope(session).name == "user:Cy"


def test_removing_ends_all_access_for_good_and_keeps_the_name_taken(home):
    workspace, _, bo = home.workspace, Member(home, "Ada"), Member(home, "Bo", Role.OWNER)
    cookie = sign_in.trade_link_code(workspace, sign_in.new_link_code(workspace, bo.person.id))
    token, code = bo.token(), invitations.invite(workspace, bo.person.id, Role.OWNER)
    people.remove_person(workspace, bo.person.id)
    with pytest.raises(people.NameOfTheRemoved):
        Member(home, "BO")
    assert people.bring_back(workspace, "bo", Role.EDITOR).id == bo.person.id
    assert sign_in.visitor_for_cookie(workspace, cookie) is None
    assert tokens.visitor_for_token(workspace, token) is None
    with pytest.raises(NotFound):
        join(home, code, "Cy")


def test_an_invitation_lets_one_person_in_with_its_role_and_a_store_of_their_own(home):
    code = invitations.invite(home.workspace, Member(home, "Ada").person.id, Role.VIEWER)
    with pytest.raises(Conflict, match="already called “Ada”"):
        join(home, code, "ada")
    bo = join(home, code, "Bo")
    assert (bo.person.name, bo.role) == ("Bo", Role.VIEWER)
    with bo.view_of(home.workspace).reading() as session:
        assert tracked_sources(session, user_scope(session).id)
    with pytest.raises(NotFound):
        join(home, code, "Cy")
    assert not any(code.encode() in path.read_bytes() for path in home.data.rglob("*.db*"))


def test_an_invitation_ends_when_revoked_or_expired_or_its_owner_steps_down(home, monkeypatch):
    workspace, ada, bo = home.workspace, Member(home, "Ada"), Member(home, "Bo", Role.OWNER)
    codes = [invitations.invite(workspace, ada.person.id, Role.EDITOR, days) for days in (1, 9)]
    codes.append(invitations.invite(workspace, bo.person.id, Role.OWNER, 30))
    people.set_role(workspace, bo.person.id, Role.EDITOR)
    with pytest.raises(Forbidden):
        invitations.invite(workspace, bo.person.id, Role.OWNER)
    with pytest.raises(Invalid):
        invitations.invite(workspace, ada.person.id, Role.OWNER, 31)
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    with workspace.reading() as session:
        [still_open] = invitations.open_invitations(session)
    invitations.revoke_invitation(workspace, still_open.id)
    for code in codes:
        with pytest.raises(NotFound):
            join(home, code, "Cy")
