import json
import subprocess
import sys
from contextlib import contextmanager

import httpx

from recollate.store.tables import Role
from tests.console import Console, eventually
from tests.member import Member


@contextmanager
def serving(*options):
    """Yields the process. What it printed after the first line is read once it has stopped."""
    command = [sys.executable, "-m", "recollate", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def greeting(*options):
    with serving(*options) as process:
        first = process.stdout.readline()
        process.terminate()
        return first + process.stdout.read()


def test_a_new_team_is_told_how_to_make_its_first_owner_and_gets_no_link(home, monkeypatch):
    monkeypatch.setenv("RECOLLATE_TEAM", "1")
    monkeypatch.setenv("RECOLLATE_COMMAND", "docker compose exec recollate recollate")
    words = greeting()
    assert "\n  docker compose exec recollate recollate user add NAME\n" in words
    assert "code=" not in words
    assert home.workspace.is_team


def test_a_team_gets_no_link_without_the_option_either(home, run, ask):
    Member(home, "Ada", Role.OWNER)
    with Console(home) as console:
        expected = {"url": console.url, "link": None, "first_owner": None}
        assert ask("serve") == expected
        assert run("link", "--json").refusal == "forbidden"


def test_each_further_team_without_an_owner_is_named_in_the_log(home, console, ask):
    ask("workspace", "add", "shop", "--team")
    assert console.url
    eventually(lambda: "recollate user add NAME --workspace shop" in console.log.read_text())
    console.client().get("/w/shop/memories")
    eventually(lambda: '"workspace": "shop", "method": "GET"' in console.log.read_text())


def test_the_service_prints_no_link_and_takes_over_when_a_console_stops(home, console):
    assert console.url
    with serving("--service", "--json") as service:
        console.stop()
        ready = json.loads(service.stdout.readline())
        assert ready["link"] is None
        assert httpx.get(ready["url"] + "/healthz", trust_env=False).text == "ok"
    assert not home.workspace.is_team
