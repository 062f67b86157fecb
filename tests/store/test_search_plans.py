"""A search takes shortcuts by its scopes and by how many match. Each must give the same order."""

import random
import time

import pytest
from sqlmodel import select

from recollate.store import kept_query, search_query
from recollate.store.database import plain_rows
from recollate.store.memories import MemoryFilter, Order
from recollate.store.ranking import DAY
from recollate.store.search import search_memories
from recollate.store.sight import Sight
from recollate.store.tables import Memory
from tests.home import note, write


def found(workspace, words, wanted=MemoryFilter(), **options):  # noqa: B008
    with workspace.reading() as session:
        return [each.name for each in search_memories(session, words, wanted, **options).memories]


@pytest.fixture
def three(home):
    folder = home.auto_memory()
    write(folder / "loud.md", note("loud", body="cache " * 30))
    write(folder / "titled.md", note("titled", "On the cache", "queue " * 300))
    write(folder / "cache.md", note("named", body="cache " + "queue " * 900))
    home.catch_up()


@pytest.mark.usefixtures("three")
@pytest.mark.parametrize(
    ("many", "order"), [(3, ["named", "loud", "titled"]), (2, ["named", "titled", "loud"])]
)
def test_among_many_matches_a_description_outranks_any_text(home, monkeypatch, many, order):
    monkeypatch.setattr(search_query, "MANY_MATCHES", many)
    assert home.search("cache") == order
    assert home.search("cache", order=Order.NAME) == ["loud", "named", "titled"]


@pytest.mark.usefixtures("three")
def test_other_projects_matches_do_not_make_a_small_ones_many(home, monkeypatch):
    monkeypatch.setattr(search_query, "MANY_MATCHES", 3)
    write(home.auto_memory("blog") / "other.md", note("other", body="cache"))
    home.catch_up()
    in_shop = MemoryFilter(scope_id=home.scope().id)
    assert found(home.workspace, "cache", in_shop) == ["named", "loud", "titled"]
    assert home.search("cache")[:2] == ["named", "titled"]


@pytest.mark.parametrize("fillers", [0, 5])
@pytest.mark.usefixtures("three")
def test_hidden_matches_are_not_counted(home, monkeypatch, fillers):
    monkeypatch.setattr(search_query, "MANY_MATCHES", 3)
    home.remember(*(f"filler{number}" for number in range(fillers)))
    write(home.auto_memory("blog") / "other.md", note("other", body="cache"))
    home.catch_up()
    only_shop = Sight(home.workspace.owner_id, project_ids=(home.scope().id,))
    assert found(home.workspace.seen_with(only_shop), "cache") == ["named", "loud", "titled"]


@pytest.fixture
def filters(home):
    rng = random.Random(1)
    for project, count in (("shop", 290), ("blog", 110)):
        for number in range(count):
            words = ["cache"] * rng.randint(1, 9) + ["queue"] * rng.randint(0, 40)
            description = rng.choices(("Other", "Cache", "Queue"), (10, 8, 0.5))[0]
            text = note(f"{project}{number}", description, " ".join(words), rng.choice("ab"))
            write(home.auto_memory(project) / f"{number}.md", text)
    write(home.auto_memory() / "cache.md", note("other", body="cache " + "queue " * 200))
    home.catch_up()
    with home.workspace.writing() as session:
        for memory in session.exec(select(Memory)):
            memory.born -= rng.choices((0, 900, 999), (1, 1, 9))[0] * DAY
            memory.pinned = rng.random() < 0.02
            memory.confirmed = time.time() if rng.random() < 0.02 else None
            memory.liked, memory.disliked = rng.choices((0, 9), (30, 1), k=2)
            memory.status = rng.choices(("normal", "forgotten"), (9, 1))[0]
    shop, blog, user = (home.scope(name).id for name in ("shop", "blog", "user"))
    return [
        MemoryFilter(),
        MemoryFilter(scope_id=shop),
        MemoryFilter(within=(user, blog)),
        MemoryFilter(scope_id=blog, type="a"),
    ]


@pytest.mark.parametrize("many", [10, 2_000])
def test_skipping_weak_matches_changes_no_result(home, filters, monkeypatch, many):
    """Without a limit, every match is weighed."""
    monkeypatch.setattr(search_query, "MANY_MATCHES", many)
    narrowed = home.workspace.seen_with(Sight(home.workspace.owner_id))
    for wanted in filters:
        for words in ("cache", "cache queue", "que", "cache nowhere"):
            everything = found(home.workspace, words, wanted)
            assert len(everything) > (200 if wanted == MemoryFilter() else 30)
            assert found(narrowed, words, wanted, limit=5) == everything[:5]
            for start in (0, 20, 45, 170):
                page = found(home.workspace, words, wanted, limit=5, offset=start)
                assert page == everything[start : start + 5]
    assert all(name.startswith("blog") for name in found(home.workspace, "cache", filters[2]))


@pytest.mark.parametrize("many", [10, 2_000])
def test_this_sqlite_scores_once_and_never_walks_the_memories(home, filters, monkeypatch, many):
    monkeypatch.setattr(search_query, "MANY_MATCHES", many)
    plans = []

    def explained(session, query, *values):
        if "bm25" in query:
            steps = plain_rows(session, f"EXPLAIN QUERY PLAN {query}", *values)
            plans.append([step[-1].replace("TABLE ", "") for step in steps])
        return plain_rows(session, query, *values)

    monkeypatch.setattr(kept_query, "plain_rows", explained)
    for wanted in filters:
        found(home.workspace, "queue", wanted, limit=5)
    assert len(plans) >= len(filters)
    for plan in plans:
        asked = [step for step in plan if "VIRTUAL" in step and "titled" not in step]
        assert len(asked) == 1 and "=" not in asked[0], plan
        assert "SCAN memory" not in plan and any("(rowid=?)" in step for step in plan), plan
