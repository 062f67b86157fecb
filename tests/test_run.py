"""run.py in a copy of the checkout's top, with stand-ins for uv and what it installs."""

import ast
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[1] / "run.py"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")

INSTALLED = """
import json, os, sys
if "playwright" in " ".join(sys.argv):
    sys.exit(1)
print(json.dumps({"arguments": sys.argv[1:], "folder": os.getcwd()}), flush=True)
if "wait" in sys.argv:
    sys.stdin.read()
sys.exit(3 if "fail" in sys.argv else 0)
"""
UV = """
import os, shutil, sys
if sys.argv[1] == "--version":
    print("uv 0.9.0")
    sys.exit()
print("uv", *sys.argv[1:])
programs = os.environ["UV_PROJECT_ENVIRONMENT"] + "/bin"
os.makedirs(programs, exist_ok=True)
for name in ("python", "recollate"):
    shutil.copy(os.environ["STAND_IN"], f"{programs}/{name}")
"""


def script(path, code):
    path.parent.mkdir(exist_ok=True)
    source = path.with_suffix(".py")
    source.write_text(code)
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{source}" "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    checkout = tmp_path.resolve() / "a checkout"
    checkout.mkdir()
    shutil.copy(RUN, checkout)
    (checkout / "pyproject.toml").write_text("[project]\n")
    script(tmp_path / "bin" / "uv", UV)
    script(tmp_path / "bin" / "chromium", "")
    monkeypatch.setenv("STAND_IN", str(script(tmp_path / "installed", INSTALLED)))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path)
    return checkout


@pytest.fixture
def module(checkout):
    spec = importlib.util.spec_from_file_location("run", checkout / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.UV_INSTALLER = (checkout / "install.sh").as_uri()
    return module


def run(checkout, *arguments):
    command = [sys.executable, checkout / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_it_parses_as_python_3_8():
    assert ast.parse(RUN.read_text(encoding="utf-8"), feature_version=(3, 8)).body


def test_the_command_gets_its_arguments_the_callers_folder_and_stdout_to_itself(checkout):
    done = run(checkout, "search", "two words", "fail")
    assert done.returncode == 3
    arguments = ["search", "two words", "fail"]
    assert json.loads(done.stdout) == {"arguments": arguments, "folder": os.getcwd()}


def test_it_sets_up_again_only_when_more_is_needed(checkout):
    assert "--no-dev" in run(checkout).stderr
    assert run(checkout).stderr == ""
    for_tests = run(checkout, "test").stderr
    assert "uv sync" in for_tests and "--no-dev" not in for_tests
    assert run(checkout, "test").stderr == run(checkout).stderr == ""
    (checkout / "pyproject.toml").write_text("[project]\nname = 'changed'\n")
    assert "uv sync" in run(checkout).stderr


def test_a_moved_checkout_is_installed_again(checkout):
    run(checkout)
    assert "--reinstall" in run(checkout.rename(checkout.with_name("moved"))).stderr


def test_a_failed_set_up_says_so_and_is_tried_again(checkout, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setenv("STAND_IN", "nothing")
        failed = run(checkout)
    assert failed.returncode == 1
    assert "could not install the dependencies" in failed.stderr
    assert run(checkout).returncode == 0


def test_a_signal_reaches_the_command(checkout):
    command = [sys.executable, checkout / "run.py", "wait"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.stdout.read() == b""  # nothing is left that holds the pipe
        assert process.wait() == -signal.SIGTERM


def test_pytest_runs_at_the_top_with_paths_from_the_callers_folder(checkout):
    seen = json.loads(run(checkout, "test", "bin::one", "-k", "bin").stdout)
    assert seen["folder"] == str(checkout)
    path = os.path.abspath("bin::one")
    assert seen["arguments"] == ["-m", "pytest", "-n", "auto", path, "-k", "bin"]


def test_with_no_browser_to_be_had_it_says_what_to_install(checkout):
    Path("bin/chromium").unlink()
    done = run(checkout, "test")
    assert (done.returncode, done.stdout) == (1, "")
    assert "one of these is on PATH: chromium" in done.stderr


def test_with_no_pip_the_installer_replaces_an_old_uv(checkout, module, monkeypatch):
    working = Path(shutil.copy("bin/uv", checkout))
    Path("bin/uv").write_text("#!/bin/sh\necho uv 0.1.0\n")
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + os.defpath)
    monkeypatch.setattr(module, "fetch_with_pip", lambda: False)
    monkeypatch.setattr(module, "fetch_with_ensurepip", lambda: False)
    with pytest.raises(SystemExit, match="could not fetch uv"):
        module.provide_uv()
    installer = f'mkdir "$UV_UNMANAGED_INSTALL" && cp "{working}" "$UV_UNMANAGED_INSTALL"'
    (checkout / "install.sh").write_text(installer)
    assert module.provide_uv()[0] == str(checkout / ".uv" / "bin" / "uv")


def test_a_fetched_uv_uses_pips_index(module, monkeypatch):
    listed = ":env:.index-url='file:///second'\nglobal.index-url='file:///first'\n"
    monkeypatch.delenv("UV_INDEX_URL", raising=False)
    monkeypatch.setattr(module, "output_of", lambda *_: listed)
    assert module.pip_settings() == {"UV_DEFAULT_INDEX": "file:///second"}
