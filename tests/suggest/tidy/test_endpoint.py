import json
import os
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from recollate.curate.endpoint_settings import KEY_VARIABLE
from recollate.curate.forget import forget
from recollate.curate.preferences import set_preference, share_source
from recollate.curate.purging.purge import purge
from recollate.errors import Conflict, Invalid
from recollate.recall.tidy import endpoint_reach
from recollate.suggest.tidy import reading, runs
from recollate.suggest.tidy.endpoint import Endpoint, NotSetUp
from recollate.suggest.tidy.outgoing import prepare
from recollate.suggest.tidy.reading import Reading
from recollate.suggest.tidy.schedule import Scheduler, next_run
from tests.agent import Agent
from tests.home import TOKEN, append, note, wait_until, write
from tests.model import BREAK_OFF, HANG, OLD, TRICKLE, Model, Reply, deploy_notes, patch_draft

KEY = "key-for-the-mock-only"


@pytest.fixture(autouse=True)
def folder(home, model, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    model.set_up(home)
    return deploy_notes(home)


def outgoing(home):
    return prepare(home.workspace, endpoint_reach)


def run(home):
    return Reading(home.workspace, outgoing(home)).finish()


def drafts(home):
    return home.suggestions(rules=["tidy-up"])


def use_proxy(monkeypatch, url):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HTTP_PROXY", url)
    monkeypatch.setenv("HTTPS_PROXY", url)


def more_topics(home, count):
    for number in range(count):
        home.indexed(f"note{number}", project=f"tool{number}")


@pytest.mark.parametrize(
    ("api", "path", "headers"),
    [
        ("openai", "/v1/chat/completions", {"authorization": f"Bearer {KEY}"}),
        ("anthropic", "/v1/messages", {"x-api-key": KEY, "anthropic-version": "2023-06-01"}),
    ],
)
def test_a_run_files_good_drafts_counts_bad_ones_and_reads_nothing_twice(
    home, model, api, path, headers
):
    model.set_up(home, api=api)
    good, before, shown = patch_draft(home), home.files(), outgoing(home).texts(home.workspace)
    answer = Reply.of(good, good | {"old": "Mondays"}, {"action": "delete"}, 7).text
    model.replies = [Reply(f'<think>{{"drafts": 1}}</think>Here:\n```json\n{answer}\n```')]
    done = run(home)
    assert (done.state, done.topics_read, done.tokens, done.drafts) == ("finished", 1, 1000, 1)
    assert done.dropped == {"malformed": 2, "misquoted": 1}
    assert drafts(home)[0].message.startswith("Drafted by mock-1: ")
    assert run(home).topics == 0
    [sent] = model.received
    assert (sent.path, [sent.text]) == (path, shown) and headers.items() <= sent.headers.items()
    assert home.files() == before
    assert not any(KEY.encode() in f.read_bytes() for f in home.data.rglob("*") if f.is_file())


def test_it_is_off_until_it_has_an_address(home):
    set_preference(home.workspace, "tidy.url", "")
    with pytest.raises(NotSetUp):
        outgoing(home)


def test_withheld_hidden_and_limited_memories_are_never_sent(home, model, folder):
    write(folder / "leak.md", note("leak", body=f"Deploys use {TOKEN}\n"))
    hidden = write(home.project() / ".claude/agent-memory/ops/hid.md", note("hid", body="Deploys"))
    Agent(home).save("mine", "Deploys need a second look from Codex.", kinds=["codex"])
    listed = outgoing(home)
    assert [path.rpartition("/")[2] for path in listed.paths] == ["new.md", "old.md", "hid.md"]
    share_source(home.workspace, home.sources()[hidden.parent].id, False)
    append(folder / "new.md", f"With {TOKEN}\n")
    home.catch_up()
    Reading(home.workspace, listed).finish()
    assert [sent.names for sent in model.received] == [["old"]]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (HANG, "No whole answer came in 1 s"),
        (TRICKLE, "No whole answer came in 1 s"),
        (BREAK_OFF, "broke off"),
        (Reply(is_cut_off=True), "cut off"),
        (Reply('{"drafts": [{"action": "pa'), "not the JSON"),
        (Reply("I found nothing."), "not the JSON"),
        (Reply('{"drafts": ' + "[" * 100_000), "not the JSON"),
        (Reply.of({"file": "old.md"}), "No draft in an answer had the shape"),
        (Reply(raw=b"<html>\xff"), "not in the shape"),
        (Reply(raw=b'{"choices": [{"message": {"content": 5}}]}'), "not in the shape"),
        (Reply("x" * 5_000_000), "larger than 4 MiB"),
        (Reply(f'{{"drafts": [], "key": "{KEY}"}}'), "holds the key"),
        (Reply("It exceeds the context size", 400), "context size”. Lower tidy.topic_bytes"),
        (Reply(f"Bad {KEY} or {TOKEN} \ud83d", 400), "Bad [key] or"),
        (Reply(f"Wrong key {KEY[:15]}", 401), f"Check {KEY_VARIABLE}"),
        (Reply("No such model", 404), "No such model"),
        (Reply(status=400, raw=b'{"object": "error", "message": "Bad role"}'), "Bad role"),
        (Reply(raw=b'{"error": {"message": "Provider is down"}}'), "Provider is down"),
        (Reply(status=429, raw=b'{"error": {"code": "insufficient_quota"}}'), "credit"),
        (Reply("Pay first", 402), "spending limit"),
        (Reply("Never again", 500, {"x-should-retry": "false"}), "Never again"),
        (Reply(raw=b'{"choices": [{"message": {}, "finish_reason": "model_length"}]}'), "cut off"),
        (Reply("Slow down", 429, {"Retry-After": 3600}), "3,600 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_after_a_failure_the_topic_stays_unread(home, model, reply, words):
    model.set_up(home, timeout=1 if reply in (HANG, TRICKLE) else 60)
    model.replies = [reply, Reply.of(patch_draft(home))]
    failed = run(home)
    assert (failed.state, failed.topics_read) == ("failed", 0)
    assert words in failed.problem
    assert KEY[:15] not in failed.problem and TOKEN[4:] not in failed.problem
    model.set_up(home, timeout=60)
    assert (run(home).state, len(drafts(home))) == ("finished", 1)


def test_an_answer_that_anthropic_cut_off_is_no_reading(home, model):
    model.set_up(home, api="anthropic")
    model.replies = [Reply(is_cut_off=True)]
    assert "cut off" in run(home).problem


def test_a_server_that_silently_drops_part_of_the_topic_is_found_out(home, model, folder):
    append(folder / "old.md", "".join(f"Deploy number {n} went well.\n" for n in range(1_500)))
    home.catch_up()
    model.replies = [Reply(tokens=(4_096, 5))]
    assert "read only 4,096" in run(home).problem


def test_a_busy_server_is_asked_again_when_it_says(home, model, monkeypatch):
    waits = []
    monkeypatch.setattr(Reading, "_wait", lambda _, seconds, _cause: waits.append(seconds))
    afters = [{"Retry-After": "7"}, {"Retry-After": formatdate(0, usegmt=True)}, {}]
    model.replies = [Reply("Busy", 429, headers) for headers in afters]
    assert (run(home).state, waits) == ("finished", [7, 0, 15])


def test_what_the_makers_own_clients_ask_again_is_asked_again(home, model, monkeypatch):
    waits = []
    monkeypatch.setattr(Reading, "_wait", lambda _, seconds, _cause: waits.append(seconds))
    model.replies = [
        Reply(status=409),
        Reply(status=520, headers={"retry-after-ms": "250", "Retry-After": "9"}),
        Reply(status=400, headers={"x-should-retry": "true"}),
    ]
    assert (run(home).state, waits) == ("finished", [1, 0.25, 15])


def test_an_answer_in_parts_is_read_without_its_thoughts(home, model):
    text = {"type": "text", "text": Reply.of(patch_draft(home)).text}
    message = {"content": [{"type": "thinking", "thinking": []}, text]}
    model.replies = [Reply(raw=json.dumps({"choices": [{"message": message}]}).encode())]
    assert run(home).drafts == 1


@pytest.mark.parametrize(("refusals", "state"), [(1, "finished"), (2, "failed")])
def test_a_key_that_is_refused_in_one_header_is_sent_in_the_other(home, model, refusals, state):
    model.set_up(home, api="anthropic")
    model.replies = [Reply(status=401)] * refusals
    assert run(home).state == state
    assert [sent.headers.get("authorization") for sent in model.received] == [None, f"Bearer {KEY}"]


def test_a_clock_that_was_set_back_does_not_put_the_next_run_off(home, model, monkeypatch):
    model.set_up(home, every_hours=24)
    run(home)
    earlier = time.time() - 365 * 86400
    monkeypatch.setattr(time, "time", lambda: earlier)
    Scheduler(home.workspace, endpoint_reach).run_if_due()
    with home.workspace.reading() as session:
        assert (next_run(session), len(model.received)) == (earlier + 86400, 1)


def test_three_failures_in_a_row_end_the_run_and_those_topics_go_last(home, model, monkeypatch):
    monkeypatch.setattr(reading, "_WAITS", (0,))
    more_topics(home, 3)
    model.replies = [Reply("Overloaded", 529)] * 6
    assert "3 topics in a row failed" in run(home).problem
    assert run(home).topics_read == 4
    assert model.received[6].names == ["note2"]


def test_options_that_a_server_lacks_are_left_out(home, model):
    refusals = ["Use 'max_completion_tokens' instead.", "response_format is not supported"]
    model.replies = [Reply(words, 400) for words in [*refusals, 'Unknown name "store"']]
    assert run(home).state == "finished"
    assert model.received[0].body["store"] is False
    assert model.received[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_no_redirect_is_followed_and_no_proxy_sees_a_local_request(home, model, monkeypatch):
    with Model() as other:
        use_proxy(monkeypatch, other.url)
        model.replies = [Reply(status=307, headers={"Location": f"{other.url}/v1/messages"})]
        assert "redirects" in run(home).problem
        assert other.received == []


def test_the_budget_ends_a_run_and_the_next_goes_on(home, model):
    more_topics(home, 2)
    home.edit("note1", text="A longer note. " * 100)
    model.set_up(home, token_budget=2_500)
    first = run(home)
    assert (first.state, first.topics_read, first.tokens) == ("partial", 2, 2_000)
    assert all(sent.body["max_tokens"] < 2_500 for sent in model.received)
    model.set_up(home, token_budget=1_000)
    assert "too small" in run(home).problem
    model.set_up(home, token_budget=2_500)
    model.replies = [Reply(tokens=())]
    last = run(home)
    assert (last.topics_read, last.tokens > 500, len(model.received)) == (1, True, 3)


def test_a_memory_that_changes_while_the_model_reads_gets_no_draft_and_comes_again(home, model):
    reply = Reply.of(patch_draft(home))
    model.replies = [lambda: home.edit("old", text="Deploys go out on Tuesdays. Or not.") and reply]
    assert run(home).dropped == {"on another revision": 1}
    assert len(outgoing(home).topics) == 1


def test_a_draft_is_not_lost_to_an_edit_that_leaves_the_text_as_it_was(home, model):
    reply = Reply.of(patch_draft(home))
    model.replies = [lambda: home.edit("old", type="reference") and reply]
    assert run(home).dropped == {"on another revision": 1}
    model.replies = [Reply.of(patch_draft(home))]
    assert run(home).drafts == 1


@pytest.mark.parametrize("reply", [HANG, Reply("Busy", 429, {"Retry-After": 200})])
@pytest.mark.parametrize("how", ["cancel", "turn off"])
def test_a_run_can_be_stopped_in_a_request_or_a_wait(home, model, reply, how):
    scheduler = Scheduler(home.workspace, endpoint_reach)
    model.replies = [reply]
    scheduler.run(scheduler.prepare())
    wait_until(lambda: model.received)
    assert runs.cancel(home.workspace) if how == "cancel" else not model.set_up(home, url="")
    wait_until(lambda: runs.recent_runs(home.workspace)[0].state == "cancelled")
    assert reply != HANG or model.was_hung_up_on.wait(30)
    scheduler.stop()
    model.set_up(home)
    assert (len(model.received), run(home).topics_read) == (1, 1)


def test_one_process_runs_at_a_time_and_a_killed_one_loses_nothing(home, model):
    more_topics(home, 1)
    model.replies = [Reply.of(patch_draft(home)), HANG]
    command = [sys.executable, "-m", "recollate", "tidy", "--yes", "--json"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: len(model.received) == 2, 120)
            with pytest.raises(Conflict, match="running already"):
                run(home)
        finally:
            process.kill()
    assert runs.recent_runs(home.workspace)[0].state == "interrupted"
    assert not runs.cancel(home.workspace)
    assert (len(drafts(home)), run(home).topics_read) == (1, 1)
    assert model.received[2].names == ["note0"]


def test_a_schedule_waits_one_interval_from_its_setting_or_the_last_run(home, model, monkeypatch):
    scheduler, start = Scheduler(home.workspace, endpoint_reach), time.time()
    model.set_up(home, every_hours=24)
    scheduler.run_if_due()
    assert runs.recent_runs(home.workspace) == []
    monkeypatch.setattr(time, "time", lambda: start + 25 * 3600)
    scheduler.run_if_due()
    wait_until(lambda: runs.recent_runs(home.workspace)[0].state == "finished")
    scheduler.stop()
    with home.workspace.reading() as session:
        assert (next_run(session), len(model.received)) == (start + 49 * 3600, 1)


@pytest.mark.parametrize(
    "url", ["localhost:1", "file:///x", "http://", "http://a:b@h", "http://h?key=1", "http://h:x"]
)
def test_an_address_that_is_none_or_may_hold_a_key_is_refused(home, url):
    with pytest.raises(Invalid):
        set_preference(home.workspace, "tidy.url", url)


def test_addresses_are_completed_and_a_key_needs_https_to_leave_the_machine():
    def endpoint(api, base):
        return Endpoint(api, base, "m", 1, 1, 1)

    for base in ("", "/v1", "/v1/chat/completions"):
        assert endpoint("openai", f"http://[::1]{base}").url == "http://[::1]/v1/chat/completions"
    for base in ("/a", "/a/v1", "/a/v1/messages"):
        assert endpoint("anthropic", f"http://[::1]{base}").url == "http://[::1]/a/v1/messages"
    assert endpoint("openai", "https://models.invalid").key() == KEY
    with pytest.raises(Invalid, match="https") as refusal:
        endpoint("openai", "http://models.invalid").key()
    assert KEY not in json.dumps(refusal.value.as_json())


def test_no_proxy_gets_memory_in_the_clear(home, model, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_local", False)  # as a machine on the LAN is
    monkeypatch.delenv(KEY_VARIABLE)
    with Model() as proxy:
        use_proxy(monkeypatch, proxy.url)
        assert run(home).state == "finished"
    assert (len(model.received), proxy.received) == (1, [])


def test_a_proxy_that_cannot_be_used_is_named_as_the_cause(home, model, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_local", False)
    model.set_up(home, url=model.url.replace("http", "https"))
    use_proxy(monkeypatch, model.url.replace("http://", "gopher://me:hunter2@"))
    failed = run(home)
    assert failed.state == "failed" and "HTTPS_PROXY" in failed.problem
    assert "hunter2" not in failed.problem


def test_a_purge_takes_what_a_server_said_back(home, model):
    model.replies = [Reply(f"Cannot read {OLD}", 400)]
    assert OLD in run(home).problem
    home.do(forget, ids := home.ids("old"))
    home.do(purge, ids[0], "old")
    assert not any(OLD.encode() in f.read_bytes() for f in home.data.rglob("*") if f.is_file())


@pytest.mark.parametrize(
    "body",
    [
        {"content": [], "stop_reason": "refusal"},
        {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": ""}, "finish_reason": "content_filter"}]},
    ],
)
def test_a_models_refusal_is_told_as_one(home, model, body):
    model.set_up(home, api="anthropic" if "content" in body else "openai")
    model.replies = [Reply(raw=json.dumps(body).encode())]
    assert "declined" in run(home).problem


def test_only_https_to_another_machine_may_use_a_proxy():
    bases = "https://models.example", "http://models.example", "https://localhost", "https://[::1]"
    allowed = [base for base in bases if Endpoint("openai", base, "m", 1, 1, 1).may_use_proxy]
    assert allowed == ["https://models.example"]
