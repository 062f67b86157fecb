"""A request and its answer in the two APIs: OpenAI's chat completions, Anthropic's messages."""

import json
import re
from dataclasses import dataclass
from typing import Any, get_args

from recollate.store.tables import Json
from recollate.suggest.tidy.draft import GUIDANCE, MOST_DRAFTS, Action
from recollate.suggest.tidy.endpoint import Endpoint

SYSTEM = f"""\
{GUIDANCE}

Answer with one JSON object and nothing else, with at most {MOST_DRAFTS} drafts:
{{"drafts": [{{"action": "…", "memory": "…", "why": "…", "quotes": [{{"memory": "…", \
"revision": 1, "text": "…"}}], "old": null, "new": null, "survivor": null, "doubtful": false}}]}}
If nothing is wrong, answer {{"drafts": []}}."""

_BYTES_A_TOKEN = 3  # fewer than is usual, so that an estimate errs on the side of the budget
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_DECLINED = ("refusal", "content_filter")
_OPENING = re.compile(r'\{\s*+"drafts"\s*+:')


def _object(**properties: Json) -> Json:
    """OpenAI's strict mode wants every property required, and no others allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_TEXT: Json = {"type": "string"}
_TEXT_OR_NULL: Json = {"type": ["string", "null"]}
_QUOTE = _object(memory=_TEXT, revision={"type": "integer"}, text=_TEXT)
_DRAFT = _object(
    action={**_TEXT, "enum": list(get_args(Action))},
    memory=_TEXT,
    why=_TEXT,
    quotes={"type": "array", "items": _QUOTE},
    old=_TEXT_OR_NULL,
    new=_TEXT_OR_NULL,
    survivor=_TEXT_OR_NULL,
    doubtful={"type": "boolean"},
)
_SCHEMA = _object(drafts={"type": "array", "items": _DRAFT})


@dataclass(frozen=True)
class Answer:
    text: str
    is_cut_off: bool
    is_declined: bool
    tokens_in: int | None  # as the server counts them
    tokens_out: int | None


@dataclass
class Wire:
    """It learns, from a server's refusals, which options that server lacks."""

    endpoint: Endpoint
    limit_name: str = "max_tokens"  # the one that Ollama knows
    sends_schema: bool = True
    sends_store: bool = True
    is_bearer: bool = False  # as Anthropic's own client sends its key, and some gateways want it

    def headers(self, key: str) -> dict[str, str]:
        bearer = {"Authorization": f"Bearer {key}"} if key else {}
        if self.endpoint.api != "anthropic":
            return bearer
        login = {"x-api-key": key} if key and not self.is_bearer else bearer
        return {"anthropic-version": "2023-06-01"} | login

    def request(self, text: str, most_tokens: int) -> Json:
        question = {"role": "user", "content": text}
        body: Json = {"model": self.endpoint.model, self.limit_name: most_tokens}
        if self.endpoint.api == "anthropic":
            return body | {"system": SYSTEM, "messages": [question]}
        if self.sends_store:
            body["store"] = False  # else OpenAI keeps the memories, where a project logs its calls
        if self.sends_schema:
            schema = {"name": "drafts", "strict": True, "schema": _SCHEMA}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | {"messages": [{"role": "system", "content": SYSTEM}, question]}

    def adapt(self, status: int, refusal: str) -> bool:
        """Whether the next request will differ."""
        if self.endpoint.api == "anthropic":
            is_new = status == 401 and not self.is_bearer
            self.is_bearer |= is_new
            return is_new
        if status not in (400, 422):
            return False
        if self.limit_name == "max_tokens" and "max_completion_tokens" in refusal:
            self.limit_name = "max_completion_tokens"
            return True
        if self.sends_schema and ("response_format" in refusal or "json_schema" in refusal):
            self.sends_schema = False
            return True
        if self.sends_store and re.search(r"\bstore\b", refusal):
            self.sends_store = False
            return True
        return False

    def answer(self, data: bytes) -> Answer | None:
        """None if it is not in this API's shape."""
        try:
            body = json.loads(data)
            usage = body.get("usage") or {}
            if self.endpoint.api == "anthropic":
                text = _text(body["content"])
                ending, tokens_out = body.get("stop_reason"), _count(usage, "output_tokens")
                cached = "cache_read_input_tokens", "cache_creation_input_tokens"
                tokens_in = _count(usage, "input_tokens", *cached)
            else:
                choice = body["choices"][0]
                message = choice["message"]
                text = _text(message.get("content") or "")
                ending = "refusal" if message.get("refusal") else choice.get("finish_reason")
                tokens_in = _count(usage, "prompt_tokens")
                tokens_out = _count(usage, "completion_tokens")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return None
        return Answer(text, ending in _CUT_OFF, ending in _DECLINED, tokens_in, tokens_out)


def drafts_in(text: str) -> list[Any] | None:
    """Models put thoughts and code fences around the object. None if there is no whole one."""
    text = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
    opening = _OPENING.search(text)
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(
            text, opening.start() if opening else text.index("{")
        )
    except (ValueError, RecursionError):
        return None
    drafts = found.get("drafts")
    return drafts if isinstance(drafts, list) else None


def tokens_in(size: int) -> int:
    """An estimate, from bytes."""
    return size // _BYTES_A_TOKEN + 1


def request_tokens(topic_bytes: int) -> int:
    return tokens_in(len(SYSTEM.encode()) + topic_bytes)


def _text(content: Any) -> str:
    """A string, or parts with thoughts among them, as from Anthropic and Mistral."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _count(usage: Json, *names: str) -> int | None:
    counts = (usage.get(name) for name in names)
    return sum(count for count in counts if type(count) is int and 0 < count < 10**9) or None
