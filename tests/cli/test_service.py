"""systemctl and launchctl are stand-ins here, which note how they were called."""

import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from recollate.agents.agent import Machine
from recollate.errors import Unavailable
from recollate.service import installing
from recollate.service.job import Job, console_job
from recollate.service.systemd import Systemd
from tests.home import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the command would pick launchd")

ODD = """a b%h$HOME${X}'"\\ é&<"""
ANALYZE = shutil.which("systemd-analyze")
STAND_IN = """#!/bin/sh
echo "$*" >> "$HOME/calls"
case "$*" in
  $FAILING) echo "It went wrong." >&2; exit 1;;
  *is-active*|"print gui/"*/*) exit 3;;
esac
"""


@pytest.fixture(autouse=True)
def calls(home, monkeypatch):
    for name in ("systemctl", "launchctl"):
        write(home.path / "bin" / name, STAND_IN).chmod(0o755)
    monkeypatch.setenv("PATH", str(home.path / "bin"))
    return lambda: (home.path / "calls").read_text().splitlines()


@pytest.fixture
def unit(home):
    return home.path / ".config/systemd/user/recollate.service"


def test_install_enables_and_starts_a_unit_and_uninstall_takes_it_away(ask, calls, unit):
    assert ask("service", "install", "--port", 9000)["path"] == str(unit)
    assert '"serve" "--service" "--port" "9000"\n' in unit.read_text()
    assert calls()[1:] == [
        "--user daemon-reload",
        f"--user enable {unit}",
        "--user restart recollate.service",
    ]
    ask("service", "install")
    assert "9000" not in unit.read_text()

    assert ask("service", "uninstall")["removed"]
    assert not unit.exists()
    assert {"--user stop recollate.service", "--user disable recollate.service"} < set(calls())
    assert not ask("service", "uninstall")["removed"]


def test_folders_are_carried_along_whole_and_secrets_are_not(home, run, unit, monkeypatch):
    monkeypatch.chdir(home.path)
    monkeypatch.setenv("RECOLLATE_HOME", "data")
    monkeypatch.setenv("CODEX_HOME", "~/codex")
    monkeypatch.setenv("RECOLLATE_TOKEN", "hush")
    assert "RECOLLATE_TOKEN is a secret" in run("service", "install").out
    assert f'Environment="RECOLLATE_HOME={home.path}/data"\n' in unit.read_text()
    assert f'Environment="CODEX_HOME={home.path}/codex"\n' in unit.read_text()
    assert "hush" not in unit.read_text()


@pytest.mark.skipif(not ANALYZE, reason="needs systemd-analyze")
def test_systemd_reads_odd_paths_as_they_were_given(home, unit):
    job = Job([f"/opt/{ODD}/python", "serve"], {"RECOLLATE_HOME": f"/{ODD}"})
    write(unit, Systemd(Machine.current()).definition(job))

    def verified(**variables):
        with tempfile.TemporaryDirectory() as runtime:
            environment = {"HOME": str(home.path), "XDG_RUNTIME_DIR": runtime, **variables}
            command = [ANALYZE, "--user", "--man=no", "verify", unit]
            return subprocess.run(
                command, env=environment, capture_output=True, text=True, check=True
            )

    assert "recollate.service" not in verified().stderr
    understood = verified(SYSTEMD_LOG_LEVEL="debug").stdout
    assert f"Environment: RECOLLATE_HOME=/{ODD}\n" in understood
    # It shows the line quoted for a shell. `$$` becomes `$` only when the service starts.
    line = re.search(r"Command Line: (/bin/sh .*)", understood)[1]
    shown = subprocess.check_output(["/bin/sh", "-c", f"printf '%s\\n' {line}"], text=True)
    assert "$" not in shown.replace("$$", "")
    assert shown.replace("$$", "$").splitlines()[2:] == ['exec "$@"', "recollate", *job.command]


@pytest.mark.parametrize("action", ["install", "uninstall"])
@pytest.mark.parametrize("is_masked", [False, True])
def test_a_unit_that_is_not_ours_is_left_alone(home, run, unit, action, is_masked):
    write(unit, "[Service]\nExecStart=/bin/true\n")
    if is_masked:
        unit.unlink()
        unit.symlink_to(os.devnull)
    before = home.files()
    assert run("service", action, "--json").refusal == "conflict"
    assert (home.files(), unit.is_symlink()) == (before, is_masked)


def test_without_a_user_systemd_it_says_what_to_do_instead(home, run, unit, monkeypatch):
    monkeypatch.setenv("FAILING", "*")
    assert "No systemd runs for your user here (It went wrong)" in run("service", "install").err
    (home.path / "bin" / "systemctl").unlink()
    assert "recollate serve --service" in run("service", "install").err
    assert not unit.exists()


def test_a_service_that_cannot_start_leaves_the_file_as_it_was(run, ask, unit, monkeypatch):
    monkeypatch.setenv("FAILING", "*restart*")
    assert "`systemctl --user restart` failed: It went wrong." in run("service", "install").err
    assert not unit.exists()

    monkeypatch.setenv("FAILING", "")
    ask("service", "install", "--port", 9000)
    monkeypatch.setenv("FAILING", "*restart*")
    assert run("service", "install").status == 1
    assert "9000" in unit.read_text()


def test_a_line_break_in_a_folder_is_refused(run, unit, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/a\nExecStartPre=/bin/false")
    assert "CODEX_HOME holds a control character" in run("service", "install").err
    assert not unit.exists()


def test_windows_is_told_of_the_task_scheduler():
    with pytest.raises(Unavailable, match="Task Scheduler"):
        installing.supervisor_of(Machine.current(), "win32")


def test_a_launch_agent_runs_the_console_and_prints_no_link(home, calls, monkeypatch):
    monkeypatch.setenv("RECOLLATE_HOME", str(home.path / ODD))
    launchd = installing.supervisor_of(Machine.current(), "darwin")
    installing.install(launchd, console_job(Machine.current(), 0))
    assert calls()[-1] == f"bootstrap gui/{os.getuid()} {launchd.path}"

    agent = plistlib.loads(Path(launchd.path).read_bytes())
    environment = {"HOME": str(home.path), **agent["EnvironmentVariables"]}
    command = [*agent["ProgramArguments"], "--json"]
    with subprocess.Popen(command, env=environment, cwd="/", stdout=subprocess.PIPE) as console:
        ready = console.stdout.readline()
        console.terminate()
    assert json.loads(ready)["link"] is None
    assert (home.path / ODD / "workspaces").is_dir()

    assert installing.uninstall(launchd)
    assert f"bootout gui/{os.getuid()}/{agent['Label']}" in calls()[-2:]
    assert not os.path.exists(launchd.path)
