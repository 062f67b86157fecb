"""The mock's side of a session: read a memory, claim that the context is full, summarise."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from fixture import BODY, PINNED
from mock_model import Request, offers_tools, render
from wire import Reply

_SUMMARY = "summary-of-the-session"
_ASKS_FOR_SUMMARY = re.compile(r"summar|state_snapshot", re.IGNORECASE)
_HOOK_SECONDS = 6
_READ: dict[str, object] = {"name": PINNED}
_CALLS: dict[str, tuple[str, dict[str, object]]] = {
    "claude": ("mcp__recollate__memory_read", _READ),
    "codex": ("mcp__recollate.memory_read", _READ),
    "gemini": ("mcp_recollate_memory_read", _READ),
    "qwen": ("tool_call", {"name": "mcp__recollate__memory_read", "arguments": _READ}),
    "opencode": ("recollate_memory_read", _READ),
    "opencode2": (
        "execute",
        {"code": f"return await tools.recollate.memory_read({json.dumps(_READ)})"},
    ),
    "copilot": ("recollate-memory_read", _READ),
}
# Enough to start a compaction, for the model that each recipe names.
_FULL = {
    "claude": 990_000,
    "codex": 270_000,
    "gemini": 900_000,
    "qwen": 190_000,
    "opencode": 199_000,
    "opencode2": 199_000,
    "copilot": 190_000,
}


@dataclass
class Conversation:
    agent: str
    meanwhile: Callable[[], object]  # done after the first request, so that a later index differs
    first: Request | None = None
    second: Request | None = None
    has_read: bool = False
    is_full: bool = False
    has_waited: bool = False
    after_compaction: Request | None = None
    turns: int = 0

    def answer(self, request: Request) -> Reply | None:
        text, (tool, arguments) = render(request), _CALLS[self.agent]
        self.has_read |= BODY in json.dumps(request)
        if self.is_full and _SUMMARY in text and offers_tools(request):
            if self.agent == "qwen" and not self.has_waited:
                # It runs its start hook beside this request, and uses the text from the next on.
                self.has_waited = True
                time.sleep(_HOOK_SECONDS)
                return Reply(tool=tool, arguments=arguments)
            self.after_compaction = request
            return Reply("Done.")
        if self.is_full and _ASKS_FOR_SUMMARY.search(_last_words(request)):
            summary = f"<summary><state_snapshot>{_SUMMARY}</state_snapshot></summary>"
            if self.agent == "opencode2":  # it wants the headings of its template
                headings = re.findall(r"^##+ .*", _last_words(request), re.MULTILINE)
                summary = "".join(f"{heading}\n- {_SUMMARY}\n" for heading in headings)
            return Reply(summary, tokens=_FULL[self.agent] // 2)  # Qwen Code checks for a gain
        if not offers_tools(request):
            return None
        self.turns += 1
        if self.first is None:
            self.first = request
            self.meanwhile()
            return Reply(tool=tool, arguments=arguments)
        self.second = self.second or request
        self.is_full = True
        return Reply(tool=tool, arguments=arguments, tokens=_FULL[self.agent])

    def is_over(self) -> bool:
        return self.after_compaction is not None or self.turns > 5


def _last_words(request: Request) -> str:
    turns = request.get("messages") or request.get("contents") or request.get("input") or []
    return render({"messages": [turn for turn in turns if turn.get("role") != "system"][-1:]})
