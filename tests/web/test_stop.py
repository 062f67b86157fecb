"""SIGTERM, as Docker and systemd send it."""

import asyncio
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from recollate.suggest.background import MOST_IN_A_THREAD
from tests.agent import switch_on
from tests.console import Console, eventually
from tests.home import note, write
from tests.mcp_door.test_clients import over_http, tools_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def status_after_sigterm(process):
    process.terminate()
    return process.wait(30)


def many_notes(home, count):
    folder = home.auto_memory()
    for number in range(count):
        write(folder / f"n{number}.md", note(f"n{number}"))


def test_open_streams_and_sessions_hold_nothing_up_and_no_child_is_left(home, console):
    def children():
        tasks = Path(f"/proc/{console.process.pid}/task")
        return [pid for each in tasks.glob("*/children") for pid in each.read_text().split()]

    async def stop_in_a_session():
        async with over_http(console, "legacy") as client:
            await tools_of(client)("index")
            return eventually(children), status_after_sigterm(console.process)

    switch_on(home)
    many_notes(home, MOST_IN_A_THREAD + 1)  # enough for the rules to get a process
    with console.browser.stream("GET", "/events") as events:
        started, status = asyncio.run(stop_in_a_session())
        assert events.read().startswith(b"retry")  # it was ended, not cut
    assert status == 0
    assert not any(os.path.exists(f"/proc/{pid}") for pid in started)
    assert '"error"' not in console.log.read_text()  # as when the server stops waiting


def test_a_first_index_is_left_where_it_is_and_taken_up_again(home):
    many_notes(home, 1500)
    command = [sys.executable, "-m", "recollate", "serve", "--service", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"Indexing" in line)
        assert status_after_sigterm(process) == 0
        assert b"traceback" not in process.stderr.read()
    assert len(home.names()) < 1500
    home.catch_up()
    assert len(home.names()) == 1500


@pytest.mark.parametrize("outlasts_the_server", [False, True])
def test_a_write_in_flight_is_finished_even_after_a_second_signal(home, outlasts_the_server):
    def is_waiting():
        try:
            with FileLock(home.workspace.folder / "queue.lock", timeout=0):
                return False
        except Timeout:
            return True

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", console.api.base_url.port)) != 0

    home.catch_up()
    home.suggestions()  # so that nothing else has to write
    fields = {"name": "late", "description": "Late", "text": "Just in time."}
    with Console(home) as console, ThreadPoolExecutor() as pool:
        assert console.api.get("/api/v1/memories").is_success
        with home.workspace.locked():
            answer = pool.submit(console.api.post, "/api/v1/memories", json=fields)
            eventually(is_waiting)
            console.process.terminate()
            eventually(is_closed)
            if outlasts_the_server:
                eventually(lambda: '"error"' in console.log.read_text())  # it has stopped waiting
            console.process.terminate()
        assert console.process.wait(30) == 0
        assert outlasts_the_server or answer.result().status_code == 201
        console.log.write_text("")  # it tells of the request that was given up
    assert home.names() == ["late"]
