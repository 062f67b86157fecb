import csv
import io
import subprocess
import sys
from datetime import datetime

import pytest

from recollate.review import audit
from recollate.review.audit_csv import as_csv, harmless
from recollate.review.held_decisions import approve, reject
from recollate.store.history import ChangeFilter
from tests.agent import Agent
from tests.holding import held, hold
from tests.home import note, write


def parsed(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def trail(workspace, **wanted):
    return parsed(b"".join(as_csv(audit.audit_rows(workspace, ChangeFilter(**wanted)))))


@pytest.fixture
def agent(home):
    home.indexed("a", "b")
    agent = Agent(home)
    hold(home)
    agent.save("项目"), agent.save("junk")
    first, second = held(home)
    home.do(approve, first), home.do(reject, second)
    return agent


def test_changes_and_decisions_stand_newest_first(home, agent):
    rows = trail(home.workspace, author="codex-mcp-client")
    assert [(row["event"], row["decision"], row["decided_by"]) for row in rows] == [
        ("held save", "rejected", home.author.name),
        ("review", "accepted", home.author.name),
        ("held save", "approved", home.author.name),
        ("change", "", ""),
    ]
    assert [row["path"] for row in rows] == ["junk", *[home.memory("项目").path] * 3]
    assert rows[-1]["reason"] == f"Approved by {home.author.name}"
    assert all(datetime.fromisoformat(row["time"]).tzinfo for row in rows)
    assert {row["event"] for row in trail(home.workspace, operation="found")} == {"change"}
    assert trail(home.workspace, until=1) == []


def test_batches_neither_drop_nor_repeat_a_row(home, agent, monkeypatch):
    whole = trail(home.workspace)
    monkeypatch.setattr(audit, "_BATCH", 1)
    assert trail(home.workspace) == whole
    assert len(whole) == 7


def test_a_secret_in_a_path_is_masked(home):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    write(home.auto_memory() / f"{key}.md", note("key"))
    home.catch_up()
    [row] = trail(home.workspace)
    assert key[8:] not in row["path"]


@pytest.mark.parametrize("start", [*"=+-@＝＋－＠﹦−", " =", "\u00a0\u3000+", '"='])
def test_a_formula_becomes_text_also_after_a_semicolon(start):
    assert harmless(f"{start}1;{start}2") == f"'{start}1;'{start}2"


def test_controls_are_spelled_out_and_plain_text_stays():
    assert harmless("\t=1\r\n\u200b=2") == "⟨U+0009⟩=1⟨U+000D⟩⟨U+000A⟩⟨U+200B⟩=2"
    assert harmless("a-b = c; d") == "a-b = c; d"


def test_the_command_the_api_and_the_button_give_the_same_file(home, agent, console):
    hold(home, "off")
    Agent(home, "=1+1").save("sum")
    command = [sys.executable, "-m", "recollate", "changes", "--csv"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert parsed(printed)[0]["author"] == "'=1+1"
    for client, address in (
        (console.api, "/api/v1/changes.csv"),
        (console.browser, "/changes.csv"),
    ):
        answer = client.get(address)
        assert answer.content == printed
        assert answer.headers["content-type"] == "text/csv; charset=utf-8"
        assert len(parsed(client.get(address, params={"author": "=1+1"}).content)) == 1
        assert client.get(address, params={"since": "soon"}).is_client_error
