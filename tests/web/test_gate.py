import re

import pytest

from recollate import limits
from tests.console import Console
from tests.home import append, note, write
from tests.web.routes import filled, routes


def test_other_hosts_and_sites_are_refused(home, console):
    home.indexed("a")
    pin = {"url": "/memories/pin", "data": {"id": home.ids("a")}}
    for headers in [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example@localhost"},
        {"Host": "["},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ]:
        assert console.browser.get("/memories", headers=headers).status_code == 403, headers
        assert console.browser.post(**pin, headers=headers).status_code == 403, headers
    for site in ("cross-site", "same-site"):
        assert console.browser.post(**pin, headers={"Sec-Fetch-Site": site}).status_code == 403
    assert not home.memory("a").pinned

    ours = {"Origin": console.url, "Sec-Fetch-Site": "same-origin"}
    assert console.browser.post(**pin, headers=ours).is_success
    assert home.memory("a").pinned


def test_every_route_wants_a_sign_in_and_the_token_opens_only_the_api(home, console):
    home.indexed("a")
    [id] = home.ids("a")
    stranger = console.client()
    forger = console.client(cookies=dict.fromkeys(console.browser.cookies, "made-up"))
    for method, pattern in routes(home):
        is_page = not pattern.startswith(("/api/", "/mcp"))
        for client in [stranger, forger] + [console.api] * is_page:
            response = client.request(method, filled(pattern, id), data={"id": id, "name": "a"})
            assert response.status_code == 401, (method, pattern)
    assert not any("purge" in pattern for _, pattern in routes(home) if "/api/" in pattern)
    assert home.operations() == ["found"]
    for path in ("/healthz", "/api/v1/openapi.json", "/static/js/main.js"):
        assert stranger.get(path).status_code == 200


def test_a_link_works_once_and_its_cookie_ends_with_signing_out(console):
    link, first, second = console.link(), console.client(), console.client()
    cookie = first.get(link).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    assert second.get(link).status_code == 401
    assert first.get("/memories").status_code == 200

    copy = console.client(cookies=dict(first.cookies))
    first.post("/sign-out")
    assert copy.get("/memories").status_code == 401


def test_every_answer_has_the_policy_and_is_not_stored(console):
    for response in [
        console.browser.get("/memories"),
        console.browser.get("/nowhere"),
        console.api.get("/api/v1/memories"),
        console.client().get("/memories"),
        console.client().get("/memories", headers={"Host": "other.example"}),
    ]:
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert response.headers["cache-control"] == "no-store"
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_request_past_the_limit_is_refused(home, console, is_chunked):
    home.indexed("a")
    for path, kind in [
        ("/memories/new", "application/x-www-form-urlencoded"),
        ("/api/v1/memories", "application/json"),
    ]:
        chunks = [b"name=big&text=", *[b"x" * (limits.REQUEST_BYTES // 8)] * 8]
        content = iter(chunks) if is_chunked else b"".join(chunks)
        response = console.browser.post(path, content=content, headers={"Content-Type": kind})
        assert response.status_code == 413
        assert "8 MiB" in response.text
    assert home.names() == ["a"]


def test_a_read_only_console_refuses_every_write(home):
    folder = home.indexed("a")
    append(folder / "a.md", "More.\n")
    write(folder / "stray.md", note("stray"))
    home.catch_up()
    [id], [suggestion] = home.ids("a"), home.suggestions()
    files, operations = home.files(), home.operations()
    fields = {"name": "a", "description": "d", "text": "t", "revision": 2, "scope": "user"}
    form = {**fields, "id": id, "suggestion": suggestion.id, "path": str(folder)}
    with Console(home, "--read-only") as console:
        for method, pattern in routes(home, "POST", "PATCH", "PUT", "DELETE"):
            if pattern.startswith("/mcp"):
                continue
            number = suggestion.id if "/suggestions/" in pattern else home.changes()[0].id
            body = {"json": {}} if pattern.startswith("/api/") else {"data": form}
            response = console.browser.request(method, filled(pattern, id, number), **body)
            assert response.status_code == 403, (method, pattern, response.text)
            assert "--read-only" in response.text
        for path in ("/memories", f"/memories/{id}", "/changes", "/suggestions", "/settings"):
            page = console.browser.get(path)
            assert "Read-only" in page.text
            assert not re.search("<button[^>]*hx-post|Fix all|Add folder|/edit", page.text)
    assert (home.files(), home.operations()) == (files, operations)
