import subprocess
import sys
from pathlib import Path

from tests.home import write

TRIAL = """
import pytest

@pytest.mark.parametrize("times", [400, 600])
def test_kills(figures, times):
    figures["Kills"].update({"at random": times, "at a step": 1})
"""


def test_a_long_run_ends_with_the_figures_of_all_its_processes(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setenv("TRIAL_LONG", "1")
    write(tmp_path / "test_trial.py", TRIAL)
    command = [sys.executable, "-m", "pytest", "-p", "xdist", "-p", "tests.figures", "-n", "2"]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert said.splitlines()[-2] == "Kills: 1,000 at random, 2 at a step"
