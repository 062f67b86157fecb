import json

import pytest

from tests.home import git, write


@pytest.fixture
def shop(home):
    git(home.project(), "init", "-q")
    return home.project()


@pytest.fixture
def gemini(home, shop):
    """Gemini CLI's private folder for the project."""
    write(home.path / ".gemini/projects.json", json.dumps({"projects": {str(shop): "shop"}}))
    return home.path / ".gemini/tmp/shop/memory"
