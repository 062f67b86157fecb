import pytest

from tests.agent import Agent


@pytest.fixture
def agent(home):
    """Codex, in the project `shop`. There is a project `blog` too."""
    home.project("blog")
    return Agent(home)


@pytest.fixture
def blogger(home, agent):
    return Agent(home, folder=home.project("blog"))
