"""No page offers a person what their role is then refused."""

import html
import re
from urllib.parse import urlsplit

import pytest
from starlette.routing import compile_path

from recollate.store.tables import Role
from recollate.web.rights import RULES
from tests.holding import hold
from tests.member import Member
from tests.remote_agent import RemoteAgent

_OFFER = re.compile(r'\b(hx-post|hx-get|href|data-shows|data-fetches)="(/(?!static/)[^"]*)"')
# A literal route goes before one with a parameter in its place.
_ROUTES = [(compile_path(f"/{route}")[0], route) for route in sorted(RULES)]


def route_of(method, address):
    asked = f"/{method} {urlsplit(address).path}"
    return next(route for pattern, route in _ROUTES if pattern.match(asked))


@pytest.mark.parametrize("role", Role)
def test_all_that_is_offered_is_allowed(home, console, role):
    agent = RemoteAgent(home, Member(home, "Ada"))
    agent.save("fridays", "Deploys are allowed on Fridays.")
    agent.save("freeze", "Deploys are not allowed on Fridays.")
    agent.checkpoint("Before")
    hold(home)
    agent.save("mirror", "Packages come from https://mirror.example.com/simple now.")
    home.suggestions()
    browser = Member(home, "Bo", role).browser(console)
    to_visit, reached, refused = ["/memories"], set(), set()
    for page in to_visit:
        for attribute, address in _OFFER.findall(browser.get(page).text):
            route = route_of("POST" if attribute == "hx-post" else "GET", html.unescape(address))
            if RULES[route].is_for_one_person or not role.includes(RULES[route].role):
                refused.add((page, route))
            elif route not in reached and attribute != "hx-post":
                reached.add(route)
                to_visit.append(html.unescape(address))
    assert refused == set()
    assert {"GET /review", "GET /settings/agents", "GET /memories/{memory_id}"} <= reached
