"""One model reply, in the wire format of each vendor."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

Event = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """A text, or else a call of `tool`. `tokens` is what the request is said to have used."""

    text: str = ""
    tool: str = ""
    arguments: Mapping[str, object] = field(default_factory=dict)
    tokens: int = 100


def encode(path: str, is_streamed: bool, reply: Reply) -> tuple[str, bytes]:
    """The content type and the body."""
    if "/messages" in path:
        events = _anthropic(reply)
    elif "/responses" in path:
        events = _responses(reply)
    elif "/chat/completions" in path:
        events = [_chat(reply, "delta" if is_streamed else "message")]
    else:
        events, is_streamed = [_gemini(reply)], "stream" in path
    if not is_streamed:
        return "application/json", json.dumps(events[0]).encode()
    lines = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    ]
    ending = "data: [DONE]\n\n" if "/chat/completions" in path else ""
    return "text/event-stream", ("".join(lines) + ending).encode()


def _anthropic(reply: Reply) -> list[Event]:
    block: Event = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": reply.text}
    if reply.tool:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    usage = {"input_tokens": reply.tokens, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "tool_use" if reply.tool else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply: Reply) -> list[Event]:
    content = [{"type": "output_text", "text": reply.text}]
    item: Event = {"type": "message", "role": "assistant", "content": content}
    if reply.tool:
        namespace, _, name = reply.tool.rpartition(".")
        item = {"type": "function_call", "call_id": uuid4().hex, "namespace": namespace}
        item |= {"name": name, "arguments": json.dumps(reply.arguments)}
    usage = {"input_tokens": reply.tokens, "output_tokens": 1, "total_tokens": reply.tokens + 1}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uuid4().hex, "usage": usage}},
    ]


def _chat(reply: Reply, key: str) -> Event:
    message: Event = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
        message["tool_calls"] = [call]
    choice = {"index": 0, key: message, "finish_reason": "tool_calls" if reply.tool else "stop"}
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 1}
    usage["total_tokens"] = reply.tokens + 1
    return {"id": uuid4().hex, "model": "mock", "created": 1, "choices": [choice], "usage": usage}


def _gemini(reply: Reply) -> Event:
    call = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    content = {"role": "model", "parts": [call if reply.tool else {"text": reply.text}]}
    usage = {"promptTokenCount": reply.tokens, "totalTokenCount": reply.tokens + 1}
    return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
