import pytest

from tests.console import Console
from tests.home import Home
from tests.model import Model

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
