"""The server under a public address, asked as a proxy would ask it."""

import html
import re

import pytest

from recollate.errors import Invalid
from recollate.team.sign_in import new_link_code
from recollate.web.public import PublicUrl, trusted_proxies
from recollate.web.site import require_distinct_prefix
from tests.console import Console
from tests.home import append, note, write
from tests.member import Member
from tests.spaces import free_port

PUBLIC = "http://example.test/tools/memory"
ADDRESS = re.compile(r'\b([\w-]+)="(/[^"]*)"')
FETCHED = ("href", "src", "hx-get", "data-fetches")


def proxied(console, port):
    assert console.url.startswith("http://example.test")
    client = console.client(headers={"Host": "example.test"})
    client.base_url = f"http://127.0.0.1:{port}"
    return client


def test_every_page_keeps_its_addresses_under_the_prefix(home):
    folder = home.indexed("a", "b")
    write(folder / "a.md", note("a", body="See [[b]], [b](b.md) and [[nowhere]].\n"))
    append(folder / "MEMORY.md", "- [gone](gone.md) — Gone\n")
    home.catch_up()
    assert home.suggestions()
    port, root = free_port(), "/tools/memory"
    with Console(home, "--url", PUBLIC, "--port", str(port)) as console:
        browser = proxied(console, port)
        entered = browser.get(f"{root}/sign-in?code={new_link_code(home.workspace)}")
        assert f"Path={root};" in entered.headers["set-cookie"]
        browser.headers["Cookie"] = entered.headers["set-cookie"].partition(";")[0]
        waiting, kinds = [entered.headers["location"]], set()
        while waiting:
            page = browser.get(address := waiting.pop())
            assert page.status_code in (200, 422), address  # some want a form's values
            for attribute, found in ADDRESS.findall(page.text if "/static/" not in address else ""):
                if not found.startswith(str(home.path.parent)):  # a file's path
                    assert f"{found}/".startswith(f"{root}/"), f"{attribute}={found} in {address}"
                kind = re.sub(r"=[^&]*|\b[0-9a-f]{12}\b|\d+", "", found)
                if attribute in FETCHED and kind not in kinds:
                    kinds.add(kind)
                    waiting.append(html.unescape(found))
        assert len(kinds) > 40

        stripped = browser.get("/memories")
        assert f'href="{root}/review' in stripped.text
        assert browser.get(f"{root}/api/v1/nothing").json()["error"]["code"] == "not_found"
        assert browser.get("/healthz", headers={"Host": "other.test"}).status_code == 403
        hostless = {"Host": f"127.0.0.1:{port}", "Origin": "http://example.test"}
        pinned = browser.post("/memories/pin", data={"id": home.memory("b").id}, headers=hostless)
        assert f'hx-post="{root}/changes/' in pinned.text


@pytest.mark.parametrize(("trusted", "status"), [("", 401), ("192.0.2.0/24", 429)])
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(home, monkeypatch, trusted, status):
    monkeypatch.setenv("RECOLLATE_TRUSTED_PROXIES", trusted)
    Member(home, "Ada")
    with Console(home) as console:
        client = console.client()

        def guess(number, address):
            form = {"name": f"n{number}", "password": "x"}
            return client.post("/sign-in", data=form, headers={"X-Forwarded-For": address})

        assert any(guess(n, "198.51.100.1").status_code == 429 for n in range(200))
        statuses = [guess(n, f"203.0.113.{n}").status_code for n in range(200, 204)]
        assert max(statuses) == status


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" HTTPS://Example.COM:443/Tools/ ", "https://example.com/Tools"),
        ("http://[::1]:8080/", "http://[::1]:8080"),
    ],
)
def test_a_public_address_is_read_as_a_browser_spells_it(written, meant):
    assert str(PublicUrl.read(written)) == meant


@pytest.mark.parametrize(
    "written",
    [
        "example.com",
        "https://ada:word@example.com",
        "https://example.com:99999",
        "https://example.com/a/../b",
        "https://example.com/a?b",
        'https://example.com/"',
        "https://example.com/memories",
        "https://example.com/w",
    ],
)
def test_a_public_address_that_cannot_work_is_refused(written):
    with pytest.raises(Invalid):
        require_distinct_prefix(PublicUrl.read(written))


def test_a_trusted_proxy_must_be_an_address(monkeypatch):
    monkeypatch.setenv("RECOLLATE_TRUSTED_PROXIES", "10.0.0.0/8, nginx")
    with pytest.raises(Invalid, match="nginx"):
        trusted_proxies()
