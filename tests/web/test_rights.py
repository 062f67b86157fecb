"""Every route and every tool, asked by every kind of visitor.

What each may do is stated here afresh, so a wrong line in web/rights.py fails like a missing one.
"""

import asyncio
import re
from contextlib import closing
from dataclasses import dataclass

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from recollate.curate.new import create
from recollate.curate.workspace import Workspace
from recollate.files.document import Fields
from recollate.store.scopes import find_scope
from recollate.store.tables import Role
from recollate.store.team_tables import TokenKind
from recollate.web.app import create_app
from recollate.web.rights import RULES
from tests.mcp_door.test_clients import over_http
from tests.member import Member
from tests.remote_agent import SHOP, RemoteAgent
from tests.web.routes import OPEN_TO_ALL, filled

# The first that fits gives the least role. None: nobody in a team.
LEAST_ROLE = (
    (r"/next-session/auto-memory|/settings/agents/\{kind\}", None),
    (r"/purge|/recovery/|/settings/(people|invitations)|/tidy-up/", Role.OWNER),
    (r"/settings/(account|tokens)|/comments", Role.VIEWER),
    (r"^POST /settings", Role.OWNER),
    (r"^(POST|PATCH|PUT|DELETE) |/edit$|/memories/(new|homes)$|/correct$", Role.EDITOR),
    (r"^GET ", Role.VIEWER),
)
FOR_AGENTS = r" /mcp/"
READING_TOOLS = {
    "memory_index": {},
    "memory_search": {"query": "text"},
    "memory_read": {"name": "shared"},
}
WRITING_TOOLS = {
    "memory_topics": {},  # it marks them as read
    "memory_save": {"name": "new", "description": "New", "body": "Staging resets on Mondays."},
    "memory_patch": {"name": "shared", "revision": 9, "edits": [{"old": "a", "new": "b"}]},
    "memory_feedback": {"name": "shared", "verdict": "useful"},
    "memory_forget": {"name": "shared", "revision": 9},
    "memory_checkpoint": {"action": "save", "label": "Before"},
    "memory_suggest": {"topic": "t", "action": "patch", "memory": "m", "why": "w", "quotes": []},
}
PRIVATE = "quokka"


@dataclass
class Asker:
    title: str
    client: object
    role: Role | None = None  # None for one who is not let in
    door: str = "browser"
    read_only: bool = False

    def may(self, route):
        least = next(role for pattern, role in LEAST_ROLE if re.search(pattern, route))
        if re.search(FOR_AGENTS, route):
            is_its_door = self.door != "browser"
        elif " /api/" in route:
            is_its_door = self.door != "agent"
        else:
            is_its_door = self.door == "browser"
        is_write = not route.startswith("GET ")
        has_role = self.role and least and self.role.includes(least)
        return bool(is_its_door and has_role) and not (self.read_only and is_write)


@pytest.fixture
def people(home):
    people = {role: Member(home, role.title(), role) for role in reversed(Role)}
    RemoteAgent(home, people[Role.EDITOR]).save("shared")
    private = Member(home, "Private")
    home.catch_up()
    with private.view.reading() as session:
        own = find_scope(session, "user").id
    private.do(create, own, Fields(PRIVATE, f"About {PRIVATE}", "user", f"The {PRIVATE} text.\n"))
    RemoteAgent(home, private).save(f"{PRIVATE}-too", "It likes tabs a lot.", scope="user")
    return people


@pytest.fixture
def foreign_token(home):
    with closing(Workspace(name="other")) as other:
        return Member(home, "Owner", Role.OWNER, other).token(kind=TokenKind.SCRIPT)


def all_routes(home):
    return [
        f"{method} {route.path}"
        for route in iter_route_contexts(create_app(home.workspace).routes)
        for method in route.methods or ()
        if method != "HEAD"
    ]


def askers(console, people, foreign_token):
    def bearing(token):
        return console.client(headers={"Authorization": f"Bearer {token}"})

    yield Asker("no sign-in", console.client())
    yield Asker("another workspace's token", bearing(foreign_token))
    for role, member in people.items():
        yield Asker(f"{role}'s browser", member.browser(console), role)
        for kind in TokenKind:
            yield Asker(f"{role}'s {kind}", bearing(member.token(kind=kind)), role, kind)
    token = people[Role.OWNER].token(kind=TokenKind.SCRIPT, read_only=True)
    yield Asker("read-only script", bearing(token), Role.OWNER, "script", read_only=True)


def ask(asker, route, memory_id, number):
    method, pattern = route.split()
    words = {"q": PRIVATE[:4], "id": memory_id, "memory": memory_id}
    sent = {"params": words} if method == "GET" else {"data": words}
    with asker.client.stream(method, filled(pattern, memory_id, number), **sent) as response:
        is_endless = "event-stream" in response.headers.get("content-type", "")
        asks_for_sign_in = response.headers.get("location", "").startswith("/sign-in")
        text = "" if is_endless else response.read().decode(errors="replace")
    assert response.status_code < 500, (asker.title, route)
    return not (asks_for_sign_in or response.status_code in (401, 403)), text


def test_every_route_has_a_rule_and_every_rule_a_route(home):
    assert set(all_routes(home)) == set(RULES) - {"POST /mcp"}


def test_a_route_without_a_rule_is_refused(home, monkeypatch):
    monkeypatch.delitem(RULES, "GET /healthz")
    client = TestClient(create_app(home.workspace), base_url="http://localhost")
    assert client.get("/healthz").status_code == 403


def test_every_route_lets_in_just_those_whom_it_should(home, console, people, foreign_token):
    routes = [route for route in all_routes(home) if route.split()[1] not in OPEN_TO_ALL]
    [shared] = home.ids("shared")
    changes, wrong = home.changes(), []
    for asker in askers(console, people, foreign_token):
        for route in routes:
            # Those who may are given nothing to act on, so any change is one that got through.
            memory_id, number = ("none", 10**6) if asker.may(route) else (shared, changes[-1].id)
            if ask(asker, route, memory_id, number)[0] != asker.may(route):
                wrong.append((asker.title, route))
    assert wrong == []
    assert home.changes() == changes


def test_no_route_shows_or_changes_another_persons_own_memory(home, console, people):
    editor = Asker("editor", people[Role.EDITOR].browser(console), Role.EDITOR)
    owner = Asker("owner", people[Role.OWNER].browser(console), Role.OWNER)
    routes = [route for route in all_routes(home) if route.split()[1] not in OPEN_TO_ALL]
    changes = home.changes()
    for name, change in ((f"{PRIVATE}-too", changes[0]), (PRIVATE, changes[1])):
        [memory_id] = home.ids(name)
        assert PRIVATE in ask(owner, "GET /changes/{change_id}", memory_id, change.id)[1]
        for route in filter(editor.may, routes):
            assert PRIVATE not in ask(editor, route, memory_id, change.id)[1], route
    assert home.changes() == changes


def test_every_tool_lets_in_just_those_whom_it_should(home, console, people, foreign_token):
    async def answers(token):
        headers = {"Authorization": f"Bearer {token}", "X-Recollate-Remote": SHOP}
        async with over_http(console, headers=headers) as client:
            tools = READING_TOOLS | WRITING_TOOLS
            assert {tool.name for tool in (await client.list_tools()).tools} == set(tools)
            results = {name: await client.call_tool(name, tools[name]) for name in tools}
        assert not any(PRIVATE in result.content[0].text for result in results.values())
        refusal = re.compile("is a viewer|read-only")
        return {name for name, result in results.items() if refusal.search(result.content[0].text)}

    changes, owner = home.changes(), people[Role.OWNER]
    for token in (people[Role.VIEWER].token(), owner.token(read_only=True)):
        assert asyncio.run(answers(token)) == set(WRITING_TOOLS)
    assert home.changes() == changes
    for token in (people[Role.EDITOR].token(), owner.token(), owner.token(kind=TokenKind.SCRIPT)):
        assert asyncio.run(answers(token)) == set()
    strangers = [{}, {"Authorization": f"Bearer {foreign_token}"}]
    for name, arguments in (READING_TOOLS | WRITING_TOOLS).items():
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        call["params"] = {"name": name, "arguments": arguments}
        for headers in strangers:
            assert console.client().post("/mcp", json=call, headers=headers).status_code == 401
    assert owner.browser(console).post("/mcp", json=call).status_code == 401
