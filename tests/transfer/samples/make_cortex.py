"""Writes memory.db.gz. Run it in an environment that has Cortex (`hypermnesia-mcp`)."""

import gzip
import tempfile
from pathlib import Path

from mcp_server.infrastructure.sqlite_store import SqliteMemoryStore

IN_SHOP = {"domain": "shop", "directory_context": "/home/ada/code/shop"}

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "memory.db")
    store = SqliteMemoryStore(str(path))

    def said(content, day, **more):
        return {"content": content, "created_at": f"2026-03-{day:02}T09:30:00+00:00", **more}

    kept = said("Prices are stored in cents. Never use floats.", 1, tags=["money"], **IN_SHOP)
    store.set_memory_protected(store.insert_memory(kept))
    whole = "The cart cache expires after ten minutes, because stock counts go stale."
    aged = store.insert_memory(said(whole, 2, **IN_SHOP))
    store.update_memory_compression(aged, "cart cache, stock", None, 2, original_content=whole)
    store.mark_memory_stale(store.insert_memory(said("Staging runs on a laptop.", 3, **IN_SHOP)))
    old = store.insert_memory(said("Invoices are sent by the nightly job.", 4, **IN_SHOP))
    store.supersede_atomic(said("Invoices are sent at checkout.", 5, **IN_SHOP), old)
    store.insert_memory(said("Ada likes short commit subjects.", 6, is_global=True, **IN_SHOP))
    store.close()
    Path(__file__).with_name("memory.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
