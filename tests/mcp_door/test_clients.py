"""The SDK's own client against real processes. Those start slowly, so each test walks far."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.curate.status import set_status
from recollate.standing import Standing
from tests import console as server
from tests.agent import Agent, listed, switch_on
from tests.home import TOKEN, note, write
from tests.model import deploy_notes, patch_draft

CODEX = Implementation(name="codex-mcp-client", version="1")
ARGUMENTS = {
    "memory_index": "budget",
    "memory_search": "query limit",
    "memory_read": "name scope",
    "memory_save": "name description body type scope kind kinds revision valid_from supersedes",
    "memory_patch": "name revision edits description",
    "memory_feedback": "name verdict note",
    "memory_forget": "name revision",
    "memory_checkpoint": "action label",
    "memory_topics": "cursor",
    "memory_suggest": "topic action memory why quotes old new survivor doubtful",
}
DRAFT = {"name": "db", "description": "Resets", "body": "Staging is reset every Monday."}


def over_stdio(home, mode="auto"):
    process = StdioServerParameters(
        command=sys.executable,
        args=["-m", "recollate", "mcp"],
        env={**os.environ, **home.environment},
        cwd=home.path / "code" / "shop",
    )
    return Client(process, client_info=CODEX, mode=mode)


@asynccontextmanager
async def over_http(console, mode="auto", query="", headers=None, name=CODEX.name):
    headers = {"Authorization": f"Bearer {server.TOKEN}", **(headers or {})}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        url = f"{console.url}/mcp{query}"
        transport = streamable_http_client(url, http_client=http, terminate_on_close=False)
        introduction = Implementation(name=name, version="1")
        async with Client(transport, client_info=introduction, mode=mode) as client:
            yield client


def tools_of(client):
    async def call(tool, *, refused=False, **arguments):
        result = await client.call_tool(f"memory_{tool}", arguments)
        [content] = result.content
        assert result.is_error == refused, content.text
        assert "quokka" not in content.text and TOKEN[4:] not in content.text
        return content.text

    return call


async def walk_the_tools(home, call):
    assert "settings set agents.enabled true" in await call("save", refused=True, **DRAFT)
    switch_on(home)
    assert sorted(listed(await call("index"))) == ["a", "b"]
    assert "By name only" in await call("index", budget=0)
    assert "revision 1" in await call("save", **DRAFT, valid_from="2025-03-01", kinds=["codex"])
    assert home.changes()[0].author == CODEX.name
    assert "(2025-03-01): Resets\n  > Staging is reset" in await call("search", query="staging")
    assert "hold some" in await call("search", query="staging zebra", limit=1)
    text = await call("read", name=home.memory("db").id, scope="project")
    assert f"revision: 1\nkinds: codex\nauthor: {CODEX.name}\ndate: 2025-03-01" in text
    assert home.memory("db").uses == 1
    await call("read", refused=True, name=home.memory("quokka").id)

    update = DRAFT | {"body": "Staging is reset every Friday."}
    assert "give its revision" in await call("save", refused=True, **update)
    assert "revision 2" in await call("save", **update, revision=1)
    assert "Conflict" in await call("save", refused=True, **DRAFT, revision=1)
    assert "secret" in await call("save", refused=True, **DRAFT | {"body": TOKEN}, revision=2)
    edits = [{"old": "Friday", "new": "Sunday"}]
    assert "Conflict" in await call("patch", refused=True, name="db", revision=1, edits=edits)
    await call("patch", name="db", revision=2, edits=edits, description="On Sundays")
    similar = {"name": "qa", "description": "Resets", "body": "QA is reset every Sunday."}
    assert listed(await call("save", **similar, supersedes="db")) == ["db"]
    assert [each.rule for each in home.suggestions()] == ["possibly-superseded"]

    for verdict in ("useful", "not_useful", "confirmed"):
        assert verdict in await call("feedback", name="qa", verdict=verdict)
    await call("feedback", refused=True, name="qa", verdict="pinned")
    await call("checkpoint", action="save", label="Midway")
    assert "Midway" in await call("checkpoint", action="list")
    await call("checkpoint", refused=True, action="restore")
    await call("forget", refused=True, name="qa", revision=7)
    await call("forget", name="qa", revision=1)
    await call("read", refused=True, name="qa")
    home.do(revert, home.changes()[0].id)
    home.do(pin, home.ids("qa"))
    assert "pinned" in await call("forget", refused=True, name="qa", revision=3)


async def walk_the_statuses(home, call):
    async def everywhere():
        return [await call("index"), await call("search", query="a"), await call("read", name="a")]

    await call("feedback", name="a", verdict="stale", note="Moved in May")
    assert all("suspect" in each and "Moved in May" in each for each in await everywhere())
    home.do(set_status, ids := home.ids("a"), Standing.NORMAL)
    assert all("About a" in each and "Moved" not in each for each in await everywhere())
    home.do(set_status, ids, Standing.QUIET)
    index, *others = await everywhere()
    assert "- [shop] a\n" in index and all("The text of a" in each for each in others)
    for status, successor in ((Standing.ARCHIVED, None), (Standing.SUPERSEDED, *home.ids("b"))):
        home.do(set_status, ids, status, "Done with", successor)
        index, hits, stub = await everywhere()
        assert "a" not in listed(index) + listed(hits)
        assert status in stub and "reason: Done with" in stub and "The text" not in stub
    assert "successor: b" in stub


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("door", ["stdio", "http"])
def test_every_tool_and_status(home, console, door, mode):
    async def walk(connecting):
        async with connecting as client:
            assert (client.protocol_version < "2026") == (mode == "legacy")
            tools = (await client.list_tools()).tools
            assert {t.name: " ".join(t.input_schema["properties"]) for t in tools} == ARGUMENTS
            await walk_the_tools(home, tools_of(client))
            await walk_the_statuses(home, tools_of(client))
            console.stop()  # which waits, and would fail if the client held it up

    home.remember("quokka", project="blog")
    home.indexed("a", "b")
    if door == "http" and mode == "legacy":
        asyncio.run(walk(over_http(console, mode, query="?project=shop")))
    elif door == "http":
        asyncio.run(walk(over_http(console, mode, headers={"X-Recollate-Project": "shop"})))
    else:
        if mode == "legacy":
            assert console.api.get("/healthz").is_success  # beside a running console
        asyncio.run(walk(over_stdio(home, mode)))


def test_http_wants_the_token_and_gives_no_project_that_is_not_named(home, console):
    async def index(query, refused):
        async with over_http(console, query=query) as client:
            return await tools_of(client)("index", refused=refused)

    home.indexed("quokka")
    Agent(home).save("mine", scope="user")
    wrong = console.client(headers={"Authorization": "Bearer wrong"})
    for client in (console.client(), wrong, console.browser):
        assert client.post("/mcp", json={}).status_code in (401, 403)
    assert listed(asyncio.run(index("", False))) == ["mine"]
    assert "recollate add" in asyncio.run(index("?project=nowhere", True))


def test_eight_processes_patching_one_memory_lose_no_accepted_edit(home):
    async def append_lines(writer, all_started):
        async with over_stdio(home, "legacy") as client:
            await all_started.wait()
            for line in (f"writer {writer} line {number}" for number in range(2)):
                while True:
                    text = await tools_of(client)("read", name="list")
                    revision = int(re.search(r"revision: (\d+)", text)[1])
                    edits = [{"old": "END", "new": f"{line}\nEND"}]
                    arguments = {"name": "list", "revision": revision, "edits": edits}
                    result = await client.call_tool("memory_patch", arguments)
                    if not result.is_error:
                        break
                    assert "Conflict" in result.content[0].text

    async def race():
        all_started = asyncio.Barrier(8)
        await asyncio.gather(*(append_lines(writer, all_started) for writer in range(8)))

    agent = Agent(home)
    agent.save("list", "END")
    asyncio.run(race())
    lines = re.findall(r"writer \d line \d", agent.read("list"))
    assert sorted(lines) == [f"writer {w} line {n}" for w in range(8) for n in range(2)]
    assert home.operations("list") == ["create"] + ["edit"] * 16


@pytest.mark.parametrize("door", ["stdio", "http"])
def test_an_agent_tidies_up_by_the_prompt(home, console, door):
    async def walk(connecting):
        async with connecting as client:
            call = tools_of(client)
            [message] = (await client.get_prompt("tidy_up")).messages
            assert "memory_topics" in message.content.text
            assert "agents.enabled" in await call("topics", refused=True)
            switch_on(home)
            topic, cursor = re.search(r'cursor "((\w+)\.end)"', await call("topics")).group(2, 1)
            draft = patch_draft(home, topic=topic)
            assert "misquoted" in await call("suggest", refused=True, **draft | {"old": "Mondays"})
            await call("suggest", refused=True, **draft | {"action": "purge"})
            assert "waits under Suggestions" in await call("suggest", **draft)
            assert "No topic is left" in await call("topics", cursor=cursor)

    home.remember("quokka", project="blog")
    deploy_notes(home)
    before = home.files()
    asyncio.run(
        walk(over_stdio(home) if door == "stdio" else over_http(console, query="?project=shop"))
    )
    assert (len(home.suggestions(rules=["tidy-up"])), home.memory("old").uses) == (1, 0)
    assert home.files() == before


def test_a_search_that_must_wait_for_the_lock_holds_up_no_other_request(home):
    async def session():
        async with over_stdio(home) as client:
            call = tools_of(client)
            for _ in range(3):  # by now nothing has to be looked up
                assert "No memory" in await call("search", query="zebra")
            with home.workspace.locked():
                write(folder / "a.md", note("a", body="A zebra.\n"))
                search = asyncio.create_task(call("search", query="zebra"))
                async with asyncio.timeout(60):
                    while not home.workspace.file.is_wanted:
                        await asyncio.sleep(0.01)
                    assert (await client.list_prompts()).prompts and not search.done()
            return await search

    folder = home.indexed("a")
    switch_on(home)
    assert listed(asyncio.run(session())) == ["a"]
