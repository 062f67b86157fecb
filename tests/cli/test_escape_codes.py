"""Every command on a real terminal, over memory whose every word would steer one."""

import os
import re
import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from urllib.parse import quote

import httpx
import pytest
from typer.main import get_command

from recollate.cli.main import build_app, main
from recollate.cli.terminal import confirm
from tests.console import eventually
from tests.home import note, write
from tests.trust.furnished import furnish

pty = pytest.importorskip("pty")

WORDS = "\x1b]0;bait\x07\x1b[2J\x9b31m\x08\u202e[red]bait"
BODY = "[bold]Rich[/bold] [/wrong] \x1bP$q\x1b\\ over\rwritten \x1b]52;c;YQ==\x07"
STEERING = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]|\r(?!\r?\n)")
PROGRESS = re.compile(r"\rIndexing: \d+ of \d+ files|\r +\r")  # our own line, and its wiping
# These print nothing of a memory, and would run on, download, or call the system's services.
NOT_RUN = {"serve", "demo", "mcp", "models", "service install", "service uninstall"}
# W is the words. Each question is answered with yes.
COMMANDS = """
    list | list --forgotten | list --scope W | search one bait | search W | show PINNED | show W
    show LEAK | changes | changes --csv | changes W | context claude --cwd PROJECT | context W
    check | check FOLDER | check FOLDER --format github | check --rule W | check W | doctor | link
    review list | review show EDITED | review comment EDITED W | held show HELD
    held comment HELD W | held reject HELD | held undo HELD | held approve HELD
    review accept EDITED --seen 1 | review revert EDITED --seen 1 | review undo 1
    review accept-low-risk --seen 999 | snooze FAULT | reopen FAULT | reject FAULT | reopen FAULT
    fix FAULT | fix W | tidy | tidy --show | tidy --status
    new W --description W --text-file FILE | edit OLD --revision 1 --description W | pin OLD
    unpin OLD | rate OLD useful --note W | status OLD suspect --reason W | status OLD W
    correct Tuesdays --right W --source W --everywhere | correct a --right b --source c --mode W
    forget OLD | unforget OLD | move OLD --scope user | revert 2 | revert W
    checkpoint save W | checkpoint list | checkpoint restore 1 | revert-agent W --since 1d
    import FILE | import W | export ZIP | export ZIP | add NOTES | remove NOTES | add W
    relocate W PROJECT | auto-memory claude off --cwd PROJECT | connect claude --dry-run
    connect W | hook start --agent claude | hook W | reindex
    settings set suggestions.retired_terms W | settings get suggestions.retired_terms
    settings list | settings get W | settings share W false
    workspace add W | workspace list | workspace remove W | list --workspace W
    user add W | user add Ada | user list | user role W editor | user reset W | user remove W
    token create W --user Ada | token list | token revoke W
"""
CRASH = """
import sys
from recollate.cli.main import main
from recollate.curate.workspace import Workspace
def fail(*_, **__):
    raise ValueError(sys.argv[1])
Workspace.__init__ = fail
main(["list"])
"""


class Terminal:
    def __init__(self):
        self._near, self.far = pty.openpty()
        self._data = bytearray()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def shown(self):
        return self._data.decode(errors="replace")

    def type(self, keys):
        os.write(self._near, keys.encode())

    def close(self):
        os.close(self.far)
        self._reader.join()
        os.close(self._near)

    def _read(self):
        with suppress(OSError):  # which is how Linux says that the far end has closed
            while piece := os.read(self._near, 1 << 16):
                self._data += piece


@contextmanager
def at_a_terminal():
    """This process's standard streams are the terminal's."""
    terminal = Terminal()
    with (
        open(terminal.far, encoding="utf-8", closefd=False) as keys,
        open(
            terminal.far, "w", encoding="utf-8", errors="backslashreplace", closefd=False
        ) as screen,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, stream in {"stdin": keys, "stdout": screen, "stderr": screen}.items():
            patch.setattr(sys, name, stream)
        terminal.type("y\n" * 5)
        try:
            yield terminal
        finally:
            screen.flush()
            terminal.close()


def all_commands():
    for name, command in get_command(build_app()).commands.items():
        yield from [f"{name} {each}" for each in getattr(command, "commands", ())] or [name]


def test_no_command_lets_a_memory_steer_the_terminal(home, model, monkeypatch):
    furnished = furnish(home, WORDS, BODY)
    model.set_up(home)
    monkeypatch.chdir(furnished.project)
    monkeypatch.setenv("COLUMNS", "2000")
    monkeypatch.setattr("recollate.cli.terminal._PATIENCE_SECONDS", 0)  # as on a slow machine
    file = write(home.path / f"in {WORDS}" / f"{WORDS}.md", note(f"tea {WORDS}", WORDS, BODY))
    given = {word.upper(): id for word, id in furnished.ids.items()} | {
        "W": WORDS,
        "PROJECT": furnished.project,
        "FOLDER": home.auto_memory(furnished.project.name),
        "HELD": furnished.held,
        "FAULT": home.suggestions(rules=["tidy-up"], doubtful=None)[0].id,
        "FILE": file,
        "NOTES": file.parent,
        "ZIP": home.path / f"{WORDS}.zip",
    }
    lines, shown = [each.strip() for each in re.split(r"[|\n]", COMMANDS.strip())], {}
    for line in lines:
        with at_a_terminal() as terminal, pytest.raises(SystemExit):
            main([str(given.get(word, word)) for word in shlex.split(line)])
        shown[line] = PROGRESS.sub("", terminal.shown)

    assert {line: text for line, text in shown.items() if STEERING.search(text)} == {}
    assert "[bold]Rich[/bold] [/wrong] ⟨U+001B⟩P" in shown["show PINNED"]
    assert sum("⟨U+202E⟩[red]bait" in text for text in shown.values()) > 50
    untried = {
        name
        for name in all_commands()
        if not any(f"{line} ".startswith(f"{name} ") for line in lines)
    }
    assert untried == NOT_RUN


def test_a_question_and_wrong_usage_do_not_steer_it():
    with at_a_terminal() as terminal:
        assert confirm(WORDS)
        for arguments in ([WORDS], ["list", WORDS], ["list", f"--{WORDS}"]):
            with pytest.raises(SystemExit):
                main(arguments)
    assert terminal.shown.count("bait") == 8
    assert not STEERING.search(terminal.shown)


def test_neither_a_crash_nor_the_servers_log_steers_it(home):
    home.remember(WORDS)
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.far)
    subprocess.run([sys.executable, "-c", CRASH, WORDS], check=False, **streams)
    serve = [sys.executable, "-m", "recollate", "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(serve, env={**os.environ, "RECOLLATE_LOG": "plain"}, **streams) as server:
        try:
            url = eventually(lambda: re.search(r"(http://127\S+?:\d+)/", terminal.shown))[1]
            odd = quote(WORDS)
            httpx.get(f"{url}/memories/{odd}?q={odd}", trust_env=False)
            eventually(lambda: "401" in terminal.shown)
        finally:
            server.terminate()
    terminal.close()
    assert "ValueError: ⟨U+001B⟩]0;bait" in terminal.shown
    assert not STEERING.search(terminal.shown)
