import asyncio
import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from mcp.shared.exceptions import MCPError

from recollate.curate.preferences import USE_MODELS
from recollate.store.settings import put_setting
from recollate.team.accounts import reset_password
from recollate.team.passwords import hash_new_password
from tests.console import eventually
from tests.home import note, write
from tests.mcp_door.test_clients import over_http, tools_of
from tests.member import Member

WORD = "wombat"
FAULTS = f"""
import logging, threading, warnings
from recollate import logs
logs.start()
word = "{WORD}"
library = logging.getLogger("library")
library.addHandler(logging.StreamHandler())
library.warning(f"no {{word}}")
library.error("no %d", word)
warnings.warn(word)
logging.getLogger("recollate.x").warning("No %s", word)
class Litter:
    def __del__(self):
        raise KeyError(word)
Litter()
thread = threading.Thread(target=open, args=[word], name=word)
thread.start()
thread.join()
try:
    int(word)
except ValueError as error:
    error.add_note(word)
    raise ExceptionGroup(word, [KeyError(word)])
"""


def lines_of(console):
    """Takes them out, since a console whose log holds a traceback fails its test."""
    console.process.terminate()
    console.process.wait(30)
    text = console.log.read_text()
    console.log.write_text("")
    assert WORD not in text.lower()
    return [json.loads(line) for line in text.splitlines()], text


def test_a_teams_log_says_who_did_what_in_none_of_their_words(home, console):
    ada = Member(home, f"Ada {WORD}")
    reset_password(home.workspace, ada.person.id, hash_new_password(WORD * 3))
    token, link = ada.token(), ada.link(console)
    guest, agent = console.client(), {"Authorization": f"Bearer {token}"}
    fields = {"name": WORD, "description": WORD, "text": WORD}

    async def use_tools():
        async with over_http(console, "auto", headers=agent) as client:
            await tools_of(client)("read", refused=True, name=f"no-{WORD}")
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool(WORD, {WORD: WORD})
            await client.call_tool("memory_search", {"query": [WORD]})

    guest.post("/sign-in", data={"name": WORD, "password": WORD})
    guest.post("/sign-in", data={"name": ada.person.name, "password": WORD * 3})
    console.client().get(link)
    assert console.api.post("/api/v1/memories", json=fields).status_code == 201
    console.api.get(f"/api/v1/memories/{WORD}?q={WORD}")
    guest.get("/api/v1/memories", headers=agent)
    guest.request(WORD.upper(), f"/{WORD}")
    for path in (f"/w/{WORD}/memories", f"/static/{WORD}", "/healthz"):
        guest.get(path)
    guest.get("/memories", headers={"Host": WORD})
    guest.post("/mcp", content=WORD, headers=agent | {"Mcp-Session-Id": WORD})
    asyncio.run(use_tools())
    with socket.create_connection(("127.0.0.1", guest.base_url.port)) as raw:
        raw.sendall(f"{WORD} {WORD}\r\n\r\n".encode())
        raw.recv(100)
    with closing(sqlite3.connect(home.workspace.folder / "recollate.db")) as database:
        abort = f"SELECT RAISE(ABORT, '{WORD}')"
        database.execute(f"CREATE TRIGGER t BEFORE INSERT ON memory BEGIN {abort}; END")
    crash = console.api.post("/api/v1/memories", json=fields | {"name": f"{WORD}-2"})
    assert crash.status_code == 500

    lines, text = lines_of(console)

    def told(**keys):
        return [line for line in lines if keys.items() <= line.items()]

    assert not any(secret in text for secret in (token, link.partition("=")[2], str(home.data)))
    assert (lines[0]["event"], lines[-1]["event"]) == ("Started", "Stopped")
    assert len(told(event="Signed in", person=ada.person.id, workspace="default")) == 2
    assert told(route="/sign-in", method="POST", refusal="unauthorized")
    assert told(route="/api/v1/memories/{ref:path}", status=200)[0]["ms"] > 0
    assert told(route="/api/v1/memories", refusal="forbidden", person=ada.person.id)[0]["token"]
    assert told(route="/mcp", refusal="not_found", person=ada.person.id)
    assert told(route="/api/v1/memories", status=500)
    assert not told(route="/healthz")
    errors = [error for line in lines for error in line.get("traceback", ())]
    frames = [f for error in errors if error["type"] == "IntegrityError" for f in error["frames"]]
    assert any(frame.startswith("recollate.curate.writing.commit:") for frame in frames)


@pytest.mark.parametrize("style", ["json", "plain"])
def test_no_words_get_in_through_a_library_a_warning_a_thread_or_a_crash(style):
    environment = {**os.environ, "RECOLLATE_LOG": style}
    command = [sys.executable, "-c", FAULTS]
    text = subprocess.run(
        command, env=environment, capture_output=True, check=False
    ).stderr.decode()
    assert WORD not in text
    for told in ("FileNotFoundError", "ENOENT", "ExceptionGroup", "KeyError", "ValueError"):
        assert told in text


def test_the_rules_process_logs_in_the_same_way(home, console):
    with home.workspace.writing() as session:
        put_setting(session, USE_MODELS, True)  # with which they always get a process
    with closing(sqlite3.connect(home.workspace.folder / "recollate.db")) as database:
        abort = f"SELECT RAISE(ABORT, '{WORD}')"
        database.execute(f"CREATE TRIGGER t BEFORE DELETE ON stalescope BEGIN {abort}; END")
    write(home.auto_memory() / f"{WORD}.md", note(WORD, WORD, WORD))
    assert console.api.get("/api/v1/memories").is_success
    eventually(lambda: "recollate.suggest.worker" in console.log.read_text())
    lines, _ = lines_of(console)
    assert {line["event"] for line in lines} == {"Started", "The rules failed", "Stopped"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_one_persons_terminal_stays_quiet():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "recollate", "--no-browser", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        assert b"url" in process.stdout.readline()
        process.terminate()
    os.write(terminal, b"$")
    assert os.read(screen, 1000) == b"$"
    os.close(screen)
    os.close(terminal)
