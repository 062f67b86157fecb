"""check_install.py PROGRAM: an installed `recollate` serves its demo, with all its assets."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

SECONDS = 120


class Assets(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, str] = {}  # address to the content type that it must have

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "link" and values.get("rel") == "stylesheet":
            self.kinds[values["href"]] = "css"
        elif tag == "script" and "src" in values:
            self.kinds[values["src"]] = "javascript"


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"{os.path.basename(sys.argv[0])}: {fault}")


def check_pages(url: str, link: str) -> None:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def fetch(address: str, kind: str) -> str:
        require(urlsplit(address).netloc == urlsplit(url).netloc, f"{address} is on another host")
        print("GET", urlsplit(address).path, flush=True)
        with browser.open(address, timeout=SECONDS) as response:
            require(kind in response.headers.get_content_type(), f"{address} is not {kind}")
            return bytes(response.read()).decode()

    fetch(link, "html")
    memories = urljoin(url, "/memories")
    page = fetch(memories, "html")
    require("deploy-window" in page, "/memories does not list the demo's memories")
    assets = Assets()
    assets.feed(page)
    require(set(assets.kinds.values()) == {"css", "javascript"}, "no stylesheet, or no script")
    for address, kind in assets.kinds.items():
        require(fetch(urljoin(memories, address), kind), f"{address} is empty")


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.defpath, "HOME": home, "TMPDIR": home}
        command = [program, "demo", "--no-browser", "--port", "0", "--json"]
        with subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE) as demo:
            watchdog = threading.Timer(SECONDS, demo.kill)
            watchdog.start()
            try:
                assert demo.stdout is not None
                line = demo.stdout.readline()
                require(line, "the demo ended before it was ready")
                ready = json.loads(line)
                check_pages(ready["url"], ready["link"])
            finally:
                demo.terminate()
                demo.wait()
                stopped_in_time = not watchdog.finished.is_set()
                watchdog.cancel()
        require(stopped_in_time, "the demo did not stop when asked")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
