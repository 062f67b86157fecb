"""bare_mcp.py FOLDER: the floor for the tools, on the same SDK.

A search looks nothing up. A save checks nothing, and waits for the disk as often as ours: for
its intent, its file, its folder and its record.
"""

import os
import sqlite3
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

_SCHEMA = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;
CREATE TABLE IF NOT EXISTS intent (name, text);
CREATE TABLE IF NOT EXISTS version (name, text);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(name, text);
"""


def create_durably(path: Path, text: str) -> None:
    temporary = path.with_suffix(".tmp")
    with temporary.open("x", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    temporary.rename(path)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def serve(folder: Path) -> None:
    database = sqlite3.connect(folder / "bare.db")
    database.executescript(_SCHEMA)
    server = MCPServer("bare", log_level=None)

    @server.tool(structured_output=False)
    async def memory_search(query: str, limit: int) -> str:
        return ""

    @server.tool(structured_output=False)
    async def memory_save(name: str, description: str, body: str) -> str:
        row = name, f"{description}\n\n{body}\n"
        with database:
            database.execute("INSERT INTO intent VALUES (?, ?)", row)
        create_durably(folder / f"{name}.md", row[1])
        with database:
            database.execute("INSERT INTO version VALUES (?, ?)", row)
            database.execute("INSERT INTO search VALUES (?, ?)", row)
            database.execute("DELETE FROM intent")
        return ""

    server.run()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
