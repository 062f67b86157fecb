import pytest

from recollate.curate.preferences import Number
from recollate.errors import Invalid

HOURS = Number("hours", 0, 8_760)


@pytest.mark.parametrize("written", ["1500", " 1500\r\n", "1,500", "1_500", "1 500", "1\u202f500"])
def test_a_number_may_have_its_thousands_marked(written):
    assert HOURS(written) == 1500


@pytest.mark.parametrize("written", ["1,5", "0,25", "0,500", "1.500", "1,5000", "1 5", ""])
def test_a_fraction_does_not_pass_for_a_larger_number(written):
    with pytest.raises(Invalid, match="Give a number of hours from 0 to 8,760"):
        HOURS(written)
