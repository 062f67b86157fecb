import json

from recollate import limits
from tests.member import Member
from tests.transfer.importing import sample_database

TEA = json.dumps([{"id": "1", "memory": "<b>Likes</b> tea"}])


def test_an_upload_may_be_larger_than_other_requests_and_is_removed(home, console):
    body = TEA + " " * limits.REQUEST_BYTES
    preview = console.api.post("/api/v1/import", content=body).json()
    assert (preview["format"], preview["applied"], home.names()) == ("mem0", False, [])
    query = {"apply": True, "preview": preview["preview"], "name": "../../escape.json"}
    assert console.api.post("/api/v1/import", params=query, content=body).json()["change"]
    refused = console.api.post("/api/v1/import", content=b"PK\3\4")
    assert "damaged" in refused.json()["error"]["message"]
    assert list((home.workspace.folder / "scratch").iterdir()) == []
    assert list(home.data.rglob("escape.json")) == []


def test_nothing_is_stored_for_one_who_may_not_import(home, console):
    Member(home, "Ada", "owner")
    viewer = Member(home, "Vic", "viewer").browser(console)
    assert console.client().post("/api/v1/import", content=TEA).status_code == 401
    assert viewer.post("/import", content=TEA).status_code == 403
    assert not (home.workspace.folder / "scratch").exists()
    assert "Choose a file" not in viewer.get("/import").text


def test_the_preview_keeps_text_as_text_and_warns_of_a_missing_log(console, tmp_path):
    assert "&lt;b&gt;Likes" in console.browser.post("/import", content=TEA).text
    database = sample_database(tmp_path, "memory.db").read_bytes()
    assert "memory.db-wal" in console.browser.post("/import", content=database).text
