"""The same few actions through a command, the running console and an MCP client."""

import asyncio
import io
import json
from contextlib import redirect_stderr, redirect_stdout

from mcp import Client

from recollate.cli.main import main
from recollate.mcp.server import build_server
from recollate.recall.caller import Reception
from tests.agent import switch_on
from tests.home import write


class Refused(Exception):
    """With the door's message. Any other failure is a fault."""


class Commands:
    """Each opens the workspace anew, as a process would."""

    def __init__(self, home):
        self._text_file = home.data.parent / "text.txt"
        self.remarks = ""

    def run(self, *words):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                main(list(map(str, words)))
            except SystemExit as ending:
                assert ending.code in (0, 1), err.getvalue()
        self.remarks = err.getvalue()
        return out.getvalue()

    def ask(self, *words):
        answer = json.loads(self.run(*words, "--json"))
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return answer

    def read(self, name):
        return self.ask("show", name)["text"]

    def new(self, name, text):
        file = write(self._text_file, text)
        return self.ask("new", name, "--description", name, "--scope", "shop", "--text-file", file)

    def edit(self, memory, text):
        file = write(self._text_file, text)
        self.ask("edit", memory.id, "--revision", memory.revision, "--text-file", file)

    def act(self, action, memory):
        self.ask(action, memory.id)


class Api:
    def __init__(self, console):
        self._client = console.api

    def ask(self, method, path, **body):
        response = self._client.request(method, f"/api/v1/memories{path}", json=body or None)
        assert response.status_code != 500
        if response.is_error:
            raise Refused(response.json()["error"]["message"])
        return response.json()

    def read(self, name):
        return self.ask("GET", f"/{name}")["text"]

    def new(self, name, text):
        self.ask("POST", "", name=name, description=name, scope="shop", text=text)

    def edit(self, memory, text):
        self.ask("PATCH", f"/{memory.id}", revision=memory.revision, text=text)

    def act(self, action, memory):
        self.ask("POST", f"/{memory.id}/{action}")


class Tools:
    def __init__(self, home):
        switch_on(home)
        reception, folder = Reception(home.workspace), str(home.project())
        self._server = build_server(
            lambda _: (home.workspace, reception.in_folder("codex", None, folder))
        )

    def ask(self, tool, **arguments):
        async def call():
            async with Client(self._server) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(call())
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.content[0].text

    def read(self, name):
        return self.ask("memory_read", name=name)

    def new(self, name, text):
        self.ask("memory_save", name=name, description=f"About {name}", body=text)

    def edit(self, memory, text):
        known = {"name": memory.name, "description": memory.description}
        self.ask("memory_save", **known, body=text, revision=memory.revision)

    def act(self, action, memory):
        assert action == "forget", "the rest is for people"
        self.ask("memory_forget", name=memory.id, revision=memory.revision)
