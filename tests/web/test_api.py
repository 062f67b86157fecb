import json
import re
from urllib.parse import quote

import pytest
from fastapi import FastAPI

from recollate.cli.main import main
from recollate.web.api import router
from tests.home import note, read, write

SECRET = "ghp_" + "R8x2Lq9Vt4Zk7Mw1Bn6Hc3Yd5Fj0Ps8Ga2Ue"
DRAFT = {"name": "tabs", "description": "Indent with tabs", "text": "Always.\n"}


@pytest.fixture
def call(home, console):
    """The JSON of a request, which must succeed unless its refusal's code is given."""
    is_indexed = False

    def call(method, path, body=None, *, refused=None, **query):
        nonlocal is_indexed
        if not is_indexed:
            home.catch_up()  # or the first request would race the server's own first index
            is_indexed = True
        content = None if body is None else json.dumps(body)
        headers = {"Content-Type": "application/json"}
        url = f"/api/v1{path}"
        response = console.api.request(method, url, content=content, params=query, headers=headers)
        if refused:
            assert response.is_client_error, response.text
            assert response.json()["error"]["code"] == refused
        else:
            assert response.is_success, response.text
        assert SECRET[4:] not in response.text
        return response.json()

    return call


def names(answer):
    return sorted(memory["name"] for memory in answer["memories"])


def test_the_api_answers_as_the_commands_do(home, call, capsys):
    write(home.remember("a", "b") / "stray.md", note("stray"))
    for command, path, query in [
        ("list", "/memories", {}),
        ("search text", "/memories", {"q": "text"}),
        ("show a", "/memories/a", {}),
        ("changes", "/changes", {}),
        ("check", "/suggestions", {}),
    ]:
        answer = call("GET", path, **query)
        with pytest.raises(SystemExit):
            main([*command.split(), "--json"])
        assert answer == json.loads(capsys.readouterr().out)


def test_memories_are_all_listed_unless_narrowed(home, call):
    home.remember(*(f"note-{number}" for number in range(120)))
    home.remember("a", "b", "c", project="blog")
    call("POST", "/memories/a/pin")
    call("POST", "/memories/b/forget")
    assert len(names(call("GET", "/memories"))) == 122
    assert names(call("GET", "/memories", scope="blog")) == ["a", "c"]
    assert names(call("GET", "/memories", limit=1)) == ["a"]
    assert names(call("GET", "/memories", pinned=True)) == ["a"]
    assert names(call("GET", "/memories", forgotten=True)) == ["b"]
    assert call("GET", "/memories", q="about zebra", limit=2)["matched"] == "some"


def test_a_memory_is_found_by_id_path_or_a_name_with_a_slash(home, call):
    path = write(home.auto_memory() / "ci.md", note("CI/CD"))
    outside = write(home.path / "diary.md", "Private.\n")
    shown = call("GET", "/memories/CI%2FCD")
    assert call("GET", f"/memories/{shown['id']}") == shown
    assert call("GET", f"/memories/{quote(str(path), safe='')}") == shown
    call("GET", f"/memories/{quote(str(outside), safe='')}", refused="not_found")


def test_a_memory_is_made_edited_moved_and_reverted(home, call):
    folder = home.remember("a")
    made = call("POST", "/memories", DRAFT)
    assert (made["scope"], made["author"]) == ("user", "API")
    edit = {"revision": made["revision"], "text": "Never.\n"}
    saved = call("PATCH", "/memories/tabs", edit)
    call("PATCH", "/memories/tabs", edit, refused="conflict")
    assert call("POST", "/memories/tabs/move", {"scope": "shop"})["scope"] == "shop"
    assert read(folder / "tabs.md").endswith("Never.\n")
    call("POST", f"/changes/{saved['change']}/revert")
    assert read(folder / "tabs.md").endswith("Always.\n")
    older = call("GET", "/changes", memory="tabs", before=saved["change"])["changes"]
    assert [change["id"] for change in older] == [made["change"]]


def test_a_new_memory_goes_to_a_source_that_the_scopes_list(home, call):
    home.remember("a")
    user, shop = call("GET", "/scopes")["scopes"]
    assert (user["name"], shop["name"], shop["memories"]) == ("user", "shop", 1)
    [shared] = (source for source in shop["sources"] if source["label"] == "Shared store")
    call("POST", "/memories", DRAFT | {"source_id": shared["id"]}, refused="not_found")
    made = call("POST", "/memories", DRAFT | {"scope": "shop", "source_id": shared["id"]})
    assert made["path"].startswith(shared["path"])


def test_forgetting_a_pinned_memory_needs_confirmation(home, call):
    folder = home.remember("a")
    call("POST", "/memories/a/pin")
    refusal = call("POST", "/memories/a/forget", refused="confirm")
    caution = {"name": "a", "reasons": ["It is pinned."], "is_grave": False, "takes_passage": False}
    assert refusal["error"]["cautions"] == [caution]
    assert (folder / "a.md").exists()
    assert call("POST", "/memories/a/forget", {"confirmed": True})["status"] == "forgotten"
    assert call("POST", "/memories/a/unforget")["status"] == "normal"
    assert not call("POST", "/memories/a/unpin")["pinned"]


def test_many_memories_change_as_one_change_with_one_undo(home, call):
    home.remember("a", "b", "c")
    before = home.files()
    chosen = {"ids": [m["id"] for m in call("GET", "/memories")["memories"] if m["name"] != "a"]}
    assert names(call("POST", "/memories/pin", chosen)) == ["b", "c"]
    call("POST", "/memories/forget", chosen, refused="confirm")
    call("POST", "/memories/forget", chosen | {"confirmed": True})
    assert names(call("GET", "/memories")) == ["a"]
    call("POST", "/memories/unforget", chosen)
    call("POST", "/memories/unpin", chosen)
    moved = call("POST", "/memories/move", chosen | {"scope": "user"})
    assert names(call("GET", "/memories", scope="user")) == ["b", "c"]
    call("POST", f"/changes/{moved['change']}/revert")
    assert home.files() == before


def test_suggestions_are_fixed_rejected_snoozed_and_reopened(home, call):
    folder = home.remember("a")
    for name in "bcd":
        write(folder / f"{name}.md", note(name, f"About {name}", f"The text of {name}.\n"))
    first, second, third = call("GET", "/suggestions", rule="no-pointer")["suggestions"]
    fix = f"/suggestions/{first['id']}/fix"
    call("POST", fix, {"mark": "another"}, refused="conflict")
    for body in {"fix": 2}, {"fix": 0}, {"text": "It has none."}:
        call("POST", fix, body, refused="invalid")
    call("POST", fix, {"mark": first["mark"]})
    assert len(read(folder / "MEMORY.md").splitlines()) == 2
    assert call("POST", f"/suggestions/{second['id']}/reject")["state"] == "rejected"
    call("POST", f"/suggestions/{third['id']}/snooze", {"days": 0}, refused="invalid")
    assert call("POST", f"/suggestions/{third['id']}/snooze")["until"]
    assert call("GET", "/suggestions")["suggestions"] == []
    decided = call("GET", "/suggestions", tray="decided")["suggestions"]
    assert [each["state"] for each in decided] == ["snoozed", "rejected", "approved"]
    call("POST", f"/suggestions/{second['id']}/reopen")
    assert call("GET", "/suggestions")["suggestions"] == [second]
    call("GET", "/suggestions", rule="absent", refused="invalid")


def test_no_answer_holds_a_secret(home, call):
    path = write(home.remember("a") / "keys.md", note("keys", SECRET, f"{SECRET}\n"))
    assert call("GET", "/memories", q=SECRET) == {"memories": [], "withheld": 1, "matched": "all"}
    call("GET", "/memories/keys", refused="secret")
    call("POST", "/memories", DRAFT | {"text": SECRET}, refused="secret")
    call("POST", "/memories", {"text": SECRET}, refused="invalid")
    revert = f"/changes/{call('POST', '/memories/keys/forget')['change']}/revert"
    assert names(call("GET", "/memories", forgotten=True)) == ["keys"]
    call("POST", "/memories/keys/unforget", refused="secret")
    call("POST", revert, refused="secret")
    call("POST", revert, {"accept_secrets": True})
    assert SECRET in read(path)


def test_bad_input_is_refused_and_changes_nothing(home, call):
    home.remember("a")
    before, huge, half = home.files(), 2**64, "\ud800"
    for query in {"limit": huge}, {"limit": -1}, {"pinned": True, "forgotten": True}:
        call("GET", "/memories", refused="invalid", **query)
    call("GET", "/memories", q="x" * 1001, refused="too_large")
    call("GET", "/changes", before=huge, refused="invalid")
    call("POST", f"/changes/{huge}/revert", refused="invalid")
    for key in ("name", "description", "type", "text", "scope"):
        call("POST", "/memories", DRAFT | {key: half}, refused="invalid")
    for body in {"revision": huge}, {"hook": half}, {"descripton": "x"}, {half: 1}, {"name": ""}:
        call("PATCH", "/memories/a", {"revision": 1} | body, refused="invalid")
    for ids in [half], []:
        call("POST", "/memories/pin", {"ids": ids}, refused="invalid")
    call("POST", "/changes/1/revert", {"mode": half}, refused="invalid")
    call("POST", "/memories/a/move", {"scope": "user", "source_id": huge}, refused="invalid")
    for path in ("/memories/%00/pin", "/memories/%ED%A0%80/pin", "/suggestions/%FF/fix"):
        call("POST", path, refused="not_found")
    assert home.files() == before


def test_the_api_describes_each_route_and_has_none_that_needs_a_person():
    app = FastAPI()
    app.include_router(router)
    paths = app.openapi()["paths"]
    assert not [path for path in paths if re.search("purge|alarm|folder", path)]
    for operation in (each for methods in paths.values() for each in methods.values()):
        assert "4XX" in operation["responses"] and "422" not in operation["responses"]


def test_statuses_ratings_and_checkpoints(home, call):
    home.remember("a", "b")
    mark = call("POST", "/checkpoints", {"label": "start"})
    call("POST", "/checkpoints", {"label": SECRET}, refused="secret")
    assert "confirmed today" in call("POST", "/memories/a/rate", {"verdict": "confirmed"})["rank"]
    call("POST", "/memories/a/status", {"status": "superseded"}, refused="invalid")
    retiring = {"status": "superseded", "successor": "b"}
    assert call("POST", "/memories/a/status", retiring)["status"] == "superseded"
    assert call("GET", "/checkpoints")["checkpoints"] == [mark]
    preview = call("GET", "/checkpoints/start", scope="shop")
    assert preview["differences"][0]["action"] == "bring back"
    call("POST", "/checkpoints/start/restore", {"previewed_at": 1}, refused="conflict")
    call("POST", "/checkpoints/start/restore", {"previewed_at": preview["previewed_at"]})
    assert call("GET", "/memories/a")["status"] == "normal"


def test_a_correction_is_previewed_made_and_checked(home, call):
    rules = write(home.project() / "CLAUDE.md", "Use npm.\n")
    asked = {"wrong": "use npm", "right": "Use pnpm", "source": "the lockfile"}
    call("POST", "/corrections", asked, refused="invalid")
    preview = call("POST", "/corrections/preview", asked := {**asked, "scope": "shop"})
    assert (preview["edits"][0]["after"], read(rules)) == ("Use pnpm.", "Use npm.\n")
    change = call("POST", "/corrections", {**asked, "seen": preview["seen"]})["change"]
    call("POST", f"/corrections/{change}/add/gemini")
    loads = [a["agent"] for a in call("GET", f"/corrections/{change}")["agents"] if not a["add_to"]]
    assert loads == ["claude", "gemini", "opencode", "copilot"]
