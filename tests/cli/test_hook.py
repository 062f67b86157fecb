import json
import os
import subprocess
import sys

import pytest

from recollate.connect.launch import Launch
from recollate.connect.registry import CONNECTORS
from recollate.curate.preferences import set_preference
from recollate.recall import hooks
from tests.home import note, write


@pytest.fixture
def shop(home):
    """A project with one memory, and the switch on."""
    home.indexed("deploy-window")
    set_preference(home.workspace, "agents.enabled", "true")
    return home.project()


def start(home, cwd, **variables):
    """As an agent runs it, with no RECOLLATE_HOME."""
    launch = Launch.of(home.workspace, "codex")
    environment = {k: v for k, v in os.environ.items() if k != "RECOLLATE_HOME"} | variables
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [launch.python, *launch.hook_arguments("start")]
    return subprocess.Popen(command, cwd=cwd, env=environment, **pipes)


def context_of(output):
    answer = json.loads(output)
    return answer.get("hookSpecificOutput", answer)["additionalContext"]


def test_the_project_is_the_one_that_the_agent_names(home, shop):
    out, err = start(home, home.path).communicate(json.dumps({"cwd": str(shop)}).encode())
    assert json.loads(out)["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert "deploy-window" in context_of(out) and err == b""


@pytest.mark.parametrize("sent", [b"\xff{", b'{"cwd": 1}', b"[]"])
def test_useless_input_falls_back_on_the_current_folder(home, shop, sent):
    assert "deploy-window" in context_of(start(home, shop).communicate(sent)[0])


def test_a_pipe_that_stays_open_does_not_hold_it_up(home, shop):
    with start(home, shop) as child:
        assert "deploy-window" in context_of(child.stdout.read())
        assert child.wait() == 0


def test_it_loads_neither_the_web_framework_nor_the_mcp_sdk_nor_the_rules(home, shop):
    launch = Launch.of(home.workspace, "codex")
    command = [launch.python, "-Ximporttime", *launch.hook_arguments("start")]
    log = subprocess.run(command, input=b"", capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert imported & {"sqlmodel", "fastapi", "mcp", "recollate.suggest"} == {"sqlmodel"}


@pytest.mark.parametrize("connector", CONNECTORS, ids=lambda connector: connector.kind)
def test_a_large_index_keeps_within_each_agents_limit(home, shop, run, monkeypatch, connector):
    for number in range(80):
        name = f"fact-{number}"
        write(home.path / ".claude/agent-memory/a" / f"{name}.md", note(name, "项目 " * 40))
        write(home.auto_memory() / f"own-{name}.md", note(f"own-{name}", "项目 " * 40))
    monkeypatch.chdir(shop)
    text = context_of(run("hook", "start", "--agent", connector.kind, typed="").out)
    assert 0 < len(text.encode()) <= (connector.start_limit or 64 * 1024)


@pytest.mark.parametrize("event", ["start", "compact"])
def test_while_the_switch_is_off_it_prints_nothing(home, run, event):
    home.indexed("a")
    assert vars(run("hook", event, "--agent", "claude")) == {"status": 0, "out": "", "err": ""}


def test_compact_asks_for_a_checkpoint_and_prints_nothing(shop, run, monkeypatch):
    calls = []
    monkeypatch.setattr(hooks, "before_compaction", lambda _, *rest: calls.append(rest))
    monkeypatch.chdir(shop)
    assert vars(run("hook", "compact", "--agent", "qwen")) == {"status": 0, "out": "", "err": ""}
    assert calls == [("qwen", str(shop))]


@pytest.mark.parametrize("command", ["start", "start --agent other", "stop --agent claude"])
def test_an_unknown_agent_or_event_does_not_stop_the_session(run, command):
    result = run("hook", *command.split())
    assert (result.status, result.out) == (0, "") and result.err.startswith("Recollate: ")


def test_a_broken_database_does_not_stop_the_session(home, run):
    (home.data / "workspaces/default/recollate.db").mkdir(parents=True)
    result = run("hook", "start", "--agent", "claude", "--json")
    assert (result.status, result.out) == (0, "") and "cannot be used" in result.err


def test_a_fault_of_ours_does_not_stop_the_session(shop, run, monkeypatch):
    monkeypatch.setattr(hooks, "start_text", lambda *_: {}["the text of a memory"])
    result = run("hook", "start", "--agent", "claude")
    assert (result.status, result.out) == (0, "")
    assert result.err == "Recollate: the start hook failed with KeyError.\n"


def test_the_start_hook_does_not_wait_for_the_rules_to_be_imported():
    script = "import sys, recollate.recall.hooks; print('recollate.suggest' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
