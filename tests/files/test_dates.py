from datetime import UTC, datetime

import pytest

from recollate.files.dates import UnclearDate, parse_date

NOON = datetime(2026, 1, 25, 12, tzinfo=UTC).timestamp()
SPELLINGS = (
    "2026-01-25|2026/1/25|20260125|25.01.2026|1/25/2026|25-JAN-2026|Sunday, January 25th, 2026|"
    "25th of January 2026|2026年1月25日|2026년 1월 25일|2026-01-25 (approx.)|"
    "2026-01-25t12:00:00.000z|2026-01-25 21:00+09:00"
)


@pytest.mark.parametrize("text", SPELLINGS.split("|"))
def test_every_spelling_of_a_day_gives_the_same_moment(text):
    assert parse_date(text) == NOON


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(UnclearDate, match="day or the month first"):
        parse_date("01/02/2026")


@pytest.mark.parametrize("text", ["", "soon", "2026-02-30", "0001-01-01T00:00+14:00", "9" * 99])
def test_what_is_no_date_is_said_to_be_none(text):
    with pytest.raises(UnclearDate, match="not a date"):
        parse_date(text)
