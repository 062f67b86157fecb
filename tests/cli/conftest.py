import io
import json
import sys
from dataclasses import dataclass

import pytest

from recollate.cli.main import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def refusal(self):
        """The code of a refusal in JSON."""
        assert (self.status, self.err) == (1, "")
        return self.json["error"]["code"]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command in this process. `piped` is bytes on a pipe; `typed` is a terminal's input."""

    def run(*arguments, piped=b"", typed=None):
        stdin = io.TextIOWrapper(io.BytesIO(piped)) if typed is None else Keyboard(typed)
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Result(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def ask(run):
    """The JSON of a command that must succeed."""

    def ask(*arguments, **inputs):
        result = run(*arguments, "--json", **inputs)
        assert (result.status, result.err) == (0, ""), result.out
        return result.json

    return ask


@pytest.fixture
def secret():
    return "ghp_" + "R8x2Lq9Vt4Zk7Mw1Bn6Hc3Yd5Fj0Ps8Ga2Ue"
