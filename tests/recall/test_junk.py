import time

import pytest

from recollate.agents.tool_index import day
from recollate.curate.forget import forget
from recollate.curate.status import set_status
from recollate.recall.forgotten import WasForgotten
from recollate.standing import Standing
from tests.agent import listed
from tests.home import note, read, write

RESET = "The staging database is reset every Monday morning."
LOGS = "Logs are kept for thirty days in the archive bucket."


def rank_of(memory):
    return memory.ranked_uses, memory.last_used, memory.born, memory.valid_from, memory.reasons


def test_a_repeat_adds_nothing_and_names_the_original(home, agent):
    path = write(home.auto_memory() / "db.md", note("db", "Resets", f"{RESET} {LOGS}\n"))
    for body in (f"{RESET} {LOGS}", f"- **{LOGS}**\n- {RESET.lower()}", LOGS, read(path)):
        answer = agent.save("again", body)
        assert answer.startswith("Not saved") and listed(answer) == ["db"]
    assert home.names() == ["db"]


def test_a_repeat_of_what_a_person_archived_does_not_revive_it(home, agent):
    agent.save("db", RESET)
    home.do(set_status, home.ids("db"), Standing.ARCHIVED)
    assert "db, which a person has archived" in agent.save("again", RESET)


def test_a_repeat_of_instruction_files_names_them(home, agent):
    write(agent.folder / "AGENTS.md", f"# Rules\n\n- {RESET}\n- Lint first.\n")
    write(home.path / ".claude" / "CLAUDE.md", LOGS)
    assert "only repeats AGENTS.md, CLAUDE.md" in agent.save("x", f"Per AGENTS.md: {RESET} {LOGS}")
    assert agent.save("x", f"{RESET} It takes ten minutes.").startswith("Saved")


def test_what_was_just_read_is_not_saved_again_even_as_pasted_answers(home, agent):
    agent.save("db", RESET, type="project")
    agent.save("logs", LOGS)
    before = [rank_of(home.memory(name)) for name in ("db", "logs")]
    first, second = agent.read("db"), agent.read("logs")
    assert listed(agent.save("copy", first)) == ["db"]
    for body in (f"{first}\n\n{second}", f"{LOGS}\n{RESET}"):
        assert sorted(listed(agent.save("copy", body))) == ["db", "logs"]
    assert [rank_of(home.memory(name)) for name in ("db", "logs")] == before
    assert home.memory("db").uses == 1


def test_a_pasted_index_or_search_is_not_saved(home, agent):
    agent.save("db", RESET, type="project")
    agent.save("logs", LOGS)
    for answer in (agent.index(), agent.index(0), agent.search("staging bucket")):
        assert agent.save("copy", answer).startswith("Not saved")
    assert agent.save("todo", "- [x] lint\n- [x] test").startswith("Saved")


@pytest.mark.parametrize(
    "resave",
    [
        lambda agent, _: agent.update("db", RESET),
        lambda agent, answer: agent.update("db", answer),
        lambda agent, _: agent.update("db", f"> {RESET}"),
        lambda agent, _: agent.update("db", RESET.replace("staging", "**staging**")),
        lambda agent, _: agent.update("db", RESET, valid_from=day(time.time())),
        lambda agent, _: agent.patch("db", ("staging", "`staging`")),
    ],
)
def test_reading_and_saving_again_raises_no_rank(home, agent, resave):
    agent.save("db", RESET, valid_from="2024-01-01")
    agent.feedback("db", "stale")
    before = rank_of(home.memory("db"))
    resave(agent, agent.read("db"))
    assert rank_of(home.memory("db")) == before
    assert "> >" not in agent.read("db")


def test_distinct_short_facts_and_reordered_steps_are_saved(home, agent):
    facts = [("Squash merges?", "Always."), ("Sign commits?", "Always."), ("API", "It is on 80")]
    facts += [("Admin", "It is on 80"), ("Steps", "1. Build it\n2. Tag it")]
    facts += [("Steps", "1. Tag it\n2. Build it")]
    for number, (description, body) in enumerate(facts):
        assert agent.save(f"fact-{number}", body, description).startswith("Saved"), body


@pytest.fixture
def forgotten(home, agent):
    agent.save("db", RESET, "Wipes happen weekly on staging")
    agent.save("logs", f"{LOGS} The old bucket name is wrong.")
    home.do(forget, home.ids("db"))


@pytest.mark.usefixtures("forgotten")
def test_what_a_person_forgot_stays_out_whichever_way_it_is_sent(home, agent):
    for attempt in (
        lambda: agent.save("db", RESET),
        lambda: agent.save("other", RESET, scope="user"),
        lambda: agent.save("other", "Every Monday the staging database gets reset."),
        lambda: agent.save("other", "See the description for details.", RESET),
        lambda: agent.save("other", "Wipes happen weekly on staging."),
        lambda: agent.update("logs", f"{LOGS} The old bucket name is wrong. {RESET}"),
        lambda: agent.patch("logs", ("is wrong.", f"is wrong. {RESET}")),
        lambda: agent.patch("logs", description=RESET),
    ):
        with pytest.raises(WasForgotten, match=day(time.time())):
            attempt()
    assert home.names() == ["logs"]


@pytest.mark.usefixtures("forgotten")
def test_a_correction_of_what_was_forgotten_is_let_in(agent):
    assert agent.save("db", RESET.replace("is", "is not")).startswith("Saved")
    assert agent.save("friday", RESET.replace("Monday", "Friday")).startswith("Saved")


@pytest.mark.usefixtures("forgotten")
def test_a_forgotten_fact_is_found_in_a_long_text_among_many_forgotten(home, agent):
    names = [f"filler-{number}" for number in range(13)]
    home.indexed(*names)
    home.do(forget, home.ids(*names))
    padding = " ".join(f"Internationalisation{number} matters." for number in range(60))
    with pytest.raises(WasForgotten):
        agent.save("long", f"{padding} {RESET}")


def test_forgetting_a_duplicate_leaves_its_twin_open_to_edits(home, agent):
    for name in ("db", "twin"):
        write(home.auto_memory() / f"{name}.md", note(name, "Resets", RESET))
    home.catch_up()
    home.do(forget, home.ids("twin"))
    assert agent.patch("db", ("is reset", "gets reset")).startswith("Patched")


def test_what_an_agent_forgot_may_come_back(agent):
    agent.save("db", RESET)
    agent.forget("db")
    assert agent.save("db", RESET).startswith("Saved")


def test_among_many_with_its_common_words_a_repeat_and_a_likeness_are_found(home, agent):
    common = "Deployment pipeline documentation describes production environments"
    for number in range(60):
        write(home.auto_memory() / f"n{number}.md", note(f"n{number}", "", f"{common} {number}."))
    ours = f"{common}. Zebra ledgers settle through the Oslo vault on quarterly audits."
    write(home.auto_memory() / "zebra.md", note("zebra", "", ours))
    assert listed(agent.save("again", ours)) == ["zebra"]
    assert listed(agent.save("more", f"{ours} Nightly too."))[0] == "zebra"


def test_a_forgotten_fact_of_common_words_is_found_beside_new_rare_ones(home, agent):
    fact = "Deploy the staging server from the release branch every Friday."
    write(home.auto_memory() / "fact.md", note("fact", "Staging deploys", fact))
    later = [f"gone{number}" for number in range(12)]
    home.remember(*later)
    rare = "Zebra ledgers settle through Oslo vault."
    write(home.auto_memory("blog") / "zebra.md", note("zebra", body=rare))
    for number in range(55):
        text = f"Friday {number}: every branch, server, release. From staging the deploy deploys."
        write(home.auto_memory("blog") / f"n{number}.md", note(f"n{number}", body=text))
    home.catch_up()
    for names in (["fact"], later):
        home.do(forget, home.ids(*names))
    with pytest.raises(WasForgotten):
        agent.save("again", f"{fact} {rare}", "Staging deploys")
