"""check_first_run.py COMMAND...: on a new HOME, it opens a browser on the memory that is there."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from check_install import SECONDS, require

MEMORY = "---\nname: first-run\ndescription: Found with no set-up\n---\n\nText.\n"


def environment_in(home: Path, opened: Path) -> dict[str, str]:
    folder = home / ".claude" / "projects" / "-code-shop" / "memory"
    folder.mkdir(parents=True)
    (folder / "first-run.md").write_text(MEMORY, encoding="utf-8")
    browser = home / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n', encoding="utf-8")
    browser.chmod(0o700)
    # This Python first, since a version manager's shim may look for its own under HOME.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    return {"PATH": path, "HOME": str(home), "BROWSER": str(browser)}


def main(command: list[str]) -> None:
    deadline = time.monotonic() + SECONDS
    client = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with tempfile.TemporaryDirectory() as home:
        opened = Path(home, "opened")
        with subprocess.Popen(command, env=environment_in(Path(home), opened)) as console:

            def wait(fault: str) -> None:
                require(console.poll() is None and time.monotonic() < deadline, fault)
                time.sleep(0.2)

            try:
                while not (opened.exists() and (link := opened.read_text("utf-8").strip())):
                    wait("no browser was opened")
                page = client.open(link, timeout=SECONDS)
                while b"Found with no set-up" not in page.read():
                    wait("the page does not list the memory")
                    page = client.open(page.url, timeout=SECONDS)
            finally:
                console.terminate()


if __name__ == "__main__":
    main(sys.argv[1:])
