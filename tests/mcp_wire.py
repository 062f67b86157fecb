"""MCP over HTTP without the SDK's client, which sends nothing that is wrong."""

import json

from mcp import types

_VERSION = "2026-07-28"


def message(method, params=None):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}


class Wire:
    def __init__(self, client, name="codex-mcp-client", **query):
        self.client, self.name, self.query = client, name, query

    def ask(self, method, **params):
        params["_meta"] = {
            types.PROTOCOL_VERSION_META_KEY: _VERSION,
            types.CLIENT_CAPABILITIES_META_KEY: {},
            types.CLIENT_INFO_META_KEY: {"name": self.name, "version": "1"},
        }
        headers = {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": _VERSION,
            "Mcp-Method": method,
            **({"Mcp-Name": params["name"]} if "name" in params else {}),
        }
        body = json.dumps(message(method, params))  # in ASCII, so half a surrogate pair can go
        return self.client.post("/mcp", content=body, headers=headers, params=self.query)

    def call(self, tool, arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)
