import re

from recollate.curate.pin import pin
from recollate.curate.preferences import AGENTS_ENABLED, INDEX_BUDGET, set_preference
from recollate.recall.hooks import before_compaction, start_text
from tests.agent import Agent, listed
from tests.home import note, write


def test_pins_come_first_then_feedback_and_user_then_use_then_recency(home, agent):
    expected = ["pinned", "user", "feedback", "twice", "once", "newer", "older"]
    for year, name in enumerate(["pinned", "feedback", "user", "twice", "once", "older", "newer"]):
        kind = name if name in ("user", "feedback") else "project"
        agent.save(name, type=kind, valid_from=f"{2010 + year}-01-01")
    home.do(pin, home.ids("pinned"))
    for name in ("twice", "twice", "once"):
        agent.read(name)
    assert listed(agent.index()) == expected
    assert "- [shop] pinned (project, 2010-01-01, pinned): About pinned\n" in agent.index()


def test_what_is_past_the_budget_follows_by_name_and_then_as_a_count(home, agent):
    for number in range(200):
        write(home.auto_memory() / f"m{number}.md", note(f"memory-{number}", "説明" * 30))
    home.catch_up()
    assert "no longer fit" not in "".join(home.do(pin, home.ids("m0")).warnings)
    set_preference(home.workspace, INDEX_BUDGET, "1000")
    assert "no longer fit" in home.do(pin, home.ids(*(f"m{n}" for n in range(1, 8)))).warnings[0]
    described, named = agent.index().split("\n", 1)[1].split("By name only:\n")
    assert 750 < len(described.encode()) <= 1000
    assert all("pinned" in line for line in described.splitlines() + named.splitlines()[:4])
    assert "説明" not in named
    left_out = 200 - len(listed(described + named))
    assert named.endswith(
        f"200 memories in all. {left_out} more are not listed; memory_search finds them."
    )
    assert agent.index(100_000).count("説明" * 30) == 200
    set_preference(home.workspace, INDEX_BUDGET, "24576")
    for limit in (500, 2_000, 10_000):
        text = start_text(home.workspace, "codex", str(agent.folder), limit)
        assert limit / 3 < len(text.encode()) <= limit
        assert "pinned" in re.findall(r"(?m)^- .*", text)[0]


def test_a_log_is_listed_by_name_unless_it_is_pinned(home, agent):
    agent.save("diary", kind="Log")
    assert "By name only:\n- [shop] diary\n" in agent.index()
    assert "About diary" in agent.search("diary")
    home.do(pin, home.ids("diary"))
    assert "About diary" in agent.index()


def test_a_kind_is_read_however_it_was_typed(home):
    for number, kind in enumerate(["Log.", "ｌｏｇ", "log  # a diary"]):
        path = write(home.auto_memory() / f"{number}.md", f"---\nkind: {kind}\n---\n")
        home.catch_up()
        assert home.memory(path).kind == "log"


def test_the_index_leaves_out_what_the_caller_loads_itself(home, agent):
    write(home.remember("loaded") / "stray.md", note("stray"))
    claude = Agent(home, "claude-code")
    assert listed(claude.index()) == ["stray"]
    assert "Left out: 1 that you load" in claude.index()
    assert listed(claude.search("loaded")) == ["loaded"]
    assert sorted(listed(agent.index())) == ["loaded", "stray"]


def test_a_compaction_makes_one_checkpoint_and_hooks_obey_the_switch(home, agent):
    arguments = home.workspace, "claude", str(agent.folder)
    agent.save("fact")
    set_preference(home.workspace, AGENTS_ENABLED, "off")
    before_compaction(*arguments)
    assert start_text(*arguments, None) == ""
    set_preference(home.workspace, AGENTS_ENABLED, "on")
    assert "no checkpoint" in agent.checkpoints()
    before_compaction(*arguments)
    before_compaction(*arguments)
    assert agent.checkpoints().count("Before a compaction") == 1


def test_a_doubt_reaches_the_agent_that_loads_the_pointer_by_itself(home):
    home.indexed("a", "b")
    Agent(home).feedback("a", "wrong", "It moved")
    index = Agent(home, "claude-code").index()
    assert listed(index) == ["a"]
    assert "It moved" in index


def test_a_search_advises_a_higher_limit_only_while_there_is_one(home):
    home.indexed(*(f"heron{number}" for number in range(51)))
    agent = Agent(home)
    assert agent.search("heron", 49).endswith("There are more. Add words, or raise the limit.")
    assert agent.search("heron", 500).endswith("There are more. Add words: at most 50 are shown.")
