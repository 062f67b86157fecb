"""`home` is the laptop. The team's server has a HOME and a data folder of its own."""

import asyncio
import json
import os
import stat
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY

from recollate.connect.connections import connection
from recollate.connect.launch import Launch
from recollate.connect.login import TOKEN_VARIABLE
from recollate.connect.registry import CONNECTORS
from recollate.curate.forget import forget
from recollate.curate.preferences import set_preference
from recollate.curate.purging.purge import purge
from tests.agent import listed
from tests.console import Console
from tests.home import TOKEN, Home, git, note, read, write
from tests.mcp_door.test_clients import CODEX, DRAFT, tools_of
from tests.member import Member
from tests.remote_agent import SHOP, RemoteAgent

ORIGIN = "https://ada:hunter2@example.com/Acme/shop.git"


@pytest.fixture
def team(tmp_path):
    team = Home(tmp_path)
    team.ada = Member(team, "Ada")
    with Console(team) as team.console:
        yield team
    team.close()


@pytest.fixture
def join(team, run):
    def join(kind, *options, token=None):
        piped = f"{token or team.ada.token()}\r\n".encode()
        server = ("--server", team.console.url, "--token-stdin")
        return run("connect", kind, *server, *options, piped=piped)

    return join


def clone(home, name="shop", origin=ORIGIN):
    git(folder := home.project(name), "init", "-q")
    git(folder, "remote", "add", "origin", origin)
    return folder


def outcomes(result):
    return {each["name"]: each["outcome"] for each in result.json["imported"]}


def test_every_agent_is_connected_with_the_token_in_one_private_file(home, team, join, run):
    token, url = team.ada.token(), team.console.url
    assert join("claude", token="rcl_wrong").status == 1
    assert join("claude", "--dry-run").status == 0
    assert home.files() == {} and not (home.data / "servers").exists()
    for kind in (connector.kind for connector in CONNECTORS):
        said = join(kind, token=token).out
        assert "acts for Ada" in said and "never reaches the server" in said and token not in said
        agent = connection(home.workspace, kind)
        assert (agent.state, agent.server) == ("connected", url)
    assert not any(token.encode() in data for data in home.files().values())
    files = [path for path in home.data.rglob("*") if path.is_file()]
    holders = [path for path in files if token.encode() in path.read_bytes()]
    assert {(path.parent.name, stat.S_IMODE(path.stat().st_mode)) for path in holders} == {
        ("servers", 0o600)
    }
    assert "already connected" in run("connect", "codex", "--server", f"{url}/mcp/").out
    run("connect", "codex", "--yes")
    assert url not in read(home.path / ".codex/config.toml")
    for connector in CONNECTORS:
        assert run("connect", connector.kind, "--undo").status == 0
    assert home.files() == {} and not any(path.exists() for path in holders)


def test_the_bridge_and_the_hooks_work_by_remote_and_outlast_the_server(home, team, join):
    def hook(event):
        command = [sys.executable, *launch.hook_arguments(event)]
        cwd = json.dumps({"cwd": str(folder)})
        return subprocess.run(command, input=cwd, capture_output=True, text=True, check=True)

    async def walk():
        process = StdioServerParameters(
            command=sys.executable, args=launch.server_arguments, env=dict(os.environ), cwd=folder
        )
        async with Client(process, client_info=CODEX, mode="legacy") as client:
            call = tools_of(client)
            assert listed(await call("index")) == ["theirs"]
            assert "scope shop" in await call("save", **DRAFT)
            assert "secret" in await call(
                "save", refused=True, **DRAFT | {"body": TOKEN}, revision=1
            )
            assert "[shop] db" in hook("start").stdout and hook("compact").stdout == ""
            team.console.stop()
            assert len((await client.list_tools()).tools) == 10
            assert "cannot be reached" in await call("index", refused=True)

    folder = clone(home)
    RemoteAgent(team, Member(team, "Bob")).save("theirs")
    join("codex")
    launch = Launch.of(home.workspace, "codex", team.console.url)
    asyncio.run(walk())
    assert team.changes()[0].author == "codex-mcp-client (Ada)"
    assert "Before a compaction" in RemoteAgent(team, team.ada).checkpoints()
    down = hook("start")
    assert down.stdout == "" and "cannot be reached" in down.stderr


@pytest.mark.parametrize("options", [(), ("--server", "http://127.0.0.1")])
def test_copilot_may_send_a_handshake_after_a_request_that_it_gave_up_on(options):
    envelope = {PROTOCOL_VERSION_META_KEY: "2026-07-28", CLIENT_CAPABILITIES_META_KEY: {}}
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": CODEX.model_dump(exclude_none=True),
    }
    command = [sys.executable, "-m", "recollate", "mcp", "--agent", "copilot", *options]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bridge:
        for method, params in (("server/discover", {"_meta": envelope}), ("initialize", hello)):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=bridge.stdin, flush=True)
            answer = json.loads(bridge.stdout.readline())
    assert answer["result"]["serverInfo"]["name"] == "recollate"


def test_an_import_reports_by_outcome_keeps_dates_and_adds_nothing_twice(home, team, join):
    clone(home)
    facts = {
        "old": "Invoices are numbered by the fiscal year.",
        "known": "Staging is reset every Monday at six.",
        "gone": "Releases need two approvals from the platform group.",
        "taken": "The queue drains before each deploy.",
        "leak": f"The key is {TOKEN}.",
    }
    for name, fact in facts.items():
        write(home.auto_memory() / f"{name}.md", note(name, f"About {name}", fact))
    os.utime(home.auto_memory() / "old.md", (1_700_000_000,) * 2)
    home.remember("diary", project="private")
    bobs = RemoteAgent(team, Member(team, "Bob"), SHOP)
    bobs.save("staging", facts["known"])
    bobs.save("approvals", facts["gone"])
    bobs.save("taken", "Something else entirely.")
    team.do(forget, team.ids("approvals"))

    assert "--import" in join("claude", "--yes").out and "old" not in listed(bobs.index())
    expected = {"known": "same", "gone": "forgotten", "taken": "refused"}
    expected |= {"leak": "secret", "diary": "left"}
    assert outcomes(join("claude", "--import", "--json")) == expected | {"old": "saved"}
    assert "author: claude (Ada)\ndate: 2023-11-14" in bobs.read("old")
    team.do(purge, team.memory("old").id, "old")
    changes = len(team.changes())
    assert "2 same, 1 forgotten, 1 secret, 1 refused, 1 left" in join("claude", "--import").out
    assert len(team.changes()) == changes


def test_an_import_is_held_like_any_save_and_needs_the_right_to_write(home, team, join):
    clone(home)
    home.remember("a")
    assert "read-only" in join("claude", "--import", token=team.ada.token(read_only=True)).err
    set_preference(team.workspace, "review.hold", "all")
    assert outcomes(join("claude", "--import", "--json")) == {"a": "held"}
    assert listed(RemoteAgent(team, team.ada).index()) == []


def test_a_terminal_is_asked_for_each_project_and_an_undo_restores_the_memory(
    home, team, run, monkeypatch
):
    clone(home, "blog", "git@example.com:ada/blog")
    clone(home)
    home.remember("post", project="blog")
    home.remember("a")
    before = home.files()
    monkeypatch.setenv(TOKEN_VARIABLE, team.ada.token())
    result = run("connect", "claude", "--server", team.console.url, typed="y\nn\ny\nn\ny\n")
    assert "Import 1 memory into example.com/ada/blog, for the whole team?" in result.err
    assert [change.author for change in team.changes()] == ["claude (Ada)"]
    assert listed(RemoteAgent(team, team.ada).index()) == ["a"]
    switches = [path for path in home.files() if path.endswith("settings.local.json")]
    assert switches == ["code/shop/.claude/settings.local.json"]
    assert "on again in ~/code/shop" in run("connect", "claude", "--undo").out
    assert home.files() == before


def test_a_script_names_the_projects_to_hand_over(home, join):
    clone(home, "blog", "git@example.com:ada/blog")
    home.remember("post", project="blog")
    home.remember("a")
    result = join(
        "claude", "--import", "--own-memory-off", "--project", shop := clone(home), "--json"
    )
    assert (outcomes(result), result.json["switched_off"]) == ({"a": "saved"}, [str(shop)])


def test_settings_gives_the_command_and_leaves_the_operators_agents_alone(team):
    write(team.path / ".codex/config.toml", "not [toml")
    before, browser = team.files(), team.ada.browser(team.console)
    page = browser.get("/settings/agents").text
    assert f"recollate connect codex --server {team.console.url}<" in page
    assert "Connect…" not in page and "config.toml" not in page
    for method, action in (("GET", "connect"), ("POST", "connect"), ("POST", "disconnect")):
        assert browser.request(method, f"/settings/agents/claude/{action}").status_code == 403
    assert team.files() == before
