import asyncio
import threading

import pytest
from mcp import Client
from mcp.server.mcpserver import MCPServer

from recollate.errors import Unavailable
from recollate.mcp.lanes import Lanes, MustWait, hurried, is_hurried
from recollate.mcp.server import build_server
from recollate.recall.caller import Reception
from tests.agent import switch_on


def test_waiting_writes_take_two_threads_and_leave_searches_theirs():
    entered, may_go = [], threading.Event()

    def identify(context):
        tool = context.request_context.params["name"]
        entered.append(tool)
        if tool == "memory_forget":
            assert may_go.wait(60)
        raise Unavailable("Went through.")

    async def crowd():
        async with Client(build_server(identify)) as client:
            forget = "memory_forget", {"name": "a", "revision": 1}
            writes = [asyncio.create_task(client.call_tool(*forget)) for _ in range(50)]
            while len(entered) < 2:
                await asyncio.sleep(0.01)
            found = await client.call_tool("memory_search", {"query": "a"})
            meanwhile = list(entered)
            may_go.set()
            return meanwhile, [found, *await asyncio.gather(*writes)]

    meanwhile, answers = asyncio.run(crowd())
    assert meanwhile == ["memory_forget", "memory_forget", "memory_search"]
    assert all("Went through." in answer.content[0].text for answer in answers)


@pytest.mark.parametrize("must_wait", [False, True])
def test_a_hurried_tool_goes_to_a_thread_only_if_it_must_wait(must_wait):
    def tool():
        if must_wait and is_hurried.get():
            raise MustWait
        return threading.current_thread().name

    async def call():
        return await hurried(Lanes().reads, tool)()

    assert (asyncio.run(call()) != threading.current_thread().name) == must_wait


@pytest.mark.parametrize(("query", "turns"), [("about", [True]), ("->", [True, False])])
def test_a_search_that_reads_every_text_is_not_hurried(home, query, turns):
    home.indexed("a")
    switch_on(home)
    caller, seen = Reception(home.workspace).in_folder("codex", None, str(home.project())), []

    def identify(_context):
        seen.append(is_hurried.get())
        return home.workspace, caller

    async def search():
        async with Client(build_server(identify, may_hurry=True)) as client:
            return await client.call_tool("memory_search", {"query": query})

    assert not asyncio.run(search()).is_error and seen == turns


def test_only_the_sdks_tracing_is_left_out():
    theirs, ours = (
        {type(each) for each in server.middleware} for server in (MCPServer(), build_server(None))
    )
    assert len(theirs - ours) == 1 and ours
