"""Writes mem0.json. Run it in an environment that has `mem0ai`."""

import json
import os
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "OPENAI_API_KEY": "unused"}
    from mem0 import Memory
    from mem0.embeddings.mock import MockEmbeddings

    store = {"path": f"{folder}/vectors", "embedding_model_dims": 10}
    memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": store}})
    memory.embedding_model = MockEmbeddings()  # with that and infer=False, no model is called
    memory.add("Prefers tabs to spaces in Makefiles", user_id="ada", infer=False)
    memory.add(
        "Reviews pull requests after lunch. Mornings are for writing.",
        user_id="ada",
        agent_id="planner",
        metadata={"topic": "habits", "type": "routine"},
        infer=False,
    )
    moved = memory.add("Works from Porto", user_id="ada", infer=False)["results"][0]["id"]
    memory.update(moved, "Works from Zürich since März")
    answer = json.dumps(memory.get_all(filters={"user_id": "ada"}), indent=2)
    Path(__file__).with_name("mem0.json").write_text(answer + "\n", encoding="utf-8")
    memory.vector_store.client.close()
