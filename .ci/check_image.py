"""check_image.py FOLDER: what `docker compose up` would do, as far as that needs no Docker.

The steps are read from the Dockerfile and from `docker-compose config`. FOLDER is the image's /.
"""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import httpx
import yaml
from check_install import SECONDS, require
from dockerfile import Stage, copy_context, moved, stages

PROJECT = Path(__file__).resolve().parents[1]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def compose(root: Path, *arguments: str, **variables: str) -> str:
    environment = {"PATH": os.environ["PATH"], "HOME": str(root), **variables}
    (no_variables := root / "empty.env").touch()
    command = ["docker-compose", "--env-file", str(no_variables), *arguments]
    return subprocess.check_output(command, cwd=PROJECT, env=environment, text=True)


def checked_service(root: Path) -> tuple[str, dict[str, Any]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    config = yaml.safe_load(compose(root, "config", RECOLLATE_PORT=port))
    [(name, service)] = config["services"].items()
    require(all("127.0.0.1" in str(each) for each in service["ports"]), "a port is public")
    require(not service["user"].startswith(("0", "root")), "the server would run as root")
    if compose(root, "version", "--short").startswith("1."):
        print("Not run: docker-compose.alone.yml, which needs Compose 2")
    else:
        compose(root, "--file", "docker-compose.alone.yml", "config")
    return name, service


def build(root: Path) -> Stage:
    first, image = stages(PROJECT / "Dockerfile", root)
    [[source, target]] = first.copies
    require(source == ".", "the build copies something other than its context")
    copy_context(PROJECT, Path(target))
    # The image's Python is one that every user can run. Debian's is too, where it can make a venv.
    probe = ["/bin/sh", "-c", "/usr/bin/python3 -c 'import ensurepip, tomllib'"]
    lacks_venv = subprocess.call(probe, stderr=subprocess.DEVNULL)
    (root / "bin").mkdir()
    (root / "bin/python").symlink_to(sys.executable if lacks_venv else "/usr/bin/python3")
    environment = {**os.environ, "PATH": f"{root}/bin:{os.environ['PATH']}", "PIP_QUIET": "1"}
    for command in (*first.commands, *image.commands):
        is_run = command in first.commands or command.startswith("install ")
        print("RUN" if is_run else "Not run:", command, flush=True)
        if is_run:
            subprocess.run(command, shell=True, check=True, env=environment, cwd=root)
    return image


class Container:
    def __init__(self, root: Path, image: Stage, service: dict[str, Any]) -> None:
        variables = image.variables | {
            name: moved(value, root) for name, value in service["environment"].items()
        }
        variables["PATH"] = variables["PATH"].replace("$PATH", SYSTEM_PATH)
        user, group = map(int, service["user"].split(":"))
        self.variables = variables
        self.options: dict[str, Any] = {"env": variables, "cwd": root, "text": True}
        as_user: dict[str, Any] = {"user": user, "group": group, "extra_groups": []}
        try:
            subprocess.run(
                ["python", "-c", "import recollate"], check=True, **self.options, **as_user
            )
            self.options |= as_user
        except (OSError, subprocess.CalledProcessError):
            print(f"Not run as user {user}, whom we cannot become, or who cannot reach this Python")

    def run(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        print("EXEC", shlex.join(command)[:70], flush=True)
        return subprocess.run(command, capture_output=True, check=False, **self.options)


def make_first_owner(container: Container, name: str, server: subprocess.Popen[str]) -> None:
    assert server.stdout is not None
    outside = f"docker compose exec {name} "
    advice = next((line.strip() for line in server.stdout if outside in line), "")
    require(advice, "the server did not say how to make the first owner")
    added = container.run(shlex.split(advice.removeprefix(outside).replace("NAME", "Ada")))
    require(added.returncode == 0, f"`{advice}` failed: {added.stderr}")
    link = httpx.URL(re.findall(r"http://\S+", added.stdout)[0])
    form = {"code": link.params["code"], "password": "a long enough password"}
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=SECONDS) as browser:
        browser.get(link).raise_for_status()
        page = browser.post(link.copy_with(query=None), data=form).raise_for_status()
    require(page.url.path == "/memories" and "Ada" in page.text, "the owner is not signed in")


def main(root: Path) -> None:
    root.mkdir()
    name, service = checked_service(root)
    image = build(root)
    container = Container(root, image, service)
    [volume] = service["volumes"]
    target = volume["target"] if isinstance(volume, dict) else volume.split(":")[1]
    require(moved(target, root) == container.variables["RECOLLATE_HOME"], "no volume has the data")
    require(container.run(image.health_check).returncode, "the health check passes with no server")
    words = service["command"]
    command = [
        "127.0.0.1" if word == "0.0.0.0" else word  # the container has a network of its own
        for word in (shlex.split(words) if isinstance(words, str) else words)
    ]
    with (
        open(root / "log", "w+") as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, **container.options
        ) as server,
    ):
        watchdog = threading.Timer(SECONDS, server.kill)
        watchdog.start()
        try:
            make_first_owner(container, name, server)
            require(container.run(image.health_check).returncode == 0, "the health check fails")
            doctor = container.run(["recollate", "doctor"])
            require(doctor.returncode == 0, doctor.stdout + doctor.stderr)
        finally:
            server.terminate()
            server.wait()
            watchdog.cancel()
            print(logged := (root / "log").read_text(), end="")
    require(server.returncode == 0, f"SIGTERM ended the server with {server.returncode}")
    events = [json.loads(line)["event"] for line in logged.splitlines()]
    require("Signed in" in events and events[-1] == "Stopped", "the log is not whole")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
