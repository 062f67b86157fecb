import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from argon2 import PasswordHasher

from recollate import limits
from recollate.errors import Invalid, NotFound, Refusal
from recollate.store.tables import Person, Role
from recollate.team import accounts, passwords, people, sign_in
from recollate.team.accounts import WrongPassword
from recollate.team.guessing import Browser
from recollate.team.throttle import TooOften
from tests.member import PASSWORD, Member


@pytest.fixture
def ada(home):
    return Member(home, "Ada").with_password()


def enter(home, name="Ada", password=PASSWORD, **browser):
    return accounts.sign_in_with_password(home.workspace, name, password, Browser(**browser))


def is_signed_in(home, entry):
    return sign_in.visitor_for_cookie(home.workspace, entry.cookie) is not None


def stored(member):
    with member.workspace.reading() as session:
        return session.get_one(Person, member.person.id)


def test_a_password_signs_in_however_name_and_letters_are_typed(home):
    Member(home, "Ada").with_password("caf\u00e9 au lait, please")
    assert is_signed_in(home, enter(home, " ADA ", "cafe\u0301 au lait, please"))
    assert not any(b"au lait" in path.read_bytes() for path in home.data.rglob("*.db*"))


def test_an_unknown_name_gets_the_answer_and_the_work_of_a_wrong_password(home, ada, monkeypatch):
    Member(home, "Bo")
    turns, turn = [], passwords._turn
    monkeypatch.setattr(passwords, "_turn", lambda: turns.append(1) or turn())
    for name in ("Ada", "Bo", "Nobody", "", "\ud800"):
        with pytest.raises(WrongPassword):
            enter(home, name, "not the password")
    assert len(turns) == 5


def test_a_weaker_hash_is_replaced_at_the_next_sign_in(home, ada, monkeypatch):
    monkeypatch.setattr(passwords, "_HASHER", PasswordHasher(2, 16, 1))
    enter(home)
    assert stored(ada).password.startswith("$argon2id$v=19$m=16,t=2")
    assert is_signed_in(home, enter(home))


def test_guesses_at_a_name_run_out_but_not_for_a_browser_that_has_signed_in(home, ada):
    mark, anothers = enter(home).mark, Member(home, "Bo").with_password()
    for number in range(limits.GUESSES_A_NAME):
        with pytest.raises(WrongPassword):
            enter(home, "ada", "a wrong guess", address=f"192.0.2.{number}")
    for useless in ("", "made.up", "\u00e9", enter(home, anothers.person.name).mark):
        with pytest.raises(TooOften, match="for this name"):
            enter(home, mark=useless)
    assert is_signed_in(home, enter(home, mark=mark))

    code = accounts.reset_password(home.workspace, ada.person.id)
    entry = accounts.set_password_by_link(home.workspace, code, PASSWORD, Browser())
    assert is_signed_in(home, entry)


def test_guesses_from_one_network_run_out_whatever_the_names(home, ada):
    for number in range(limits.GUESSES_AN_ADDRESS):
        with pytest.raises(WrongPassword):
            enter(home, f"person {number}", address=f"2001:db8::{number}")
    with pytest.raises(TooOften, match="from this address"):
        enter(home, address="2001:db8::ffff")
    assert is_signed_in(home, enter(home, address="2001:db8:1::1"))


def test_right_passwords_use_up_no_guesses(home, ada):
    assert all(is_signed_in(home, enter(home)) for _ in range(limits.GUESSES_A_NAME + 1))


def test_a_full_line_for_hashing_refuses_at_once(home, ada, monkeypatch):
    monkeypatch.setattr(passwords, "_IN_LINE", threading.Semaphore(0))
    with pytest.raises(TooOften, match="at once"):
        enter(home)


def test_a_reset_ends_the_password_the_sign_ins_and_earlier_links(home, ada):
    workspace, before = home.workspace, enter(home)
    earlier, code = (accounts.reset_password(workspace, ada.person.id) for _ in range(2))
    assert not is_signed_in(home, before)
    with pytest.raises(WrongPassword):
        enter(home)
    with pytest.raises(NotFound):
        accounts.set_password_by_link(workspace, earlier, PASSWORD, Browser())
    with pytest.raises(Invalid, match="at least 10"):
        accounts.set_password_by_link(workspace, code, "short", Browser())
    assert sign_in.trade_link_code(workspace, code) is None

    def use(_):
        try:
            return accounts.set_password_by_link(workspace, code, PASSWORD, Browser())
        except Refusal:
            return None

    with ThreadPoolExecutor() as pool:
        [entry] = filter(None, pool.map(use, range(4)))
    assert is_signed_in(home, entry)


@pytest.mark.parametrize("is_removed", [True, False], ids=["removed", "made an editor"])
def test_a_reset_link_ends_when_its_maker_is_no_longer_an_owner(home, ada, is_removed):
    workspace, eve = home.workspace, Member(home, "Eve", Role.OWNER).person
    eves = accounts.reset_password(workspace, ada.person.id, by=eve.id)
    adas = accounts.reset_password(workspace, Member(home, "Bob").person.id, by=ada.person.id)
    if is_removed:
        people.remove_person(workspace, eve.id)
    else:
        people.set_role(workspace, eve.id, Role.EDITOR)
    with workspace.reading() as session:
        assert accounts.person_for_link(session, adas).name == "Bob"
        with pytest.raises(NotFound):
            accounts.person_for_link(session, eves)
    with pytest.raises(Refusal):
        accounts.reset_password(workspace, ada.person.id, by=eve.id)


def test_a_new_password_takes_the_old_one_and_signs_the_other_browsers_out(home, ada):
    here, there = enter(home), enter(home)
    new = ("another long phrase", Browser(), here.cookie)
    with pytest.raises(Invalid, match="current password is wrong"):
        accounts.change_password(ada.view, stored(ada), "a wrong guess", *new)
    accounts.change_password(ada.view, stored(ada), PASSWORD, *new)
    assert (is_signed_in(home, here), is_signed_in(home, there)) == (True, False)
    assert is_signed_in(home, enter(home, password=new[0]))


def test_a_sign_in_expires_and_only_its_person_revokes_it(home, ada, monkeypatch):
    entry, bo = enter(home), Member(home, "Bo")
    with home.workspace.reading() as session:
        [row] = sign_in.sign_ins_of(session, ada.person.id)
    with pytest.raises(NotFound):
        sign_in.revoke_sign_in(home.workspace, bo.person.id, row.digest)
    sign_in.revoke_sign_in(home.workspace, ada.person.id, row.digest)
    assert not is_signed_in(home, entry)
    monkeypatch.setattr(sign_in, "TEAM_COOKIE_SECONDS", -1)
    assert not is_signed_in(home, enter(home))
