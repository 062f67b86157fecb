from pathlib import Path

import pytest

from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.preferences import share_source
from recollate.curate.status import set_status
from recollate.errors import Ambiguous, Conflict, Invalid, NotFound
from recollate.standing import Standing
from tests.agent import Agent, listed
from tests.home import TOKEN, append, git, note, write

FACT = "The quokka launch slips to the spring."


def assert_out_of_reach(home, agent, name):
    memory = home.memory(name)
    assert name not in agent.index() + agent.search(f"{name} quokka")
    for reference in (name, memory.id, memory.path):
        for attempt in (
            agent.read,
            agent.forget,
            lambda it: agent.patch(it, ("quokka", "x")),
            lambda it: agent.update(it, "Another text goes here."),
            lambda it: agent.feedback(it, "useful"),
            lambda it: agent.feedback(it, "wrong"),
            lambda it: agent.save("newer", supersedes=it),
        ):
            with pytest.raises(NotFound):
                attempt(reference)
    answer = agent.save("mine", FACT)
    assert answer.startswith("Saved") and name not in answer


def test_another_projects_memory_is_out_of_reach(home, agent, blogger):
    blogger.save("launch", FACT)
    assert_out_of_reach(home, agent, "launch")
    for scope in ("blog", str(blogger.folder), "no-such-project"):
        with pytest.raises(Invalid, match="Other projects are out of reach"):
            agent.save("planted", scope=scope)


def test_a_memory_for_other_kinds_is_out_of_reach_and_an_edit_keeps_that(home, agent):
    claude = Agent(home, "claude-code")
    assert "claude, gemini" in claude.save("launch", FACT, kinds=["Claude Code", "gemini-cli"])
    home.edit("launch", description="Edited", type="user", text=f"{FACT}\n\n")
    assert_out_of_reach(home, agent, "launch")
    assert FACT in claude.read("launch")
    with pytest.raises(Conflict, match="Choose another"):
        agent.save("launch")
    with pytest.raises(Invalid, match="kind of agent"):
        agent.save("for-nobody", kinds=["?"])


def test_an_agents_own_folder_is_reached_until_it_is_unshared(home, agent):
    write(home.auto_memory() / "launch.md", note("launch", body=FACT))
    assert FACT in agent.read("launch")
    share_source(home.workspace, home.memory("launch").source_id, False)
    assert_out_of_reach(home, agent, "launch")


def test_a_withheld_memory_is_out_of_reach(home, agent):
    append(home.remember("launch") / "launch.md", f"{FACT} {TOKEN}\n")
    home.catch_up()
    assert_out_of_reach(home, agent, "launch")


def test_a_receipt_quotes_no_pointer(home, agent):
    folder = home.remember("a", "launch")
    append(folder / "launch.md", TOKEN)
    write(folder / "MEMORY.md", "- [a](a.md) — goes with the quokka launch\n")
    home.catch_up()
    answer = agent.patch("a", description="New")
    assert "MEMORY.md" in answer and "launch" not in answer


def test_what_was_forgotten_in_another_project_is_not_held_against_this_one(home, agent, blogger):
    blogger.save("launch", FACT)
    home.do(forget, home.ids("launch"))
    assert agent.save("launch", FACT).startswith("Saved")


def test_no_reason_or_stub_points_into_another_project(home, agent, blogger):
    agent.save("old", scope="user")
    blogger.save("launch", FACT, supersedes="old")
    [newer] = home.ids("launch")
    assert newer in blogger.read("old") and newer in blogger.index()
    assert newer not in agent.read("old") + agent.index() + agent.search("old")
    home.do(move, [newer], home.scope("user").id)
    home.do(set_status, home.ids("old"), Standing.SUPERSEDED, "", newer)
    assert "successor: launch" in agent.read("old")
    home.do(move, [newer], home.scope("blog").id)
    assert "launch" not in agent.read("old")


def test_an_agents_checkpoint_label_stays_in_its_project(home, agent, blogger):
    (plain := home.path / "scratch").mkdir()
    for other in (blogger, Agent(home, folder=plain)):
        other.checkpoint("quokka")
        assert "quokka" in other.checkpoints()
    assert "quokka" not in agent.checkpoints()


def test_an_ambiguous_name_is_answered_with_the_choices(home, agent):
    agent.save("style", "Indent Python with four spaces.", scope="user")
    agent.save("style", "Wrap Markdown at eighty columns.", scope="project")
    with pytest.raises(Ambiguous, match=r"(?s)\[(user|shop)\] style.*id.*\[(user|shop)\] style"):
        agent.read("style")
    assert "four spaces" in agent.read("style", "user")


def test_the_home_folder_is_no_project(home, agent):
    agent.save("launch")
    at_home = Agent(home, folder=home.path)
    assert "scope user" in at_home.save("mine")
    assert listed(at_home.index()) == ["mine"]


def test_a_worktree_shares_its_projects_memory_and_reads_its_own_copy_of_notes(home):
    main, tree = home.project(), home.path / "code" / "shop-fix"
    write(main / "docs/project_notes/facts.md", "On main\n")
    git(main, "init")
    git(main, "add", ".")
    git(main, "commit", "-m", "Start")
    git(main, "worktree", "add", str(tree))
    write(tree / "docs/project_notes/facts.md", "On the branch\n")
    write(main / "memory-bank/local.md", "Not tracked by git\n")
    home.remember("claudes")
    at_main, in_tree = Agent(home), Agent(home, folder=tree / "docs")
    in_tree.save("learned")
    for each, text in ((at_main, "On main"), (in_tree, "On the branch")):
        assert sorted(listed(each.index())) == ["claudes", "facts", "learned", "local"]
        assert text in each.read("facts")
    twins = [write(root / "docs/project_notes/twin.md", "The same.\n") for root in (main, tree)]
    assert "The same." in in_tree.read("twin")
    home.do(forget, home.ids(twins[0]), confirmed=True)
    assert "twin" not in in_tree.index()
    share_source(home.workspace, home.sources()[Path(main, "docs/project_notes")].id, False)
    assert "facts" not in at_main.index()


def test_projects_without_git_stay_apart_inside_a_folder_that_is_one_too(home):
    work = home.project("work")
    for name in ("a", "b"):
        write(work / name / "package.json", "{}")
        (work / name / "src").mkdir()
    Agent(home, folder=work / "a" / "src").save("pricing")
    assert listed(Agent(home, folder=work / "a").index()) == ["pricing"]
    assert listed(Agent(home, folder=work / "b").index()) == []


def test_a_hit_is_scanned_again_unless_todays_scan_recorded_it(home, agent, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("recollate.store.scanned.scan_edition", lambda: "older")
        older.setattr("recollate.curate.writing.describe.scan", lambda _: [])
        write(home.auto_memory() / "old.md", note("old", body=f"Zebra {TOKEN}\n"))
        home.catch_up()
    assert not home.memory("old").withheld
    for _ in range(2):
        answer = agent.search("zebra")
        assert "> Zebra" in answer and TOKEN not in answer
        write(home.auto_memory() / "new.md", note("new", body="斑马 and a gnu\n"))
    monkeypatch.setattr("recollate.curate.reading.masked_document", None)
    assert "> 斑马 and a gnu" in agent.search("gnu")
