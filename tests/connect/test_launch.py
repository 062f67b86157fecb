import json
import os
import subprocess
import sys

import pytest

from recollate.agents.agent import Machine
from recollate.connect.launch import Launch
from recollate.connect.registry import CONNECTORS
from tests.home import write


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_hook_line_survives_the_shell_whatever_its_paths_hold(tmp_path):
    program = write(tmp_path / "it's $HOME `é`" / "python", '#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o700)
    launch = Launch("claude", str(program), '/my "data"; x')
    printed = subprocess.check_output(["sh", "-c", launch.hook_line("start")], text=True)
    assert printed.splitlines() == launch.hook_arguments("start")


def test_on_windows_a_hook_line_is_a_powershell_call():
    launch = Launch("codex", r"C:\O'Neil’s $x\python.exe", r"C:\My data", is_windows=True)
    assert launch.hook_line("start") == (
        r"& 'C:\O''Neil’’s $x\python.exe' -E -P -m recollate hook start --agent codex "
        r"--data 'C:\My data'"
    )


@pytest.mark.parametrize("connector", CONNECTORS, ids=lambda connector: connector.kind)
def test_entries_written_for_windows_are_known_again(home, connector):
    launch = Launch(connector.kind, r"C:\A b\python.exe", r"C:\data", is_windows=True)
    for config in connector.configs(Machine(str(home.path)), launch):
        traces = {}
        text = config.connected("", traces)
        assert json.dumps(launch.python)[1:-1] in text
        assert (config.connected(text, traces), config.disconnected(text, traces)) == (text, "")


def test_the_command_needs_no_path_and_ignores_a_projects_modules(home, tmp_path):
    write(tmp_path / "recollate.py", "raise SystemExit(9)")
    launch = Launch.of(home.workspace, "codex")
    environment = home.environment | {"PYTHONPATH": str(tmp_path)}
    command = [launch.python, *launch.server_arguments[:4], "--version"]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment).startswith(b"recollate")
    assert os.path.samefile(launch.python, sys.executable)


def test_the_server_is_told_where_the_data_and_the_agents_folders_are(home):
    moved = {"CLAUDE_CONFIG_DIR": str(home.path / "c")}
    home.workspace.own_machine = Machine(str(home.path), moved | {"API_KEY": "x"})
    expected = {"RECOLLATE_HOME": str(home.data), **moved}
    assert Launch.of(home.workspace, "codex").variables == expected
