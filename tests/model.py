"""A mock of a model's endpoint, on loopback. It speaks both APIs, and fails as it is told to."""

import json
import re
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from recollate.curate.preferences import set_preferences
from tests.home import note, write

OLD, NEW = "Deploys go out on Tuesdays.", "Deploys moved from Tuesdays to Thursdays in May."
HANG, TRICKLE, BREAK_OFF = "hang", "trickle", "break off"


def deploy_notes(home, project="shop"):
    """Two memories, of which `new` outdates `old`. Returns their folder."""
    folder = home.auto_memory(project)
    write(folder / "old.md", note("old", "The day for deploys", f"{OLD}\nAsk in the channel.\n"))
    write(folder / "new.md", note("new", "Deploys have moved", f"{NEW}\n"))
    home.catch_up()
    return folder


def cite(home, name, text):
    memory = home.memory(name)
    return {"memory": memory.id, "revision": memory.revision, "text": text}


def patch_draft(home, older="old", newer="new", **changes):
    quotes = [cite(home, older, OLD), cite(home, newer, NEW)]
    draft = {"action": "patch", "memory": quotes[0]["memory"], "why": "The day has moved."}
    return draft | {"quotes": quotes, "old": "Tuesdays", "new": "Thursdays"} | changes


@dataclass
class Reply:
    text: str = '{"drafts": []}'
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None  # in place of the API's shape
    is_cut_off: bool = False
    tokens: tuple = (900, 100)

    @classmethod
    def of(cls, *drafts):
        return cls(json.dumps({"drafts": drafts}))

    def body(self, path):
        if self.raw is not None:
            return self.raw
        if self.status != 200:
            return json.dumps({"error": {"message": self.text}}).encode()
        if path.endswith("/messages"):
            body = {
                "content": [{"type": "thinking"}, {"type": "text", "text": self.text}],
                "stop_reason": "max_tokens" if self.is_cut_off else "end_turn",
                "usage": dict(zip(("input_tokens", "output_tokens"), self.tokens, strict=False)),
            }
        else:
            ending = "length" if self.is_cut_off else "stop"
            names = ("prompt_tokens", "completion_tokens")
            body = {
                "choices": [{"message": {"content": self.text}, "finish_reason": ending}],
                "usage": dict(zip(names, self.tokens, strict=False)),
            }
        return json.dumps(body).encode()


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def names(self):
        return re.findall(r"(?m)^memory .*/(\S+)\.md$", self.text)


class Model(ThreadingHTTPServer):
    """Each of `replies` is used once. It may be a function that acts, and returns the reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.received = [], []
        self.was_hung_up_on = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def set_up(self, home, **settings):
        settings = {"url": self.url, "model": "mock-1", **settings}
        set_preferences(home.workspace, {f"tidy.{k}": str(v) for k, v in settings.items()})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.received.append(Received(self.path, headers, body))
        reply = self.server.replies.pop(0) if self.server.replies else Reply()
        reply = reply() if callable(reply) else reply
        try:
            self._send(reply) if isinstance(reply, Reply) else self._stall(reply)
        except OSError:
            self.server.was_hung_up_on.set()

    def _send(self, reply):
        data = reply.body(self.path)
        self._begin(reply.status, {"Content-Length": len(data), **reply.headers})
        self.wfile.write(data)

    def _stall(self, how):
        if how != HANG:
            self._begin(200, {"Content-Length": 100_000})
        while how != BREAK_OFF and not select.select([self.connection], [], [], 0.05)[0]:
            self.wfile.write(b" " * (how == TRICKLE))
        self.server.was_hung_up_on.set()

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
