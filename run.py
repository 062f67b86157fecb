#!/usr/bin/env python3
"""Run Recollate from this checkout, setting up whatever is missing.

    python3 run.py [ARGS]          recollate ARGS
    python3 run.py test [ARGS]     the test suite, with ARGS for pytest
    python3 run.py bench [ARGS]    the benchmark

This runs before anything is installed, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import ast
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = ROOT / ".uv"
WINDOWS = os.name == "nt"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")

OLDEST_UV = (0, 5)
OLDEST_PYTHON = (3, 11)
UV_INSTALLER = "https://astral.sh/uv/install" + (".ps1" if WINDOWS else ".sh")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
LAUNCH_BROWSER = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    playwright.chromium.launch().close()
"""


def main(arguments: list[str]) -> NoReturn:
    command, rest = arguments[:1], arguments[1:]
    set_up(for_tests=command in (["test"], ["bench"]))
    if command == ["test"]:
        provide_browser()
        rest = with_absolute_paths(rest)
        os.chdir(ROOT)
        become(program("python"), "-m", "pytest", "-n", "auto", *rest)
    if command == ["bench"]:
        provide_browser()
        os.environ["PYTHONPATH"] = str(ROOT)  # paths in ARGS stay those of the caller's folder
        become(program("python"), "-P", "-m", "bench", *rest)
    become(program("recollate"), *arguments)


def set_up(*, for_tests: bool) -> None:
    """Does nothing while pyproject.toml and the checkout's place stay the same."""
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [VENV / "ready-to-run"]
    if for_tests:
        stamps.append(VENV / "ready-to-test")
    has_python = os.path.exists(program("python"))
    if has_python and stamps[-1].exists() and stamps[-1].read_text(encoding="ascii") == wanted:
        return
    uv, variables = provide_uv()
    say(f"Installing dependencies into {VENV}")
    options = ["--quiet", "--inexact", "--compile-bytecode", "--project", str(ROOT)]
    if not for_tests:
        options.append("--no-dev")
    if not has_python and "UV_PYTHON" not in os.environ and sys.version_info >= OLDEST_PYTHON:
        options += ["--python", sys.executable]
    if has_python and not is_at_home():
        options.append("--reinstall")
    variables.update(UV_PROJECT_ENVIRONMENT=str(VENV), VIRTUAL_ENV=str(VENV))
    if not succeeds(uv, "sync", *options, **variables):
        sys.exit(
            "run.py: uv could not install the dependencies; its reason is above. It needs a "
            "package index, and Python 3.11 or later, which it downloads if there is none."
        )
    for stamp in stamps:
        stamp.write_text(wanted, encoding="ascii")


def is_at_home() -> bool:
    """False once the checkout was moved or copied: launchers hold their Python's full path."""
    launcher = Path(program("recollate"))
    return not launcher.exists() or os.fsencode(PROGRAMS) in launcher.read_bytes()


def provide_uv() -> tuple[str, dict[str, str]]:
    """The program, and the variables that it is to run with."""
    on_path = shutil.which("uv")
    if on_path and is_usable(on_path):
        return on_path, {}
    uv = program("uv", TOOLS / "bin")
    if not is_usable(uv):
        say(f"Fetching uv into {TOOLS}")
        TOOLS.mkdir(exist_ok=True)
        ways = (fetch_with_pip, fetch_with_ensurepip, fetch_with_installer)
        if not any(fetch() and is_usable(uv) for fetch in ways):
            sys.exit(
                "run.py: could not fetch uv. Check the network, or install pip or uv "
                "(https://docs.astral.sh/uv/), and run this again."
            )
    defaults = {"UV_CACHE_DIR": str(TOOLS / "cache"), **pip_settings()}
    return uv, {name: value for name, value in defaults.items() if name not in os.environ}


def is_usable(uv: str) -> bool:
    """A version manager's shim can be on PATH with nothing behind it."""
    version = re.match(r"uv (\d+)\.(\d+)", output_of(uv, "--version") or "")
    return version is not None and tuple(map(int, version.groups())) >= OLDEST_UV


def fetch_with_pip(python: str = sys.executable) -> bool:
    if output_of(python, "-m", "pip", "--version") is None:
        return False
    # With --target, pip leaves the interpreter alone, so an externally managed one allows it.
    install = ["install", "--quiet", "--upgrade", "--only-binary=:all:", "--target", str(TOOLS)]
    command = [python, "-m", "pip", *install, "uv>={}.{}".format(*OLDEST_UV)]
    return succeeds(
        *command,
        PIP_USER="0",
        PIP_REQUIRE_VIRTUALENV="0",
        PIP_ROOT_USER_ACTION="ignore",
        PIP_DISABLE_PIP_VERSION_CHECK="1",
    )


def fetch_with_ensurepip() -> bool:
    if output_of(sys.executable, "-m", "pip", "--version") is not None:
        return False  # a second pip would fail as the first did
    if output_of(sys.executable, "-m", "venv", str(TOOLS / "pip")) is None:
        return False
    return fetch_with_pip(program("python", TOOLS / "pip" / PROGRAMS.name))


def fetch_with_installer() -> bool:
    from urllib.request import Request, urlopen  # slow to import, and seldom needed

    say(f"Trying uv's own installer, {UV_INSTALLER}")
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, UV_INSTALLER.rpartition("/")[2])
        try:
            request = Request(UV_INSTALLER, headers={"User-Agent": "recollate"})
            with urlopen(request, timeout=60) as response:
                script.write_bytes(response.read())
        except OSError as error:
            say(f"It could not be downloaded: {error}")
            return False
        shell = ["powershell", "-ExecutionPolicy", "Bypass", "-File"] if WINDOWS else ["sh"]
        # "Unmanaged" keeps it from editing PATH and the shell's profile.
        return succeeds(*shell, str(script), UV_UNMANAGED_INSTALL=str(TOOLS / "bin"))


def pip_settings() -> dict[str, str]:
    """pip's index and certificates as uv's variables, since uv reads none of pip's settings."""
    own = program("python", TOOLS / "pip" / PROGRAMS.name)
    listed = output_of(
        own if os.path.exists(own) else sys.executable, "-m", "pip", "config", "list"
    )
    settings = dict(re.findall(r"^(\S+?)=(.+)$", listed or "", re.MULTILINE))
    names = {"cert": "SSL_CERT_FILE"}
    if "UV_INDEX_URL" not in os.environ:
        names["index-url"] = "UV_DEFAULT_INDEX"
    return {
        variable: ast.literal_eval(settings[f"{section}.{name}"])
        for name, variable in names.items()
        for section in ("global", "install", ":env:")  # the last one wins
        if f"{section}.{name}" in settings
    }


def provide_browser() -> None:
    if any(map(shutil.which, BROWSERS)):
        return
    # Playwright's own choice is under HOME, which the tests replace.
    os.environ.setdefault("PLAYWRIGHT_BROWSERS_PATH", str(TOOLS / "browsers"))
    if browser_starts():
        return
    say("No Chromium is on PATH, so installing Playwright's")
    playwright = [program("python"), "-m", "playwright"]
    if succeeds(*playwright, "install", "chromium"):
        if browser_starts():
            return
        say("Installing the system libraries that it needs, which may ask for your password")
        if succeeds(*playwright, "install-deps", "chromium") and browser_starts():
            return
    sys.exit(
        "run.py: the tests need a Chromium, and installing one failed. Install it with your "
        f"system's package manager, so that one of these is on PATH: {', '.join(BROWSERS)}."
    )


def browser_starts() -> bool:
    return output_of(program("python"), "-c", LAUNCH_BROWSER) is not None


def with_absolute_paths(arguments: list[str]) -> list[str]:
    """pytest runs at the top of the checkout, but paths were typed from the caller's folder."""
    absolute = []
    for at, argument in enumerate(arguments):
        is_expression = at > 0 and arguments[at - 1] in ("-k", "-m")
        is_path = not is_expression and os.path.exists(argument.partition("::")[0])
        absolute.append(os.path.join(os.getcwd(), argument) if is_path else argument)
    return absolute


def program(name: str, folder: Path = PROGRAMS) -> str:
    return str(folder / (f"{name}.exe" if WINDOWS else name))


def succeeds(*command: str, **variables: str) -> bool:
    """Its output goes to stderr, since stdout may be read as Recollate's JSON."""
    try:
        return subprocess.call(command, stdout=sys.stderr, env={**os.environ, **variables}) == 0
    except OSError as error:
        say(f"{command[0]} could not be started: {error}")
        return False


def output_of(*command: str) -> str | None:
    """None when it fails."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").replace("\r\n", "\n")


def become(*command: str) -> NoReturn:
    if not WINDOWS:
        os.execv(command[0], command)
    # Windows has no exec. Ctrl+C reaches the child too, which decides when to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"run.py: {error}")
