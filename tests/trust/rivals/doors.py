"""Each of Recollate's doors as a rival: `add` reads a memory, and saves it with one more line.

It returns whether the save was acknowledged. The only refusal that may come is a conflict.
"""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.home import write

ANCHOR = "New lines go above this one.\n"


def _with(text, line):
    return text.replace(ANCHOR, f"{line}\n{ANCHOR}")


class Api:
    author = "API"

    def __init__(self, console):
        self._api = console.api

    def add(self, name, line, description):
        memory = self._api.get(f"/api/v1/memories/{name}").json()
        return _is_saved(self._save(memory, _edit(memory, line, description)))

    def _save(self, memory, edit):
        return self._api.patch(f"/api/v1/memories/{memory['id']}", json=edit)


class Editor(Api):
    author = "You (Console)"

    def __init__(self, console):
        super().__init__(console)
        self._browser = console.browser

    def _save(self, memory, edit):
        headers = {"Sec-Fetch-Site": "same-origin", "HX-Request": "true"}
        return self._browser.post(f"/memories/{memory['id']}/edit", data=edit, headers=headers)


def _edit(memory, line, description):
    """With a description, the index changes in the same plan."""
    more = {"description": description, "hook": description} if description else {}
    return {"revision": memory["revision"], "text": _with(memory["text"], line), **more}


def _is_saved(response):
    assert response.is_success or response.status_code == 409, response.text
    return response.is_success


class Commands:
    author = "Command line"

    def __init__(self, process, draft):
        self._process, self._draft = process, draft

    @classmethod
    @contextmanager
    def started(cls, home):
        script = [sys.executable, str(Path(__file__).with_name("commands.py"))]
        with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield cls(process, home.data.parent / "draft.txt")

    def add(self, name, line, description):
        edit = _edit(self._run("show", name), line, description)
        edit["text-file"] = write(self._draft, edit.pop("text"))
        answer = self._run("edit", name, *(f"--{key}={value}" for key, value in edit.items()))
        assert "error" not in answer or answer["error"]["code"] == "conflict", answer
        return "error" not in answer

    def _run(self, *arguments):
        self._process.stdin.write(f"{json.dumps(arguments)}\n".encode())
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline())


class McpAgent:
    def __init__(self, author, portal, client):
        self.author, self._portal, self._client = author, portal, client

    @classmethod
    @contextmanager
    def started(cls, home, author, folder):
        command = {"command": sys.executable, "args": ["-m", "recollate", "mcp"]}
        process = StdioServerParameters(**command, env=home.environment, cwd=folder)
        client = Client(process, client_info=Implementation(name=author, version="1"))
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield cls(author, portal, client)

    def add(self, name, line, description):
        _, text = self._call("memory_read", name=name)
        revision = int(re.search(r"revision: (\d+)", text)[1])
        edits = [{"old": ANCHOR.strip(), "new": _with(ANCHOR, line).strip()}]
        patch = {"name": name, "revision": revision, "edits": edits, "description": description}
        is_saved, text = self._call("memory_patch", **patch)
        assert re.match("Patched" if is_saved else ".*(Conflict|Another program)", text), text
        return is_saved

    def _call(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        return not result.is_error, result.content[0].text
