"""Registering Recollate with agent CLIs: their MCP server entries and their hooks."""
