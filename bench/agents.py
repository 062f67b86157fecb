"""Bare MCP clients. The SDK's would take the cores from the servers that are measured."""

import json
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from bench.console import Client
from bench.processes import Command
from bench.rows import Failed, require

_PROTOCOL = "2025-06-18"
Message = dict[str, Any]


class ToolRefused(Failed):
    pass


class Called(NamedTuple):
    seconds: float
    text: str


class Agent(ABC):
    _last_id = 0

    def greet(self) -> None:
        who = {"name": "codex", "version": "1"}
        self._ask("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=who)
        self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def call(self, tool: str, **arguments: object) -> Called:
        started = time.perf_counter()
        result = self._ask("tools/call", name=tool, arguments=arguments)
        seconds = time.perf_counter() - started
        text = "\n".join(each.get("text", "") for each in result["content"])
        if result.get("isError"):
            raise ToolRefused(f"{tool}: {text[:300]}")
        return Called(seconds, text)

    def _ask(self, method: str, **params: object) -> Any:
        self._last_id += 1
        message = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        answer = self._send(message)
        require("result" in answer, f"{method} was answered with {answer}")
        return answer["result"]

    @abstractmethod
    def _send(self, message: Message) -> Message:
        """The answer, which is empty for a notification."""


class HttpAgent(Agent):
    def __init__(self, address: str, token: str, project: str) -> None:
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _PROTOCOL,
            "X-Recollate-Project": project,
        }
        self._client = Client(address, headers)

    def close(self) -> None:
        self._client.close()

    def _send(self, message: Message) -> Message:
        answer = self._client.post_json("/mcp", message)
        if session := answer.headers.get("mcp-session-id"):
            self._client.headers["Mcp-Session-Id"] = session
        return dict(answer.json) if "id" in message else {}


class PipedAgent(Agent):
    def __init__(self, pid: int, requests: IO[bytes], answers: IO[bytes]) -> None:
        self.pid, self._requests, self._answers = pid, requests, answers

    def _send(self, message: Message) -> Message:
        self._requests.write(json.dumps(message).encode() + b"\n")
        self._requests.flush()
        if "id" not in message:
            return {}
        for line in self._answers:
            answer: Message = json.loads(line)
            if answer.get("id") == message["id"] and "method" not in answer:
                return answer
        raise Failed("The MCP server ended without an answer.")


@contextmanager
def started(command: Command, variables: Mapping[str, str], folder: Path) -> Iterator[PipedAgent]:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, env=variables, cwd=folder, stdin=pipe, stdout=pipe, stderr=nowhere
    ) as server:
        try:
            assert server.stdin and server.stdout
            agent = PipedAgent(server.pid, server.stdin, server.stdout)
            agent.greet()
            yield agent
        finally:
            server.terminate()
