"""A running console, and a client that is signed in to it."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from bench.processes import is_at_rest
from bench.rows import require
from bench.store import Store

PATIENCE_SECONDS = 600
_KEPT_ALIVE_SECONDS = 2  # well short of the time after which the server hangs up
_TROUBLE = ("database is locked", "traceback", '"level": "error"', '"level":"error"')


class Answer(NamedTuple):
    seconds: float
    text: str
    headers: Mapping[str, str]

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Client:
    """One connection, kept alive. Any answer but a success is a failure."""

    def __init__(self, address: str, headers: Mapping[str, str]) -> None:
        self.headers = dict(headers)
        self._connection = HTTPConnection(address, timeout=PATIENCE_SECONDS)
        self._last_used = 0.0

    def get(self, path: str, **query: object) -> Answer:
        return self._ask("GET", f"{path}?{urlencode(query)}" if query else path)

    def post_form(self, path: str, **form: object) -> Answer:
        return self._ask("POST", path, urlencode(form), "application/x-www-form-urlencoded")

    def post_json(self, path: str, body: object) -> Answer:
        return self._ask("POST", path, json.dumps(body), "application/json")

    def events(self) -> Iterator[bytes]:
        """Until the server stops."""
        self._connection.request("GET", "/events", headers=self.headers)
        stream = self._connection.getresponse()
        require(stream.status == 200, f"The event stream answered {stream.status}.")
        return (line for line in stream if line.startswith(b"data:"))

    def close(self) -> None:
        self._connection.close()

    def _ask(self, method: str, path: str, body: str | None = None, kind: str = "") -> Answer:
        if time.perf_counter() - self._last_used > _KEPT_ALIVE_SECONDS:
            self.close()
        headers = self.headers | ({"Content-Type": kind} if kind else {})
        started, self._last_used = time.perf_counter(), 0
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        data = response.read()
        self._last_used = time.perf_counter()
        text = data.decode()
        require(response.status < 400, f"{method} {path} answered {response.status}: {text[:300]}")
        received = {name.lower(): value for name, value in response.getheaders()}
        return Answer(self._last_used - started, text, received)


@dataclass(frozen=True)
class Console:
    store: Store
    pid: int
    address: str
    cookie: str

    def browser(self) -> closing[Client]:
        return closing(Client(self.address, {"Cookie": self.cookie}))

    def troubles(self) -> list[str]:
        lines = (self.store.root / "console.log").read_text(encoding="utf-8").splitlines()
        return [line for line in lines if any(sign in line.lower() for sign in _TROUBLE)]

    def is_indexing(self) -> bool:
        with self.browser() as browser:
            _, progress, _ = json.loads(next(browser.events()).removeprefix(b"data:"))
        return progress is not None

    def is_checking(self) -> bool:
        return self.store.number("SELECT count(*) FROM stalescope") > 0

    def settle(self) -> None:
        """Waits until it has nothing left to index or check, and has come to rest."""
        wait_until(
            lambda: is_at_rest(self.pid) and not (self.is_indexing() or self.is_checking()),
            "The console did not come to rest.",
        )


@contextmanager
def serving(store: Store, *, settled: bool = True) -> Iterator[Console]:
    command = [store.command, "serve", "--no-browser", "--port", "0", "--json"]
    with (
        (store.root / "console.log").open("wb") as log,
        subprocess.Popen(
            command, env=store.variables, stdout=subprocess.PIPE, stderr=log
        ) as server,
    ):
        try:
            assert server.stdout is not None
            ready = json.loads(server.stdout.readline() or "{}")
            require("link" in ready, f"The console did not start: {ready}. See {log.name}.")
            link = urlsplit(ready["link"])
            with closing(Client(link.netloc, {})) as client:
                cookie = client.get(f"{link.path}?{link.query}").headers["set-cookie"]
            console = Console(store, server.pid, link.netloc, cookie.partition(";")[0])
            if settled:
                console.settle()
            yield console
        finally:
            server.terminate()


def wait_until(
    condition: Callable[[], object], otherwise: str, seconds: float = PATIENCE_SECONDS
) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        require(time.monotonic() < deadline, otherwise)
        time.sleep(0.1)
