import pytest

from recollate.team.throttle import Throttle, TooOften


def test_turns_come_back_with_time_however_often_one_is_refused():
    now = [0.0]
    throttle = Throttle(3, 10, "Too many.", clock=lambda: now[0])
    for _ in range(3):
        throttle.take("a")
    for now[0] in range(10):
        with pytest.raises(TooOften) as refusal:
            throttle.take("a")
        assert refusal.value.retry_after == 10 - now[0]
    throttle.take("b")
    now[0] = 10
    throttle.take("a")
    now[0] = 10_000
    for _ in range(3):
        throttle.take("a")
    with pytest.raises(TooOften):
        throttle.take("a")


def test_only_the_latest_keys_are_kept():
    throttle = Throttle(1, 10, "Too many.", most_keys=2, clock=lambda: 0)
    for key in "abca":
        throttle.take(key)
    with pytest.raises(TooOften):
        throttle.take("c")
