import asyncio
import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.tab import Tab

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 860}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True},
}
_PATIENCE_MILLISECONDS = 30_000

expect.set_options(timeout=_PATIENCE_MILLISECONDS)


@pytest.fixture(scope="session")
def _chromium(tmp_path_factory):
    own_home = str(tmp_path_factory.mktemp("browser"))
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, _BROWSERS)), None),
            args=["--disable-background-networking"],
            env={**environment, "HOME": own_home},
        )
        loop = asyncio.get_running_loop()
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def chromium(_chromium):
    """Playwright leaves its loop marked as running, which would fail other tests' asyncio.run."""
    browser, loop = _chromium
    asyncio._set_running_loop(loop)
    yield browser
    asyncio._set_running_loop(None)


@contextmanager
def _opened(chromium, console, screen):
    with chromium.new_context(**_SCREENS[screen]) as context:
        context.set_default_timeout(_PATIENCE_MILLISECONDS)
        tab = Tab(context.new_page(), console, is_phone=screen == "phone")
        yield tab
    assert tab.faults == []


@pytest.fixture(params=_SCREENS)
def tab(request, chromium, console):
    with _opened(chromium, console, request.param) as tab:
        yield tab


@pytest.fixture
def other_tab(tab, chromium, console):
    """A second person's browser, on the other kind of screen."""
    with _opened(chromium, console, "desktop" if tab.is_phone else "phone") as other:
        yield other
