"""What a user would allow each agent, given in the throw-away HOME. `connect` gives none."""

import json
import subprocess
from dataclasses import replace

from sandbox import Session

_ARGUMENTS = {
    "claude": ["--allowedTools", "mcp__recollate"],
    # A model that it has no profile for gets plain tools, not a JavaScript runner. And the
    # first turn of `exec` would otherwise wait only a second for a server to start.
    "codex": ["--model", "mock-model", "-c", "mcp_optional_startup_grace_ms=30000"],
    "gemini": ["--allowed-mcp-server-names", "recollate"],
    "qwen": ["--allowed-tools", "mcp__recollate"],
    "copilot": ["--allow-tool", "recollate"],
}


def approved(session: Session) -> Session:
    if session.agent == "codex":
        _trust_hooks(session)
    return replace(session, arguments=_ARGUMENTS.get(session.agent, []))


def _trust_hooks(session: Session) -> None:
    """As Codex's /hooks screen does: it stores the hash of each hook that the user accepts."""
    client = {"clientInfo": {"name": "conformance", "version": "1"}}
    with subprocess.Popen(
        [session.program, "app-server"],
        cwd=session.cwd,
        env=session.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        assert server.stdin and server.stdout
        for method, params in (("initialize", client), ("hooks/list", {})):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
        listed = next(m for m in map(json.loads, server.stdout) if m.get("id") == "hooks/list")
        server.terminate()
    with (session.home / ".codex/config.toml").open("a", encoding="utf-8") as config:
        for hook in listed["result"]["data"][0]["hooks"]:
            config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
            config.write(f"trusted_hash = {json.dumps(hook['currentHash'])}\n")
