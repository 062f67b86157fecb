"""Run `recollate tidy` against a real llama.cpp server on loopback, in both APIs.

    uv run --extra models --with gguf python conformance/local_model.py [--model FILE.gguf]

`llama-server` must be on PATH. Without --model, a small one is downloaded and converted.
It checks the client. What the model makes of the planted fault is only reported.
Exit status: 0 all is as expected, 1 a check failed, 2 bad usage.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

_NOTES = {
    "deploy-day": "Deploys go out on Tuesdays.\n",
    "deploys-moved": "In May, deploys moved from Tuesdays to Thursdays.\n",
}
_CONTEXT = 2_048
_START_SECONDS = 180
# Each shows that a well-formed answer of the API came, whatever the model wrote in it.
_MODELS_OWN_FAULTS = ("cut off", "not the JSON", "No draft in an answer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", type=Path, help="a GGUF file of a chat model")
    model = parser.parse_args().model
    if not shutil.which("llama-server"):
        parser.error("llama-server is not on PATH")
    with tempfile.TemporaryDirectory(prefix="recollate-local-model-") as scratch:
        if model is None:
            from small_model import write_gguf

            write_gguf(model := Path(scratch, "small.gguf"))
        key = secrets.token_hex(12)
        with _server(model, key, Path(scratch)) as url:
            results = [
                result
                for api in ("openai", "anthropic")
                for result in _checks(Path(scratch, api), api, url, key)
            ]
    sys.exit(0 if all(results) else 1)


def _checks(home: Path, api: str, url: str, key: str) -> Iterator[bool]:
    def recollate(*arguments: str, key: str = key) -> dict:
        own = {"HOME": str(home), "RECOLLATE_HOME": str(home / "data"), "RECOLLATE_TIDY_KEY": key}
        command = [sys.executable, "-m", "recollate", *arguments, "--json"]
        environment = {"PATH": os.environ["PATH"], **own}
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
        return json.loads(done.stdout)

    def verdict(name: str, is_right: bool, run: dict) -> bool:
        facts = {name: run[name] for name in ("state", "tokens", "drafts", "dropped", "problem")}
        print(f"{'ok' if is_right else 'FAILED':7}{api:10}{name:20}{facts}", flush=True)
        return is_right

    (notes := home / "notes").mkdir(parents=True)
    for name, text in _NOTES.items():
        (notes / f"{name}.md").write_text(text, encoding="utf-8")
    recollate("add", str(notes))
    for name, value in {"url": url, "api": api, "model": "small", "answer_tokens": "256"}.items():
        recollate("settings", "set", f"tidy.{name}", value)

    run = recollate("tidy", "--yes", key="another-key")["run"]
    yield verdict("a wrong key", run["state"] == "failed" and "401" in run["problem"], run)

    run = recollate("tidy", "--yes")["run"]
    is_read = run["state"] == "finished"
    is_answered = is_read or any(words in run["problem"] for words in _MODELS_OWN_FAULTS)
    is_kept_track_of = recollate("tidy")["topics"] == (0 if is_read else 1)
    is_untouched = {file.stem: file.read_text("utf-8") for file in notes.iterdir()} == _NOTES
    yield verdict("a topic", is_answered and is_kept_track_of and is_untouched, run)

    long = "".join(f"Deploy number {n} went out on a Thursday.\n" for n in range(_CONTEXT // 8))
    (notes / "deploys.md").write_text(long, encoding="utf-8")
    run = recollate("tidy", "--yes")["run"]
    yield verdict("past its context", "Lower tidy.topic_bytes" in (run["problem"] or ""), run)


@contextmanager
def _server(model: Path, key: str, home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", home / "server.log"
    options = f"--host 127.0.0.1 --port {port} -c {_CONTEXT} -np 1 -t 1 --seed 1 --api-key {key}"
    command = ["llama-server", "-m", str(model), *options.split()]
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_up(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start:\n{log.read_text()[-2_000:]}")
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()


def _is_up(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


if __name__ == "__main__":
    main()
