"""The tools on standard input and output, with each call passed on to a team's server.

The list of tools is answered here, so an agent starts as usual while the server is down. Each
call is one request without a session, so nothing is lost when the server restarts.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from mcp import types
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from recollate.connect.team_server import TeamServer, remote_at
from recollate.errors import Refusal
from recollate.mcp.protocol import ToolServer, client_name
from recollate.mcp.server import build_server

_PROTOCOL = "2026-07-28"


def run_bridge(find_server: Callable[[], TeamServer], kind: str | None, folder: str) -> None:
    """The server is looked up for each call, so a new token needs no restart."""

    class Bridge(ToolServer):
        async def call_tool(
            self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
        ) -> types.CallToolResult:
            self.require_tool(name)
            client = (context and client_name(context)) or kind or ""
            try:
                return await _call(find_server(), remote_at(folder), client, name, arguments)
            except Refusal as refusal:
                raise ToolError(f"{refusal} Tell the user, and carry on without it.") from None

    build_server(_nobody, Bridge).serve_stdio(kind)


async def _call(
    server: TeamServer, remote: str | None, client: str, name: str, arguments: dict[str, Any]
) -> types.CallToolResult:
    envelope = {
        types.PROTOCOL_VERSION_META_KEY: _PROTOCOL,
        types.CLIENT_CAPABILITIES_META_KEY: {},
        types.CLIENT_INFO_META_KEY: {"name": client, "version": ""},
    }
    params = {"name": name, "arguments": arguments, "_meta": envelope}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {
        "MCP-Protocol-Version": _PROTOCOL,
        "Mcp-Method": "tools/call",
        "Mcp-Name": name,
    }
    answer = await server.send("/mcp", remote, message, headers)
    result = server.shaped(types.CallToolResult, answer.get("result"))
    return types.CallToolResult(content=result.content, is_error=result.is_error)


def _nobody(_context: Context) -> NoReturn:
    raise AssertionError("A bridge runs no tool itself.")
