from concurrent.futures import ThreadPoolExecutor

import pytest

from recollate.team import sign_in, tokens


def test_a_link_signs_in_once_however_many_try_it(home):
    code = sign_in.new_link_code(home.workspace)
    with ThreadPoolExecutor() as pool:
        tries = pool.map(lambda _: sign_in.trade_link_code(home.workspace, code), range(4))
    [cookie] = filter(None, tries)
    home.close()
    assert sign_in.visitor_for_cookie(home.workspace, cookie).person.id == home.workspace.owner_id
    sign_in.sign_out(home.workspace, cookie)
    assert sign_in.visitor_for_cookie(home.workspace, cookie) is None


def test_an_expired_link_signs_nobody_in(home, monkeypatch):
    monkeypatch.setattr(sign_in, "LINK_SECONDS", -1)
    assert sign_in.trade_link_code(home.workspace, sign_in.new_link_code(home.workspace)) is None


def test_link_cookie_and_token_do_not_stand_in_for_each_other_and_are_not_stored(home, monkeypatch):
    monkeypatch.setenv("RECOLLATE_TOKEN", "owners-token")
    workspace = home.workspace
    cookie = sign_in.trade_link_code(workspace, sign_in.new_link_code(workspace))
    secrets = [sign_in.new_link_code(workspace), cookie, "owners-token"]
    doors = [sign_in.trade_link_code, sign_in.visitor_for_cookie, tokens.visitor_for_token]
    for own, door in zip(secrets, doors, strict=True):
        assert [secret for secret in secrets if door(workspace, secret)] == [own]
    stored = b"".join(path.read_bytes() for path in home.data.rglob("*.db*"))
    assert not any(secret.encode() in stored for secret in secrets)


@pytest.mark.parametrize("token", ["", " ", "é\ud800"])
def test_with_no_token_set_none_is_accepted(home, token):
    assert tokens.visitor_for_token(home.workspace, token) is None
