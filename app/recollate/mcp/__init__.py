"""The MCP door: parse, call, present."""
