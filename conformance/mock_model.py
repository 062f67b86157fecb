"""A model server on loopback that records requests and answers as it is told."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from wire import Reply, encode

# Request fields that carry model-visible text, in the order the model reads them.
TEXT_FIELDS = ("system", "systemInstruction", "instructions", "messages", "contents", "input")

Request = dict[str, Any]


def texts(node: object) -> Iterator[str]:
    """Yield the prose in a message tree, whichever vendor's shape it has."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from texts(item)
    elif isinstance(node, dict):
        if "role" in node:
            yield f"===== {node['role']} ====="
        for key in ("text", "content", "parts"):
            yield from texts(node.get(key))


def render(request: Request) -> str:
    return "\n".join(text for field in TEXT_FIELDS for text in texts(request.get(field)))


def offers_tools(request: Request) -> bool:
    """Side requests (titles, memory recall) offer one at most."""
    return len(re.findall(r'"(?:parameters\w*|input_schema)": \{', json.dumps(request))) > 1


@contextmanager
def serving(answer: Callable[[Request], Reply | None]) -> Iterator[str]:
    """Yields the URL. A request that gets no reply is refused."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = None
            with suppress(ValueError):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            is_counting = "counttokens" in self.path.lower().replace("_", "")
            reply = answer(body) if isinstance(body, dict) and not is_counting else None
            if reply is None or body is None:
                self.send_error(400, "recording mock")
                return
            content_type, content = encode(self.path, bool(body.get("stream")), reply)
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(content)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
