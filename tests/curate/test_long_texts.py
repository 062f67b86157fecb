from recollate.curate.writing import catalogue
from recollate.store import search
from recollate.store.database import plain_rows
from tests.home import append


def test_merging_after_each_change_of_a_long_text_keeps_the_search_index_sound(home, monkeypatch):
    monkeypatch.setattr(catalogue, "_LONG_TEXT", 100)
    merges, merge = [], search.merge_what_is_due
    monkeypatch.setattr(search, "merge_what_is_due", lambda session: merges.append(merge(session)))
    path = home.remember("log") / "log.md"
    home.catch_up()
    for number in range(6):
        append(path, f"Entry{number}, which is a long one.\n" * 5)
        home.catch_up()

    with home.workspace.writing() as session:
        plain_rows(session, "INSERT INTO search (search) VALUES ('integrity-check')")
        found = plain_rows(session, "SELECT name FROM search('entry0 entry5')")
        [(segments,)] = plain_rows(session, "SELECT count(DISTINCT segid) FROM search_idx")
    assert found == [("log",)] and len(merges) == 6 and segments < 6
