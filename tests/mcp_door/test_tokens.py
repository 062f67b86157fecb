import asyncio

import pytest

from tests.agent import listed
from tests.mcp_door.test_clients import DRAFT, over_http, tools_of
from tests.member import Member
from tests.remote_agent import SHOP


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_each_request_acts_for_its_own_token(home, console, mode):
    def of(member, **options):
        headers = {"Authorization": f"Bearer {member.token(**options)}", "X-Recollate-Remote": SHOP}
        return over_http(console, mode, headers=headers)

    async def walk():
        async with of(ada) as adas, of(bob, read_only=True) as bobs:
            await tools_of(adas)("save", **DRAFT)
            await tools_of(adas)("save", name="me", description="Tabs", body="Tabs.", scope="user")
            assert listed(await tools_of(bobs)("index")) == ["db"]
            assert "read-only" in await tools_of(bobs)("save", refused=True, **DRAFT)

    ada, bob = Member(home, "Ada"), Member(home, "Bob")
    asyncio.run(walk())
    assert home.changes()[0].author == "codex-mcp-client (Ada)"


def test_a_session_is_of_no_use_with_another_token(home, console):
    def post(token, method, headers=None, **params):
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            **(headers or {}),
        }
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return console.client().post("/mcp", json=message, headers=headers)

    adas, bobs = Member(home, "Ada").token(), Member(home, "Bob").token()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    opened = post(adas, "initialize", **hello, clientInfo={"name": "x", "version": "1"})
    session = {"Mcp-Session-Id": opened.headers["mcp-session-id"]}
    assert post(bobs, "ping", session).status_code == 404
    assert post(adas, "ping", session).status_code == 200
