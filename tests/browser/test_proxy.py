"""A team's workspace behind nginx, over TLS and under a prefix."""

import asyncio
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from recollate.curate.preferences import set_preference
from tests.browser.tab import Tab
from tests.console import Console
from tests.home import read
from tests.member import PASSWORD, Member
from tests.nginx import HOST, needs_nginx, nginx
from tests.spaces import free_port, save, space


async def save_as_agent(port, certificate, token):
    headers = {"Authorization": f"Bearer {token}", "Host": f"{HOST}:{port}"}
    trust = ssl.create_default_context(cafile=certificate)
    async with httpx2.AsyncClient(
        headers=headers, verify=trust, trust_env=False, timeout=60
    ) as http:
        url = f"https://127.0.0.1:{port}/recollate/w/acme/mcp"
        async with Client(streamable_http_client(url, http_client=http)) as client:
            draft = {
                "name": "short-answers",
                "description": "Ada wants short answers",
                "body": "Ada prefers answers of a few lines, since she reads them on a phone.",
                "type": "feedback",
                "scope": "user",
            }
            result = await client.call_tool("memory_save", draft)
            assert not result.is_error, result.content


@needs_nginx
@pytest.mark.parametrize("passed_on", ["", "/"], ids=["prefix kept", "prefix taken off"])
def test_a_team_works_through_nginx(home, chromium, tmp_path, passed_on):
    outer, inner = free_port(), free_port()
    public = f"https://{HOST}:{outer}/recollate"
    with (
        space(home, "acme") as acme,
        Console(home, "--team", "--url", public, "--port", str(inner)) as console,
        nginx(tmp_path, outer, f"http://127.0.0.1:{inner}{passed_on}") as certificate,
        chromium.new_context(ignore_https_errors=True) as context,
    ):
        invoices = save(acme, "invoices")
        ada = Member(acme, "Ada").with_password()
        set_preference(acme.workspace, "agents.enabled", "true")
        assert console.url == public
        tab = Tab(context.new_page(), console, is_phone=False)
        tab.page.goto(f"{public}/w/acme")
        tab.page.get_by_label("Name").fill("Ada")
        tab.page.get_by_label("Password").fill(PASSWORD)
        tab.button("Sign in").click()
        expect(tab.names).to_have_text(["invoices"])
        assert {(each["secure"], each["path"]) for each in context.cookies()} == {
            (True, "/recollate")
        }

        tab.open("invoices")
        tab.link("Edit").click()
        tab.field("Text").fill("They go out on Fridays.\n")
        tab.button("Save").click()
        tab.says("Saved")
        expect(tab.page).to_have_url(f"{public}/w/acme/memories/{invoices.id}")
        assert "Fridays" in read(Path(invoices.path))
        expect(tab.find(".prose")).to_contain_text("Fridays")

        with ThreadPoolExecutor() as pool:  # this thread's loop is Playwright's
            pool.submit(asyncio.run, save_as_agent(outer, certificate, ada.token())).result()
        expect(tab.row("short-answers")).to_be_visible()
        expect(tab.find("#offline")).to_be_hidden()
        assert home.names() == []
        assert tab.faults == []
