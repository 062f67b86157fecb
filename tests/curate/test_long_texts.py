from unittest.mock import Mock

from recollate.curate.writing import catalogue
from recollate.store import search
from recollate.store.database import plain_rows
from tests.agent import Agent
from tests.home import append


def segments(home):
    with home.workspace.reading() as session:
        return plain_rows(session, "SELECT count(DISTINCT segid) FROM search_idx")[0][0]


def test_merging_after_each_change_of_a_long_text_keeps_the_search_index_sound(home, monkeypatch):
    monkeypatch.setattr(catalogue, "_LONG_TEXT", 100)
    path = home.remember("log") / "log.md"
    home.catch_up()
    monkeypatch.setattr(search, "merge_what_is_due", merge := Mock(wraps=search.merge_what_is_due))
    for number in range(6):
        append(path, f"Entry{number}, which is a long one.\n" * 5)
        home.catch_up()

    with home.workspace.writing() as session:
        plain_rows(session, "INSERT INTO search (search) VALUES ('integrity-check')")
        found = plain_rows(session, "SELECT name FROM search('entry0 entry5')")
    assert found == [("log",)] and segments(home) < 6
    assert [call.kwargs["is_urgent"] for call in merge.call_args_list] == [True] * 6


def test_saves_one_by_one_leave_the_search_index_in_few_segments(home):
    agent, counts = Agent(home), []
    for number in range(20):
        agent.save(f"parcel-{number}", body=f"Parcel {number} went by ship{number}.")
        counts.append(segments(home))

    assert max(counts) <= 7
    assert "parcel-3" in agent.search("ship3")
