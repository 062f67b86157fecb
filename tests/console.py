"""The real server in a child process, started when a test first needs it."""

import json
import os
import subprocess
import sys
import time
from functools import cached_property

import httpx

from recollate.team.sign_in import new_link_code

TOKEN = "token-for-tests"
_PATIENCE_SECONDS = 30


def eventually(condition):
    """The first true value of `condition()`. For what another process or thread will do."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.03)
    return value


class Console:
    def __init__(self, home, *options):
        self.home = home
        self.options = options
        self.process = None
        self.log = home.data.parent / "console.log"
        self._clients = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @cached_property
    def url(self):
        command = [sys.executable, "-m", "recollate", "serve", "--no-browser", "--json"]
        environment = {**os.environ, **self.home.environment, "RECOLLATE_TOKEN": TOKEN}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*command, "--port", "0", *self.options],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        line = self.process.stdout.readline()
        assert b'"url"' in line, line.decode() + self.log.read_text()
        return json.loads(line)["url"]

    def client(self, **options):
        self._clients.append(
            httpx.Client(base_url=self.url, trust_env=False, timeout=60, **options)
        )
        return self._clients[-1]

    @cached_property
    def api(self):
        """A client that holds the owner's token."""
        return self.client(headers={"Authorization": f"Bearer {TOKEN}"})

    @cached_property
    def browser(self):
        """A client that is signed in as a browser would be."""
        client = self.client()
        assert client.get(self.link()).status_code == 303
        return client

    def link(self):
        return f"{self.url}/sign-in?code={new_link_code(self.home.workspace)}"

    def stop(self):
        for client in self._clients:
            client.close()
        if self.process:
            self.process.terminate()
            self.process.wait(_PATIENCE_SECONDS)
            self.process.stdout.close()
            self.process = None
            assert "traceback" not in self.log.read_text().lower(), self.log.read_text()
