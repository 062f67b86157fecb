from sqlmodel import Session

from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.forget import forget
from recollate.store.database import open_database
from recollate.store.versions import each_version
from tests.home import TOKEN, append, note, read, write
from tests.web.routes import filled, routes

WORDS = ("quokkaname", "wombatabout", "numbatbody", "dingohook")


def traces(home):
    """The words that are in any file of the data folder, or in a packed version."""
    stored = [path.read_bytes() for path in home.data.rglob("*") if path.is_file()]
    with Session(engine := open_database(home.workspace.folder / "recollate.db")) as session:
        stored += [data for _, _, data in each_version(session)]
    engine.dispose()
    return tuple(word for word in WORDS if any(word.encode() in data for data in stored))


def test_purge_wants_the_name_and_leaves_no_byte_while_the_server_runs(home, console):
    folder = home.indexed("a")
    write(folder / "quokkaname.md", note(*WORDS[:3]))
    append(folder / "MEMORY.md", "- [quokkaname](quokkaname.md) — dingohook\n")
    home.catch_up()
    [id] = home.ids("quokkaname")
    home.close()
    browser = console.browser
    assert "numbatbody" in browser.get("/memories", params={"q": "numbat"}).text.replace(
        "</mark>", ""
    )
    assert browser.post("/memories/forget", data={"id": id}).is_success

    for form in ({}, {"name": "a"}, {"name": "QUOKKANAME"}):
        assert browser.post(f"/memories/{id}/purge", data=form).status_code == 422
    assert traces(home) == WORDS
    assert browser.post(f"/memories/{id}/purge", data={"name": "quokkaname"}).is_success
    assert traces(home) == ()
    assert browser.get(f"/memories/{id}").status_code == 404
    assert "Purged" in browser.get("/changes").text


def test_a_secret_reaches_no_answer_and_no_log(home, console):
    folder = home.indexed("now", "past", "gone", "named")
    for name in ("now", "past", "gone"):
        write(folder / f"{name}.md", note(name, f"Use {TOKEN}", f"Pull with {TOKEN} [[x]]\n"))
    write(folder / "named.md", note(f"key {TOKEN}"))
    append(folder / "MEMORY.md", f"- [dead {TOKEN}](dead.md) — {TOKEN}\n")
    write(folder / "MEMORY.md", read(folder / "MEMORY.md").replace("About past", TOKEN))
    home.catch_up()
    write(folder / "past.md", note("past", body="Pull with nothing.\n"))
    home.catch_up()
    home.do(forget, home.ids("gone"))
    ids = home.ids("now", "past", "gone", folder / "named.md", folder / "MEMORY.md")
    paths = {
        filled(pattern, id, change.id)
        for _, pattern in routes(home, "GET")
        for id in ids
        for change in home.changes()
        if pattern not in ("/events", "/mcp")
    }
    queries = ["", "view=raw&shelf=forgotten", "q=pull", f"q={TOKEN[:9]}"]
    answers = [
        console.browser.get(f"{path}?{query}")
        for path in sorted(paths)
        for query in (queries[:1] if "/changes/" in path else queries)
    ]
    for id in ids:
        stale = {"revision": 1, "name": "x", "description": "x", "text": "Mine.\n"}
        answers.append(console.browser.post(f"/memories/{id}/edit", data=stale))
        answers.append(console.browser.post("/memories/unforget", data={"id": id}))
    answers.append(console.browser.post("/memories/new", data={"name": "x", "text": TOKEN}))
    answers += [console.browser.post(f"/changes/{change.id}/revert") for change in home.changes()]

    assert any("••" in answer.text for answer in answers)
    assert [answer.url for answer in answers if TOKEN[10:] in answer.text] == []
    assert [answer.url for answer in answers if answer.is_server_error] == []
    assert TOKEN[10:] not in console.log.read_text()


def test_a_restore_asks_before_it_puts_a_secret_back(home, console):
    path = write(home.remember("a") / "a.md", note("a", body=f"Use {TOKEN}\n"))
    home.catch_up()
    address = f"/checkpoints/{home.do(save_checkpoint, 'start').id}/restore"
    write(path, note("a"))
    home.catch_up()
    question = console.browser.post(address).text
    assert f'hx-post="{address}"' in question and "Restore anyway" in question
    assert TOKEN not in question + path.read_text()
    console.browser.post(address, data={"confirmed": "yes"})
    assert TOKEN in path.read_text()
