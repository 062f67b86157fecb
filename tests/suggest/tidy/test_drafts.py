import re

import pytest

from recollate.curate.pin import pin
from recollate.curate.preferences import FINDINGS_AS_REASONS, set_preference
from recollate.curate.revert import revert
from recollate.errors import TooLarge
from recollate.recall import tidy
from recollate.suggest.decide import reject
from recollate.suggest.tidy import filing
from recollate.suggest.tidy.draft import Cause, Draft, Dropped
from recollate.suggest.tidy.runs import recent_runs
from tests.agent import Agent
from tests.home import TOKEN, append, note, read, write
from tests.model import NEW, OLD, cite, deploy_notes, patch_draft


class Drafter:
    def __init__(self, home):
        self.home, self.agent, self.folder = home, Agent(home), deploy_notes(home)
        self.look()

    def look(self):
        self.topic = re.match(r"topic (\w+)", self.agent.call(tidy.next_page, None))[1]

    def read_again(self):
        self.agent.call(tidy.next_page, f"{self.topic}.end")
        self.look()

    def send(self, **changes):
        self.agent.call(tidy.suggest, self.topic, Draft(**patch_draft(self.home, **changes)))
        return self.pending[-1]

    def cause(self, **changes):
        with pytest.raises(Dropped) as dropped:
            self.send(**changes)
        assert TOKEN[4:] not in str(dropped.value)
        return dropped.value.cause

    @property
    def pending(self):
        return self.home.suggestions(rules=["tidy-up"], doubtful=None)


@pytest.fixture
def drafter(home):
    return Drafter(home)


def test_a_patch_changes_nothing_until_it_is_approved_and_can_be_reverted(home, drafter):
    before = home.files()
    suggestion = drafter.send()
    assert suggestion.message == "Drafted by codex-mcp-client: The day has moved."
    assert [(quote["text"], quote["line"]) for quote in suggestion.quotes] == [(OLD, 8), (NEW, 8)]
    assert home.files() == before
    outcome = home.approve(suggestion)
    assert "Deploys go out on Thursdays.\nAsk" in read(drafter.folder / "old.md")
    home.do(revert, outcome.change_id)
    assert home.files() == before


def test_a_patch_may_be_copied_with_quote_marks_from_a_file_with_crlf(home, drafter):
    path = drafter.folder / "old.md"
    write(path, "\ufeff" + read(path).replace("\n", "\r\n"))
    drafter.look()
    old, new = "> Deploys go  out on Tuesdays.\n> Ask", "> Deploys go out daily.\n> Tell"
    home.approve(drafter.send(old=old, new=new))
    assert read(path).endswith("\r\nDeploys go out daily.\r\nTell in the channel.\r\n")


def test_a_patch_can_mend_the_description(home, drafter):
    home.approve(drafter.send(old="The day for", new="The former day for"))
    assert home.memory("old").description == "The former day for deploys"


def test_a_description_may_be_copied_with_its_label(home, drafter):
    shown = "description: The day for deploys"
    quotes = [cite(home, "old", shown)]
    home.approve(drafter.send(quotes=quotes, old=shown, new="description: The former day"))
    assert home.memory("old").description == "The former day"


def test_a_draft_joins_the_topic_of_the_findings_on_its_memories(home, drafter):
    append(drafter.folder / "new.md", "See [[nowhere]].\n")
    append(drafter.folder / "MEMORY.md", "- [old](old.md) — The day\n")
    home.catch_up()
    [topic] = {each.topic for each in home.suggestions()}
    drafter.look()
    assert drafter.send().topic == topic == "new"


@pytest.mark.parametrize(
    ("action", "status"),
    [("merge", "superseded"), ("replace", "superseded"), ("retire", "archived")],
)
def test_a_memory_can_be_merged_replaced_or_retired(home, drafter, action, status):
    [old], survivor = home.ids("old"), None if action == "retire" else home.memory("new").id
    home.approve(drafter.send(action=action, survivor=survivor, new="Thursdays. Ask first."))
    assert home.memory(old).status == status
    assert ("Ask first" in read(drafter.folder / "new.md")) == (action == "merge")


def test_advice_only_opens_the_memory_and_may_be_doubtful(drafter):
    suggestion = drafter.send(action="advice", doubtful=True)
    assert [fix["remedy"] for fix in suggestion.fixes] == ["open"]
    assert suggestion.is_doubtful


def test_bad_drafts_are_dropped_and_counted_by_cause(home, drafter):
    home.indexed("far", project="blog")
    home.do(pin, home.ids("old"))
    drafter.look()
    old, new, far = cite(home, "old", OLD), cite(home, "new", NEW), cite(home, "far", "of far.")
    bad = [
        (Cause.MISQUOTED, {"quotes": [old, new | {"text": "Deploys moved to Fridays"}]}),
        (Cause.MISQUOTED, {"quotes": [old | {"text": NEW}]}),
        (Cause.MISQUOTED, {"quotes": [old | {"text": "go"}]}),
        (Cause.MISQUOTED, {"quotes": [new]}),
        (Cause.MISQUOTED, {"old": "type: project", "new": "kinds: codex"}),
        (Cause.MOVED_ON, {"quotes": [old | {"revision": 99}]}),
        (Cause.OUTSIDE, {"quotes": [old, far]}),
        (Cause.OUTSIDE, {"memory": far["memory"]}),
        (Cause.OUTSIDE, {"action": "replace", "survivor": "../../CLAUDE.md"}),
        (Cause.SECRET, {"new": f"Thursdays with {TOKEN}"}),
        (Cause.SECRET, {"why": f"It needs {TOKEN}"}),
        (Cause.PIN, {"action": "retire"}),
        (Cause.PIN, {"action": "replace", "survivor": new["memory"]}),
        (Cause.PIN, {"action": "merge", "survivor": new["memory"]}),
        (Cause.PIN, {"old": f"{OLD}\nAsk in the channel.", "new": ""}),
        (Cause.MALFORMED, {"action": "replace", "survivor": old["memory"]}),
        (Cause.MALFORMED, {"action": "replace"}),
        (Cause.MALFORMED, {"quotes": []}),
        (Cause.MALFORMED, {"new": None}),
        (Cause.MALFORMED, {"new": "Tuesdays"}),
        (Cause.MALFORMED, {"old": "o"}),
        (Cause.MALFORMED, {"new": "Thurs\u202edays"}),
        (Cause.MALFORMED, {"why": "Half a pair: \ud83d"}),
        (Cause.TOO_LARGE, {"new": "x " * 10_001}),
        (Cause.TOO_LARGE, {"quotes": [old] * 7}),
    ]
    assert [drafter.cause(**changes) for _, changes in bad] == [cause for cause, _ in bad]
    [run] = recent_runs(home.workspace)
    assert (run.drafts, sum(run.dropped.values()), run.dropped[Cause.PIN]) == (0, len(bad), 4)
    assert drafter.pending == []


def test_a_value_that_looks_secret_only_in_its_place_is_dropped(drafter):
    append(drafter.folder / "old.md", "DB_PASSWORD=<yours>\n")
    drafter.look()
    assert drafter.cause(old="<yours>", new="kT9vQ2mZx7Lw4") == Cause.SECRET


def test_no_memory_gives_way_to_one_that_fewer_agents_get(home, drafter):
    drafter.agent.save("habit", "The user ships early in the week.", scope="user")
    append(drafter.folder / "new.md", "The user ships late in the week. See [[habit]].\n")
    drafter.read_again()
    quotes = [cite(home, "habit", "ships early in the week"), cite(home, "new", NEW)]
    ids = {"memory": quotes[0]["memory"], "survivor": quotes[1]["memory"]}
    assert drafter.cause(action="replace", quotes=quotes, **ids) == Cause.UNSAFE


def test_a_memory_that_was_read_only_in_part_cannot_be_retired(home, drafter):
    append(drafter.folder / "old.md", "".join(f"line{n} " * 99 + "\n" for n in range(120)))
    drafter.look()
    while OLD not in drafter.agent.call(tidy.next_page, None):
        drafter.read_again()
    with pytest.raises(Dropped, match="only a part"):
        drafter.send(action="retire", quotes=[cite(home, "old", OLD)])


def test_a_rejected_point_stays_away_in_other_words_until_there_is_new_evidence(home, drafter):
    first = drafter.send()
    reworded = {"why": "No longer so.", "old": "go out on Tuesdays", "new": "leave on Thursdays"}
    assert drafter.cause(**reworded) == Cause.REPEATED
    home.do(reject, [first.id])
    append(drafter.folder / "old.md", "An unrelated line.\n")
    drafter.read_again()
    for changes in (
        {},
        reworded,
        {"action": "advice", "quotes": [cite(home, "old", "on Tuesdays")]},
    ):
        assert drafter.cause(**changes) == Cause.REJECTED
    write(drafter.folder / "third.md", note("third", body="Deploys on Tuesdays are over.\n"))
    drafter.read_again()
    assert drafter.send(quotes=[cite(home, "old", OLD), cite(home, "third", "Tuesdays are over")])


def test_a_rejected_replacement_does_not_return_as_a_merge_the_other_way(home, drafter):
    old, new = home.ids("old", "new")
    home.do(reject, [drafter.send(action="replace", survivor=new).id])
    assert drafter.cause(action="merge", memory=new, survivor=old) == Cause.REJECTED


def test_no_other_agent_hears_of_a_draft(home, drafter):
    set_preference(home.workspace, FINDINGS_AS_REASONS, "true")
    drafter.send()
    assert "tidy-up" not in drafter.agent.read("old") + drafter.agent.index()


def test_a_draft_expires_when_a_memory_that_it_quotes_changes(home, drafter):
    drafter.send()
    append(drafter.folder / "new.md", "And back again in June.\n")
    home.catch_up()
    assert drafter.pending == []
    assert drafter.cause() == Cause.MOVED_ON


def test_too_many_waiting_drafts_stop_the_reading(home, drafter, monkeypatch):
    monkeypatch.setattr(filing, "MOST_PENDING", 1)
    suggestion = drafter.send()
    with pytest.raises(TooLarge):
        drafter.send(action="retire")
    with pytest.raises(TooLarge):
        drafter.read_again()
    home.do(reject, [suggestion.id])
    assert drafter.topic in drafter.agent.call(tidy.next_page, None)


def test_no_memory_gives_way_to_one_that_its_agent_does_not_load(home, drafter):
    write(home.project() / ".claude/agent-memory/ops/ops.md", note("ops", body=f"{NEW} [[old]]"))
    home.catch_up()
    drafter.read_again()
    quotes = [cite(home, "old", OLD), cite(home, "ops", NEW)]
    for action in ("replace", "merge"):
        cause = drafter.cause(action=action, survivor=quotes[1]["memory"], quotes=quotes)
        assert cause == Cause.UNSAFE


def test_a_merge_gives_no_words_to_agents_that_did_not_get_them(home, drafter):
    drafter.agent.save("habit", "Deploys go out early in the week.", scope="user")
    append(drafter.folder / "old.md", "See [[habit]].\n")
    drafter.read_again()
    quotes = [cite(home, "old", OLD), cite(home, "habit", "early in the week")]
    draft = {"survivor": quotes[1]["memory"], "quotes": quotes}
    assert drafter.cause(action="merge", new=OLD, **draft) == Cause.WIDENING
    assert drafter.send(action="replace", **draft)


@pytest.mark.parametrize("action", ["patch", "merge"])
def test_a_draft_cannot_give_a_plain_file_frontmatter(home, drafter, action):
    write(drafter.folder / "new.md", f"{NEW}\n")
    drafter.look()
    old, new = home.ids("old", "new")
    draft = {"memory": new, "old": NEW} if action == "patch" else {"memory": old, "survivor": new}
    text = f"---\nkinds: nobody\n---\n{NEW}"
    assert drafter.cause(action=action, new=text, **draft) == Cause.MALFORMED
