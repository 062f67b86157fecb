"""The SDK's server, changed where the specification or an agent wants something else."""

import asyncio
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.runner import serve_loop
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, Tool
from pydantic import ValidationError

from recollate.mcp.lines import bounded_stdio
from recollate.mcp.schemas import compact


class ToolServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [t.model_copy(update={"input_schema": compact(t.input_schema)}) for t in tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> Any:
        self.require_tool(name)
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):  # whose text repeats each value
                raise ToolError(_wrong_arguments(error.__cause__)) from None
            raise

    def require_tool(self, name: str) -> None:
        """The specification makes this an error of the protocol, and the SDK one of the tool."""
        if self._tool_manager.get_tool(name) is None:
            raise MCPError(INVALID_PARAMS, "Unknown tool. tools/list names them.")

    def serve_stdio(self, agent_kind: str | None) -> None:
        """If we are slow to start, Copilot CLI gives up its first request and sends a handshake.

        The SDK would refuse that, having chosen the newer protocol by the first request.
        """
        asyncio.run(self._serve(by_handshake=agent_kind == "copilot"))

    async def _serve(self, *, by_handshake: bool) -> None:
        server = self._lowlevel_server
        async with bounded_stdio() as streams:
            if by_handshake:
                await serve_loop(server, *streams, lifespan_state=None)
            else:
                await server.run(*streams, server.create_initialization_options())


def _wrong_arguments(error: ValidationError) -> str:
    faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
    return f"Wrong arguments. {'; '.join(faults)}."


def client_name(context: Context) -> str | None:
    params = context.session.client_params
    return params.client_info.name if params else None
