from recollate.web.views.health import health
from tests.agent import Agent
from tests.home import append, note, write
from tests.statements import statements_made


def health_of(home):
    home.catch_up()
    home.suggestions()
    scope = home.scope()
    with statements_made() as queries, home.workspace.reading() as session:
        guard = home.workspace.guard(session)
        queries.clear()
        return health(session, guard, scope), len(queries)


def figures(bars):
    return {bar.label: bar.figure for bar in bars if bar.figure != "0"}


def test_it_plots_age_use_budget_and_faults(home):
    folder = home.indexed("own")
    write(folder / "old.md", "---\nupdated: 2020-01-01\n---\nLong ago.\n")
    append(folder / "MEMORY.md", "- Fact\n" * 204)
    agent = Agent(home)
    agent.save("read")
    agent.save("unread")
    agent.read("read")
    shown, _ = health_of(home)
    assert figures(shown.age) == {"Under a week": "3", "Over a year": "1"}
    assert figures(shown.use) == {"In the last week": "1", "Never read": "1", "Not measured": "2"}
    own, ours = shown.budget
    assert (own.figure, own.share, own.tone) == ("205 of 200 lines, cut off", 1, "danger")
    assert ours.figure.endswith(" of 24,576 bytes") and 0 < ours.share < 0.1
    assert [bar.address.rpartition("=")[2] for bar in shown.faults] == ["index-limit", "no-pointer"]


def test_more_memories_and_folders_take_no_more_queries(home):
    def add_subagent(name):
        folder = home.project() / ".claude" / "agent-memory" / name
        write(folder / f"{name}.md", note(name))
        write(folder / "MEMORY.md", "- [Gone](gone.md)\n")

    add_subagent("first")
    _, few = health_of(home)
    for number in range(8):
        add_subagent(f"more{number}")
    shown, many = health_of(home)
    assert len(shown.budget) == 10 and many == few
