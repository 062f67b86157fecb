"""The rules in a process of their own. It takes the other core, and its memory can be given back.

It reads a line for each run, and answers with lines of JSON. It ends when its input does.
"""

import json
import logging
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from recollate import logs
from recollate.agents.agent import Machine
from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import existing_name
from recollate.errors import Refusal, Unavailable
from recollate.suggest.findings import Progress, refresh


class Worker:
    """It stays between runs, with what the rules have worked out of each text."""

    def __init__(self, workspace: Workspace) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, text=True
        )
        machine = workspace.own_machine
        variables = None if machine.is_current else dict(machine.variables)
        self._request = json.dumps(
            [str(workspace.folder.parents[1]), workspace.name, machine.home, variables]
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def refresh(self, progress: Progress) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            print(self._request, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            answer = json.loads(line)
            if "progress" in answer:
                progress(*answer["progress"])
            elif answer["problem"]:
                raise Unavailable(answer["problem"])
            else:
                return
        raise Unavailable(f"their process ended with status {self._process.wait()}.")

    def interrupt(self) -> None:
        """Safe at any moment: it writes only to the database, in transactions."""
        self._process.terminate()

    def close(self) -> None:
        self.interrupt()
        with suppress(OSError):
            self._process.communicate()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the console, which then ends us
    logs.start()
    answers = sys.stdout
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115 (a library may print)

    def answer(**keys: object) -> None:
        try:
            print(json.dumps(keys), file=answers, flush=True)
        except OSError:
            os._exit(1)  # the console was killed, and an exception would pass for a rule's

    for line in sys.stdin:
        data, name, home, variables = json.loads(line)
        machine = Machine(home, os.environ if variables is None else variables)
        try:
            name = existing_name(Path(data), name)
            with closing(Workspace(Path(data), machine, name=name)) as workspace:
                refresh(workspace, lambda done, total: answer(progress=[done, total]))
            answer(problem=None)
        except Exception as error:
            if not isinstance(error, Refusal):
                logging.getLogger("recollate.suggest.worker").exception("The rules failed")
            answer(problem=str(error))


if __name__ == "__main__":
    _serve()
