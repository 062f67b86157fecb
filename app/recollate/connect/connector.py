"""What an agent's module tells the rest of this package."""

from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.connect.config import Config
from recollate.connect.launch import Launch

HOOK_SECONDS = 30


class Connector:
    kind: str  # also the name of its program
    title: str
    start_limit: int | None = None  # bytes that its start hook passes on whole
    delivery: str  # what it gets, and when
    approvals: str  # what it will ask of its user

    def folder(self, machine: Machine) -> str:
        """Where it keeps the user's config."""
        raise NotImplementedError

    def configs(self, machine: Machine, launch: Launch) -> Sequence[Config]:
        raise NotImplementedError

    def start_answer(self, text: str) -> object:
        """The JSON with which a start hook adds `text` to the session."""
        return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
