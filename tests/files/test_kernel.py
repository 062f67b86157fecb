import sys

import pytest

from recollate.files import kernel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux offers these")


def test_two_files_swap_places(tmp_path):
    first, second = tmp_path / "1", tmp_path / "2"
    first.write_text("1")
    second.write_text("2")
    assert kernel.exchange(str(first), str(second))
    assert (first.read_text(), second.read_text()) == ("2", "1")


def test_a_writer_is_seen_until_it_closes_the_file(tmp_path):
    path = tmp_path / "a.md"
    with path.open("w"):
        assert kernel.is_open_for_writing(str(path))
    with path.open():
        assert not kernel.is_open_for_writing(str(path))
