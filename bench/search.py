"""A search through HTTP, against ripgrep on the same files."""

import json
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from bench.filler import Filler
from bench.processes import RECOLLATE, environment, timed
from bench.queries import KINDS, Queries
from bench.report import compare

TARGET = 0.2
_OF_EACH_KIND = 20


class _Timing(NamedTuple):
    kind: str
    ours: float
    theirs: float


def measure_search(filler: Filler, repeats: int, ripgrep: str) -> None:
    count = _OF_EACH_KIND * len(KINDS)
    print(f"\nSearch: the median of {count} queries through HTTP against ripgrep's", flush=True)
    queries, token = Queries(filler), secrets.token_urlsafe(32)
    with _console(filler, token) as address:

        def one_round() -> list[_Timing]:
            drawn = queries.draw(_OF_EACH_KIND)  # new ones each time, so that no cache helps
            with closing(HTTPConnection(address, timeout=60)) as connection:
                ours = [_ask_console(connection, token, text) for _, text in drawn]
            return [
                _Timing(kind, seconds, _ask_ripgrep(ripgrep, filler.folder, text))
                for (kind, text), seconds in zip(drawn, ours, strict=True)
            ]

        one_round()  # warms both sides
        rounds = [one_round() for _ in range(repeats)]
    for kind in (None, *KINDS):
        chosen = [[each for each in timings if kind in (None, each.kind)] for timings in rounds]
        ours = [1000 * median(each.ours for each in timings) for timings in chosen]
        theirs = [1000 * median(each.theirs for each in timings) for timings in chosen]
        compare(kind or "all", ours, theirs, " ms", None if kind else TARGET)
    print(
        "  Recollate: the best 20, from a running server. ripgrep: a process that names the files."
    )


@contextmanager
def _console(filler: Filler, token: str) -> Iterator[str]:
    """Host and port of a server that has nothing left to index or check."""
    variables = environment(filler.home, filler.home.parent / "data") | {"RECOLLATE_TOKEN": token}
    subprocess.run([RECOLLATE, "check", "--json"], env=variables, capture_output=True, check=False)
    command = [RECOLLATE, "serve", "--no-browser", "--port", "0", "--json"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            ready = json.loads(server.stdout.readline() or "{}")
            if "url" not in ready:
                raise SystemExit(f"The console did not start: {ready}")
            yield urlsplit(ready["url"]).netloc
        finally:
            server.terminate()


def _ask_console(connection: HTTPConnection, token: str, text: str) -> float:
    path = "/api/v1/memories?" + urlencode({"q": text, "limit": 20})
    started = time.perf_counter()
    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    body = response.read()
    seconds = time.perf_counter() - started
    if response.status != 200 or not json.loads(body)["memories"]:
        raise SystemExit(f"The search for {text!r} found nothing: {response.status} {body!r}")
    return seconds


def _ask_ripgrep(ripgrep: str, folder: Path, text: str) -> float:
    """Its quickest form: literal words, one pass, and no further than a file's first match."""
    options = ["--no-config", "--no-ignore", "--fixed-strings", "--ignore-case", "-l"]
    return timed([ripgrep, *options, *(f"--regexp={word}" for word in text.split()), folder])[0]
