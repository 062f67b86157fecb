"""What the MCP specification asks of a server, checked on the wire."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from recollate import limits
from tests.agent import switch_on
from tests.home import TOKEN, write
from tests.mcp_wire import Wire, message

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO["clientInfo"] = {"name": "x", "version": "1"}


@contextmanager
def greeted(home, **more):
    command = [sys.executable, "-m", "recollate", "mcp"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=home.project(), **pipes, **more) as server:
        server.stdin.write(json.dumps(message("initialize", HELLO)).encode() + b"\n")
        server.stdin.flush()
        assert "result" in json.loads(server.stdout.readline())
        yield server


def test_errors_and_hints_are_of_the_kind_that_it_names(home, console):
    switch_on(home)
    wire = Wire(console.api)
    assert wire.call("memory_purge", {}).json()["error"]["code"] == -32602
    result = wire.call("memory_forget", {"name": "a", "revision": TOKEN}).json()["result"]
    [content] = result["content"]
    assert result["isError"] and "structuredContent" not in result
    assert "revision: " in content["text"] and TOKEN[4:12] not in content["text"]

    tools = wire.ask("tools/list").json()["result"]["tools"]
    reading = {tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]}
    assert reading == {"memory_index", "memory_search", "memory_read"}
    assert not any("outputSchema" in tool for tool in tools)
    capabilities = wire.ask("server/discover").json()["result"]["capabilities"]
    assert not capabilities["tools"].get("listChanged")


def test_streamable_http_has_the_statuses_that_it_names(console):
    def post(body, client=console.api, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Accept"] = "application/json, text/event-stream"
        return client.post("/mcp", json=body, headers=headers)

    hello, ping = message("initialize", HELLO), message("ping")
    assert post(hello, console.client()).headers["www-authenticate"] == 'Bearer realm="Recollate"'
    refused = post(hello, Authorization="Bearer wrong")
    assert refused.status_code == 401
    assert 'error="invalid_token"' in refused.headers["www-authenticate"]
    assert post(hello, Origin="http://127.0.0.1:1").status_code == 403
    assert console.api.get("/mcp").status_code == 405

    session = post(hello).headers["mcp-session-id"]
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert post(ready, Mcp_Session_Id=session).status_code == 202
    assert post(ping).status_code == 400
    assert post(ping, Mcp_Session_Id=session, MCP_Protocol_Version="1999-01-01").status_code == 400
    assert post(ping, Mcp_Session_Id=session).status_code == 200
    assert console.api.delete("/mcp", headers={"Mcp-Session-Id": session}).is_success
    assert post(ping, Mcp_Session_Id=session).status_code == 404


def test_standard_output_holds_only_messages_whatever_comes_in(home):
    switch_on(home)
    search = {"name": "memory_search", "arguments": {"query": "\ud800"}}
    lines = [b"not json \xff", b"[]", json.dumps(message("tools/call", search)).encode()]
    index = message("tools/call", {"name": "memory_index"}) | {"id": "last"}
    command = [sys.executable, "-m", "recollate", "mcp"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=home.project(), bufsize=0, **pipes) as server:
        for line in (json.dumps(message("initialize", HELLO)).encode(), *lines):
            server.stdin.write(line + b"\n")
        server.stdin.write(json.dumps(index).encode() + b"\n")
        while (answer := json.loads(server.stdout.readline())).get("id") != "last":
            assert answer["jsonrpc"] == "2.0"
        rest, log = server.communicate(timeout=60)
    assert "result" in answer
    assert (server.returncode, rest, b"Traceback" in log) == (0, b"", False)


def test_a_request_that_is_too_large_is_answered_under_its_own_id(home):
    params = {"id": 99, "arguments": "a" * limits.REQUEST_BYTES, "more": {"a": 1, "id": 98}}
    requests = [
        {"jsonrpc": "2.0", "id": -3, "method": "tools/call", "params": params},
        {"method": "tools/call", "params": params, "id": 'a "b"/é', "jsonrpc": "2.0"},
        {"jsonrpc": "2.0", "id": "\ud800", "method": "tools/call", "params": params},
    ]
    command = [sys.executable, "-m", "recollate", "mcp"]
    sent = "".join(json.dumps(each) + "\n" for each in requests).encode()
    answers = subprocess.check_output(command, cwd=home.project(), input=sent, timeout=60)
    assert [json.loads(line)["id"] for line in answers.splitlines()] == [-3, 'a "b"/é', None]


def test_requests_may_come_from_a_file_and_answers_go_to_one(home, tmp_path):
    """Neither can be waited for as a pipe can. The last line has no end."""
    too_large = message("ping", {"a": "a" * limits.REQUEST_BYTES}) | {"id": "first"}
    lines = map(json.dumps, (too_large, too_large | {"id": "second"}))
    requests, answers = write(tmp_path / "in", "\n".join(lines)), tmp_path / "out"
    command = [sys.executable, "-m", "recollate", "mcp"]
    with requests.open("rb") as stdin, answers.open("wb") as stdout:
        subprocess.run(command, cwd=home.project(), stdin=stdin, stdout=stdout, check=True)
    ids = [json.loads(line)["id"] for line in answers.read_bytes().splitlines()]
    assert ids == ["first", "second"]


def test_short_and_long_answers_stay_whole_for_a_client_that_reads_late(home):
    asked = [message("tools/list" if n % 2 else "ping") | {"id": n} for n in range(2, 80)]
    with greeted(home) as server:
        server.stdin.write("".join(json.dumps(each) + "\n" for each in asked).encode())
        server.stdin.flush()
        answers = [json.loads(server.stdout.readline()) for _ in asked]
    assert sorted(each["id"] for each in answers if "result" in each) == list(range(2, 80))


AT_ONCE = """
import anyio
from recollate.mcp.wire import Writer

async def main():
    writer = Writer()
    async with anyio.create_task_group() as tasks:
        for letter in "abcdefgh" * 10:
            tasks.start_soon(writer.write, letter * 300_000 + "\\n")
    with anyio.CancelScope() as scope:
        scope.cancel()
        await writer.write("z" * 300_000 + "\\n")

anyio.run(main)
"""


def test_long_answers_stay_whole_among_tasks_and_when_cancelled():
    lines = subprocess.check_output([sys.executable, "-c", AT_ONCE], timeout=60).split()
    assert [(len(line), len(set(line))) for line in lines] == [(300_000, 1)] * 81


@pytest.mark.parametrize("size", [1, limits.REQUEST_BYTES], ids=["answered", "refused"])
def test_a_client_that_stops_reading_and_leaves_causes_no_error(home, size):
    with greeted(home, stderr=subprocess.PIPE) as server:
        server.stdout.close()
        server.stdin.write(json.dumps(message("ping", {"a": "a" * size})).encode() + b"\n")
        server.stdin.close()
        log = server.stderr.read()
    assert (server.returncode, log) == (0, b"")
