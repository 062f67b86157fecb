import os

import pytest

from tests.console import Console
from tests.effort import effort_asked_for
from tests.home import Home
from tests.model import Model

pytest_plugins = ["tests.figures"]
pytest.register_assert_rewrite("tests.trust.whole")

_AGENTS_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "QWEN_HOME",
    "COPILOT_HOME",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
    "RECOLLATE_COMMAND",
    "RECOLLATE_LOG",
    "RECOLLATE_TEAM",
    "RECOLLATE_TOKEN",
    "RECOLLATE_WORKSPACE",
    "RECOLLATE_URL",
    "RECOLLATE_TRUSTED_PROXIES",
    "RECOLLATE_SERVER_TOKEN",
    "RECOLLATE_ROOTS",
    "RECOLLATE_TIDY_KEY",
)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run the seeded tests at full length.")
    parser.addoption("--seed", type=int, help="Give the seeded tests another seed than 1.")


def pytest_configure(config):
    if config.getoption("--long"):
        os.environ["TRIAL_LONG"] = "1"
    if (seed := config.getoption("--seed")) is not None:
        os.environ["TRIAL_SEED"] = str(seed)


@pytest.fixture
def effort():
    return effort_asked_for()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test, nor any process that it starts, can reach the real HOME."""
    home = Home(tmp_path_factory.mktemp("machine"))
    for name, value in home.environment.items():
        monkeypatch.setenv(name, value)
    for name in _AGENTS_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    yield home
    home.close()


@pytest.fixture
def console(home):
    with Console(home) as console:
        yield console


@pytest.fixture
def model():
    with Model() as model:
        yield model
