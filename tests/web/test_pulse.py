import asyncio

import pytest
from sqlalchemy import event

from recollate.store.settings import announce
from recollate.web import live


@pytest.fixture
def pulse(home, monkeypatch):
    monkeypatch.setattr(live, "_TICK_SECONDS", 0)
    return live.Pulse(home.workspace)


def after_ticks(pulse, ticks, streams=1):
    async def stream():
        return [await pulse.next() for _ in range(ticks)][-1]

    async def together():
        return await asyncio.gather(*(stream() for _ in range(streams)))

    return asyncio.run(together())[0]


def test_ten_idle_streams_share_a_read_in_fifteen_ticks(home, pulse):
    after_ticks(pulse, 2)
    reads = []
    event.listen(home.workspace.engine, "begin", reads.append)
    after_ticks(pulse, 60, streams=10)
    assert len(reads) == 4


def test_a_write_is_seen_on_a_disk_whose_times_stand_still(home, pulse, monkeypatch):
    monkeypatch.setattr(pulse, "_log_time", lambda: 1)
    before = after_ticks(pulse, 3)
    with home.workspace.writing() as session:
        announce(session)
    assert after_ticks(pulse, 15) == before + 1


@pytest.mark.parametrize(("streams", "rest"), [(1, 1), (10, 10), (100, 15)])
def test_the_more_pages_are_open_the_longer_each_rests_between_loads(pulse, streams, rest):
    after_ticks(pulse, 3, streams)
    assert pulse.ticks_of_rest == rest
    after_ticks(pulse, 3)
    assert pulse.ticks_of_rest == 1
