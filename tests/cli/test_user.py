import pytest

from recollate.cli.user import RoleName
from recollate.store.tables import Role
from recollate.team.accounts import sign_in_with_password
from recollate.team.guessing import Browser
from recollate.web.access import with_token
from tests.backups import lose_data
from tests.member import PASSWORD, Member


def test_the_first_person_is_an_owner_and_nothing_under_home_is_indexed(home, run, ask):
    home.indexed("a")
    lose_data(home)
    assert ask("user", "list") == {"users": []}
    assert ask("token", "create")["user"] == "You"
    assert run("user", "add", "codex (Bo)", "--json").refusal == "invalid"
    assert run("user", "add", "Ada", "--password-stdin", "--json", piped=b"x").refusal == "invalid"
    assert not home.workspace.is_team

    said = run("user", "add", "Ada", "--role", "viewer").out
    assert "now a team's. 0 sources left it" in said and "role owner" in said
    assert "team's" not in run("user", "add", "Bo").out
    assert [(user["name"], user["role"]) for user in ask("user", "list")["users"]] == [
        ("Ada", "owner"),
        ("Bo", "editor"),
    ]
    assert home.names() == []


def test_someone_who_works_alone_is_asked_first(home, run):
    home.indexed("a")
    assert "no way back" in run("user", "add", "Ada", typed="n\n").err
    assert not home.workspace.is_team
    assert run("user", "add", "Ada", typed="y\n").status == 0


@pytest.mark.parametrize("wrapped", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_password_comes_from_a_pipe_and_then_no_link_is_printed(home, ask, wrapped):
    added = ask("user", "add", "Ada", "--password-stdin", piped=wrapped.format(PASSWORD).encode())
    assert (added["link"], added["has_password"]) == (None, True)
    assert sign_in_with_password(home.workspace, "Ada", PASSWORD, Browser())


def test_a_link_leads_to_the_public_address_or_else_the_running_console(console, ask, monkeypatch):
    client = console.client()
    link = ask("user", "add", "Ada")["link"]
    assert link.startswith(f"{console.url}/password?code=") and client.get(link).is_success
    monkeypatch.setenv("RECOLLATE_URL", "https://example.com/memory/")
    assert ask("user", "reset", "ada")["link"].startswith("https://example.com/memory/password?")
    assert client.get(link).status_code == 404


def test_a_role_changes_and_a_removed_person_can_return(home, run, ask):
    assert list(RoleName) == list(Role)
    Member(home, "Ada"), Member(home, "Bo")
    ask("new", "tabs", "--description", "d", "--scope", "user:Bo", "--text-file", "-", piped=b"x")
    assert ask("user", "role", "bo", "viewer")["role"] == "viewer"
    assert run("user", "role", "Ada", "editor", "--json").refusal == "conflict"
    assert run("user", "remove", "Cy", "--json").refusal == "not_found"
    assert "user:Bo keeps its 1 memory" in run("user", "remove", "Bo").out
    assert [user["name"] for user in ask("user", "list", "--removed")["users"]] == ["Bo"]
    assert home.names() == ["tabs"]
    assert "--returning" in run("user", "add", "Bo").err
    assert ask("user", "add", "Bo", "--returning")["removed"] is None


def test_alone_a_token_is_shown_once_and_can_be_revoked(home, run, ask):
    home.indexed("a")
    secret = run("token", "create", "ci", "--script", "--read-only", "--project", "shop").out
    assert with_token(home.workspace, secret.strip()).why_read_only
    [listed] = ask("token", "list")["tokens"]
    assert (listed["kind"], listed["projects"]) == ("script", ["shop"]) and listed["last_used"]
    assert secret.strip() not in run("token", "list").out + str(listed)
    assert ask("token", "revoke", listed["id"])["revoked"]
    assert ask("token", "list") == {"tokens": []}
    assert run("token", "revoke", "nothing", "--json").refusal == "not_found"
    assert not home.workspace.is_team


def test_in_a_team_a_token_names_its_person_and_may_name_a_project_by_remote(home, run, ask):
    Member(home, "Ada"), Member(home, "Bo")
    assert "--user" in run("token", "create").err
    create = ("token", "create", "--user", "bo", "--project")
    made = ask(*create, "git@example.com:acme/cart.git", "--project", "example.com/acme/cart")
    assert (made["user"], made["kind"], made["projects"]) == ("Bo", "agent", ["cart"])
    assert run(*create, "team", "--json").refusal == "invalid"
    assert run(*create, "nowhere", "--json").refusal == "not_found"
    assert ask("token", "list", "--user", "Ada") == {"tokens": []}
