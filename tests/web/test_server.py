import json
import socket
import subprocess
import sys

from tests.console import Console


def recollate(*arguments):
    command = [sys.executable, "-m", "recollate", *arguments, "--json"]
    finished = subprocess.run(command, capture_output=True, timeout=120, check=False)
    return finished.returncode, json.loads(finished.stdout)


def test_a_second_command_and_link_lead_to_the_running_console(console):
    url = console.url
    for arguments in (["--no-browser"], ["link"]):
        status, answer = recollate(*arguments)
        assert (status, answer["url"]) == (0, url)
        assert console.client(follow_redirects=True).get(answer["link"]).status_code == 200

    status, answer = recollate("--no-browser", "--read-only")
    assert status == 1
    assert "A console that can write is running" in answer["error"]["message"]


def test_a_killed_console_is_not_taken_for_a_running_one(home, console):
    assert console.client().get("/healthz").text == "ok"
    console.process.kill()
    console.process.wait()
    status, answer = recollate("link")
    assert status == 1
    assert "No console is running" in answer["error"]["message"]
    with Console(home) as second:
        assert second.browser.get("/memories").status_code == 200


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        status, answer = recollate("serve", "--no-browser", "--port", port)
    assert status == 1
    assert f"port {port}" in answer["error"]["message"]
