import asyncio
import threading

from mcp import Client

from recollate.errors import Unavailable
from recollate.mcp.server import build_server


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
