from urllib.parse import quote

from tests.web.routes import filled, routes

ODD = ["", "-1", "9" * 30, "²", "\0", "../..", '"* (', "%", "9999-12-31", "~nobody/x", "x" * 3000]
FORM = (
    "id name description type text hook revision scope source false_alarm "
    "fingerprint suggestion choice value mode path kind item seen next shown reviews"
)


def test_no_odd_address_breaks_a_page(home, console):
    home.indexed("a")
    [id] = home.ids("a")
    pages = [pattern for _, pattern in routes(home, "GET") if pattern not in ("/events", "/mcp")]
    addresses = {filled(p, quote(odd, ""), quote(odd, "")) for p in pages for odd in ODD}
    for path, names in {
        "/memories": "q scope shelf type source sort quick offset rows",
        "/memories/rows": "offset scope",
        "/memories/new": "scope",
        "/memories/homes": "scope",
        f"/memories/{id}": "view changes start",
        f"/memories/{id}/history": "before",
        f"/memories/{id}/compare": "old new",
        "/changes": "author scope operation since until changes",
        "/changes/older": "before day",
        "/suggestions": "tray group scope rule memory doubtful page",
        "/suggestions/fix": "suggestion fix whole",
        f"/memories/{id}/edit": "line beside",
        "/suggestions/health": "scope",
        "/review": "item seen whole",
        "/palette": "q",
        "/sign-in": "code",
    }.items():
        values = [*map(quote, ODD), "%ff%ed%a0%80", "0", str(2**62)]
        addresses |= {f"{path}?{name}={value}" for name in names.split() for value in values}
    addresses |= {f"/static/{quote(odd, '')}" for odd in ODD}
    assert [a[:80] for a in sorted(addresses) if console.browser.get(a).is_server_error] == []


def test_no_odd_form_breaks_an_action(home, console):
    home.indexed("a")
    [id] = home.ids("a")
    sound = {"id": id, "name": "b", "description": "d", "text": "t", "revision": "1"}
    broken = []
    for _, pattern in routes(home, "POST"):
        if pattern.startswith(("/api/", "/mcp")):
            continue
        forms = [dict.fromkeys(FORM.split(), odd) for odd in ODD if odd != "../.."]
        if pattern.endswith(("/new", "/edit", "/move")):
            names = ("name", "type", "hook", "revision", "scope", "source", "false_alarm")
            forms += [{**sound, name: odd} for name in names for odd in ("9" * 17, "\0", "../..")]
        bodies = [{"data": form} for form in forms] + [
            {"files": {"id": ("a.md", b"x")}},
            {"json": [1]},
            {"content": b"\xff", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
        ]
        for body in bodies:
            if console.browser.post(filled(pattern, id), **body).is_server_error:
                broken.append((pattern, str(body)[:200]))
    assert broken == []
