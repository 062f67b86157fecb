import threading

import pytest

from recollate.suggest import turns


@pytest.fixture
def rules(monkeypatch):
    """Starts a thread that takes turns. Its event is set once it has had one."""
    monkeypatch.setattr(turns, "_LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(turns, "_LONG_JOB_SECONDS", 60)

    def start():
        def work():
            turns.take_turns()
            for _ in turns.in_turns(range(3)):
                went_on.set()

        went_on = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        return went_on

    return start


@pytest.fixture
def end_request():
    end = turns.begin_request()
    yield end
    end()


def test_the_rules_wait_until_the_last_request_has_ended(rules, end_request):
    end_other, went_on = turns.begin_request(), rules()
    end_other()
    assert not went_on.wait(0.1)
    end_request()
    assert went_on.wait(30)


@pytest.mark.parametrize("limit", ["_LONGEST_WAIT_SECONDS", "_LONG_JOB_SECONDS"])
def test_they_are_not_kept_waiting_for_ever(rules, end_request, monkeypatch, limit):
    monkeypatch.setattr(turns, limit, 0)
    assert rules().wait(30)


def test_a_request_that_runs_them_does_not_wait_for_itself(end_request, monkeypatch):
    monkeypatch.setattr(turns._changed, "wait_for", None)
    assert list(turns.in_turns("ab")) == ["a", "b"]
