"""Each limit, at each door, under caps far below what the work would take if it were done."""

import json
import os
import socket
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress
from itertools import repeat

import httpx
import pytest

from tests.agent import switch_on
from tests.console import TOKEN
from tests.home import write
from tests.trust.caps import ONE_ARENA, cap_from_now, on_linux, run_capped

pytestmark = on_linux
MIB, GIB = 1 << 20, 1 << 30
# The secret scan takes over two CPU seconds for each MB of this.
COSTLY = "password: token= " * 400_000
_MCP = "2026-07-28"


def hollow(path, size):
    """A file that takes no room on the disk."""
    os.truncate(write(path, "# Large\n"), size)
    return path


def bomb(path, stated):
    """A zip of 8 MB whose one file unpacks to 8 GiB."""
    packer = zlib.compressobj(wbits=-15)
    piece = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("a.md", piece * 8_192 + packer.flush())
        [entry] = packed.infolist()
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, stated
    return path


def command(*arguments, **options):
    ended = run_capped("-m", "recollate", *arguments, seconds=10, megabytes=400, **options)
    assert ended.returncode in (0, 1), ended.stderr
    assert "Traceback" not in ended.stderr
    assert "MemoryError" not in ended.stderr + ended.stdout
    return ended.stdout


def refusal(*arguments):
    return json.loads(command(*arguments, "--json"))["error"]["code"]


def test_the_caps_stop_a_process_that_passes_them():
    caps = {"seconds": 1, "megabytes": 400}
    assert "MemoryError" in run_capped("-c", f"bytes({GIB})", **caps).stderr
    assert run_capped("-c", "while True: pass", **caps).returncode < 0


def test_huge_files_on_disk_are_named_and_not_read(home):
    folder, project = home.indexed("a"), home.project()
    for path in (folder / "large.md", folder / "MEMORY.md", project / "CLAUDE.md"):
        hollow(path, 8 * GIB)
    assert "large.md" in command("list", "--json")
    assert "larger than 4 MiB" in home.memory("large").problem
    assert "larger than 4 MiB" in command("context", "claude", "--cwd", project, "--json")
    assert "suggestions" in json.loads(command("check", folder, "--json"))
    switch_on(home)
    assert "large" not in command("hook", "start", "--agent", "codex", cwd=project)


def test_frontmatter_expands_no_alias_and_past_its_limit_is_plain_text(home):
    folder = home.indexed("a")
    laughs = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]\n" for n in range(40))
    write(folder / "laughs.md", f"---\nk0: &k0 ha\n{laughs}description: *k40\n---\nText\n")
    write(folder / "deep.md", "---\nname: inner\nkey: " + "{a: " * 500_000 + "\n---\nText\n")
    listed = {each["name"]: each for each in json.loads(command("list", "--json"))["memories"]}
    assert listed["laughs"]["description"] == "*k40"
    assert "larger than 64 KiB" in home.memory(listed["deep"]["id"]).note


def test_commands_refuse_what_is_too_large(home, tmp_path):
    home.indexed("a")
    assert refusal("new", "b", "--description", "B", "--text-file", "/dev/zero") == "too_large"
    assert refusal("edit", "a", "--revision", "1", "--description", COSTLY[:100_000]) == "too_large"
    assert refusal("search", " ".join(map(str, range(20_000)))) == "too_large"
    assert refusal("import", hollow(tmp_path / "store.json", 8 * GIB)) == "too_large"
    assert refusal("import", bomb(tmp_path / "honest.zip", 8 * GIB)) == "too_large"
    hollow(tmp_path / "folder/a.md", 900 * MIB)
    assert "the limit is 4,194,304" in command("import", tmp_path / "folder", "--json")


def tool_call(name, /, **arguments):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": _MCP,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": name, "arguments": arguments, "_meta": envelope}
    return {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}


def calls_past_a_limit():
    """Each with the words of its refusal."""
    draft, text = {"name": "b", "description": "B", "body": "Text"}, "at most 256 KiB"
    return [
        (tool_call("memory_save", **draft | {"body": COSTLY}), text),
        (tool_call("memory_save", **draft | {"name": COSTLY[:200_000]}), "limit is 200."),
        (tool_call("memory_save", **draft | {"description": COSTLY[:200_000]}), "limit is 2,000"),
        (
            tool_call("memory_patch", name="a", revision=1, edits=[{"old": "T", "new": COSTLY}]),
            text,
        ),
        (tool_call("memory_feedback", name="a", verdict="wrong", note=COSTLY), text),
        (tool_call("memory_checkpoint", action="save", label=COSTLY), text),
        (tool_call("memory_read", name=COSTLY), text),
        (tool_call("memory_search", query=COSTLY), "limit is 1,000"),
    ]


def test_the_tools_on_standard_input_refuse_what_is_too_large(home):
    home.indexed("a")
    switch_on(home)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": home.project()}
    arguments = [sys.executable, "-m", "recollate", "mcp"]
    with subprocess.Popen(arguments, env=os.environ | ONE_ARENA, **pipes) as server:

        def answer(*pieces):
            server.stdin.writelines([*pieces, b"\n"])
            server.stdin.flush()
            return server.stdout.readline().decode()

        index = json.dumps(tool_call("memory_index")).encode()
        assert "About a" in answer(index)
        cap_from_now(server.pid, seconds=8, megabytes=200)
        for call, words in calls_past_a_limit():
            assert words in answer(json.dumps(call).encode())
        endless = answer(b'{"params": "', *repeat(b"a" * MIB, 300), b'", "id": 7}')
        assert json.loads(endless)["id"] == 7
        assert "larger than 8 MiB" in endless
        assert "About a" in answer(index)


@pytest.fixture
def capped_console(home, console, monkeypatch):
    home.indexed("a")
    switch_on(home)
    monkeypatch.setenv(*next(iter(ONE_ARENA.items())))
    assert console.browser.get("/memories").status_code == 200
    cap_from_now(console.process.pid, seconds=12, megabytes=300)
    return console


def status_of_raw(console, path, length):
    """With a length, no body is sent at all. Without one, it goes on until there is an answer."""
    url = httpx.URL(console.url)
    framing = f"Content-Length: {length}" if length else "Transfer-Encoding: chunked"
    head = (
        f"POST {path} HTTP/1.1\r\nHost: {url.host}\r\nAuthorization: Bearer {TOKEN}\r\n"
        f"Content-Type: application/json\r\nAccept: */*\r\n{framing}\r\n\r\n"
    )
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        connection.sendall(head.encode())
        with suppress(ConnectionError):
            for _ in range(0 if length else 16):
                connection.sendall(b"100000\r\n" + b" " * MIB + b"\r\n")
        return int(connection.recv(100).split()[1])


def test_the_console_refuses_what_is_too_large_and_goes_on(home, capped_console, tmp_path):
    api, browser, memory = capped_console.api, capped_console.browser, home.memory("a").id
    for field in ("name", "description", "text"):
        fields = {"name": "b", "description": "B", "text": "Text", field: COSTLY[:5_000_000]}
        for answer in (
            api.post("/api/v1/memories", json=fields),
            api.patch(f"/api/v1/memories/{memory}", json=fields | {"revision": 1}),
            browser.post("/memories/new", data=fields),
            *(
                browser.post(f"/memories/{memory}/edit", data=fields | {"revision": r})
                for r in (1, 9)
            ),
        ):
            assert answer.status_code == 413, (field, answer.url, answer.text[:300])
    words = " ".join(map(str, range(5_000)))
    assert api.get("/api/v1/memories", params={"q": words}).status_code == 413
    assert "limit is 1,000" in browser.get("/memories", params={"q": words}).text
    for call, said in calls_past_a_limit():
        name = call["params"]["name"]
        headers = {"MCP-Protocol-Version": _MCP, "Mcp-Method": "tools/call", "Mcp-Name": name}
        assert said in api.post("/mcp", json=call, headers=headers).text
    for path in ("/api/v1/memories", "/memories/new", "/mcp", "/api/v1/import", "/import"):
        assert status_of_raw(capped_console, path, 100 * GIB) == 413
    for path in ("/api/v1/memories", "/mcp"):
        assert status_of_raw(capped_console, path, None) == 413
    for stated, said in ((8 * GIB, "limit is 1 GiB"), (1_000, "is damaged")):
        packed = bomb(tmp_path / "bomb.zip", stated).read_bytes()
        assert said in api.post("/api/v1/import?name=a.zip", content=packed).text
        assert said in browser.post("/import?name=a.zip", content=packed).text
    assert [each["name"] for each in api.get("/api/v1/memories").json()["memories"]] == ["a"]
