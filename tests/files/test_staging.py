import os
import sys

import pytest

from recollate.files import staging


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without a name")
def test_a_file_has_no_name_that_a_kill_could_leave_until_it_is_whole(tmp_path):
    with staging.staged(str(tmp_path / "a.zip"), overwrite=False) as file:
        file.write(b"Whole")
        assert os.listdir(tmp_path) == []
    assert [(p.name, p.read_bytes(), p.stat().st_mode & 0o777) for p in tmp_path.iterdir()] == [
        ("a.zip", b"Whole", 0o600)
    ]


def test_elsewhere_a_temporary_file_takes_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "_open_unnamed", lambda _: None)
    (path := tmp_path / "a.zip").write_bytes(b"Old")
    with pytest.raises(FileExistsError), staging.staged(str(path), overwrite=False) as file:
        file.write(b"Refused")
    assert path.read_bytes() == b"Old"
    with staging.staged(str(path), overwrite=True) as file:
        file.write(b"New")
    assert (os.listdir(tmp_path), path.read_bytes()) == (["a.zip"], b"New")
