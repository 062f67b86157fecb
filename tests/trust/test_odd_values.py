"""Every link, form and tool, with one sound value at a time swapped for an odd one."""

import random

import pytest
from mcp.types import INTERNAL_ERROR

from recollate.web.rights import RULES, Door
from tests.mcp_wire import Wire
from tests.model import patch_draft
from tests.trust.crawl import Ask, crawl, crawl_the_team
from tests.trust.furnished import furnish, make_it_a_team

# None is a folder or an address, since some forms would follow it.
TEXTS = ["", " ", "0", "-1", str(2**31), str(2**62), str(2**63), "9" * 5000, "1e999", "²", "\0"]
TEXTS += ["a\0b", "\r\n\u2028", '"* (', "%s{0}\\", ":::", "0001-01-01", "9999-12-31T23:59-23:59"]
TEXTS += ["9" * 17 + "d", "\U0010ffff\u0301", "x" * 3000, "---\na: [\n---"]
BYTES = [b"\xff", b"\xed\xa0\x80"]  # no UTF-8, and half of a surrogate pair
VALUES = [*TEXTS, "\ud800", "a\udcff", None, True, 0, -1, 1.5, 2**63, -(10**30), 10**400]
VALUES += [[], {}, [None], ["\ud800"], ["\0"], [[]], {"\ud800": 1}, "x" * 300_000]


@pytest.fixture(autouse=True)
def _in_the_throw_away_home(home, monkeypatch):
    monkeypatch.chdir(home.path)


@pytest.fixture
def some(effort):
    chance = random.Random(effort.seed)
    return lambda values, **counts: chance.sample(values, min(effort.pick(**counts), len(values)))


def test_no_odd_value_breaks_a_page_or_a_form(home, console, model, some, figures):
    def visit(ask):
        for name in ask.fields:
            for odd in some(TEXTS + BYTES, quick=1, long=4):
                answer = ask.send(browser, ask.fields | {name: odd})
                counts["requests"] += 1
                if answer.is_server_error:
                    broken.append((ask.route, name, odd[:40]))
        answer = ask.send(browser)
        assert not answer.is_server_error, ask
        return answer.text if "html" in answer.headers.get("content-type", "") else ""

    furnished, counts, broken = furnish(home), figures["Odd values in pages"], []
    model.set_up(home)
    browser, draft = console.browser, Ask("POST", "/memories/draft-check", {"text": "b"})
    routes = crawl([*furnished.starts, draft], visit, "Some words")
    browser = make_it_a_team(home).browser(console)
    routes |= crawl_the_team(visit, "Some words")
    pages = {route for route, rule in RULES.items() if rule.door == Door.BROWSER}
    counts.update({"routes reached": len(routes & pages), "routes in all": len(pages)})
    assert broken == []
    assert len(routes & pages) > 0.85 * len(pages), sorted(pages - routes)


def test_no_odd_value_breaks_a_tool(home, console, some, figures):
    def sound_calls():
        memory = home.memory(furnished.ids["saved"])
        named = {"name": memory.id, "revision": memory.revision}
        draft = {"name": "db", "description": "Resets", "body": "Staging is reset on Mondays."}
        fix = patch_draft(home, furnished.ids["old"], furnished.ids["new"], topic=furnished.topic)
        return {
            "memory_index": {},
            "memory_search": {"query": "invoices"},
            "memory_read": {"name": memory.id},
            "memory_topics": {},
            "memory_suggest": fix,
            "memory_save": draft,
            "memory_patch": named | {"edits": [{"old": "monthly", "new": "monthly, ever"}]},
            "memory_feedback": {"name": memory.id, "verdict": "wrong"},
            "memory_checkpoint": {"action": "save"},
            "memory_forget": named,
        }

    def check(wire, tool, arguments):
        answer = wire.call(tool, arguments)
        error, result = answer.json().get("error", {}), answer.json().get("result", {})
        outcomes["refused" if error or result["isError"] else "done"] += 1
        # The SDK keeps a crash's words to itself, and says only this.
        has_crashed = result and result["content"][0]["text"] == f"Error executing tool {tool}"
        if answer.is_server_error or has_crashed or error.get("code") == INTERNAL_ERROR:
            broken.append(ascii((tool, wire.name, wire.query, arguments))[:300])

    furnished, outcomes, broken = furnish(home), figures["Odd values in tool calls"], []
    wire = Wire(console.api, project=furnished.project.name)
    tools = {tool["name"]: tool for tool in wire.ask("tools/list").json()["result"]["tools"]}
    assert set(tools) == set(sound_calls())
    for tool in sound_calls():
        for name in tools[tool]["inputSchema"]["properties"]:
            for odd in some(VALUES, quick=4, long=16):
                sound = sound_calls()[tool]
                for value in _in_the_place_of(sound.get(name), odd):
                    check(wire, tool, sound | {name: value})
    for odd in some(TEXTS, quick=3, long=len(TEXTS)):
        for query in ({"agent": odd}, {"project": odd}, {"remote": odd}):
            check(Wire(console.api, **query), "memory_index", {})
            assert not console.api.get("/mcp/start", params=query).is_server_error
    for name in some(VALUES, quick=3, long=len(VALUES)):
        check(Wire(console.api, name), "memory_checkpoint", {"action": "save"})
    assert broken == []
    assert outcomes["done"] > 5


def _in_the_place_of(sound, odd):
    """Of the whole value and, in a list of objects, of each value in the first."""
    yield odd
    for key in sound[0] if isinstance(sound, list) else ():
        yield [sound[0] | {key: odd}, *sound[1:]]
