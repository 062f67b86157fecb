"""The parsers that we wrote, under atheris. What each must keep true is in its module in fuzz/."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RUNS = {  # quick, long
    "frontmatter": (1_500, 15_000),
    "pointers": (1_500, 10_000),
    "imports": (500, 8_000),
    "search": (300, 3_000),
    "archives": (10_000, 200_000),
    "importers": (1_000, 15_000),
    "json_edits": (3_000, 60_000),
    "toml_edits": (2_000, 40_000),
    "merge": (1_500, 15_000),
}


@pytest.mark.skipif(
    find_spec("atheris") is None,
    reason="atheris is not installed: it has wheels only for Python 3.11 to 3.14 on x86-64 Linux",
)
@pytest.mark.parametrize("target", RUNS)
def test_no_input_crashes_a_parser_hangs_it_or_breaks_a_promise(target, effort, figures, tmp_path):
    quick, long = RUNS[target]
    runs = effort.pick(quick=quick, long=long)
    command = [sys.executable, "-m", "tests.trust.fuzz", target, tmp_path]
    done = subprocess.run(
        [*command, f"-runs={runs}", f"-seed={effort.seed}"],
        cwd=ROOT,
        env=os.environ | {"PYTHONHASHSEED": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    said = done.stdout.decode(errors="replace")
    assert done.returncode == 0, said[-4_000:]
    assert f"Done {runs} " in said
    figures["Inputs from atheris"].update({"in all": runs, f"for {target}": runs})
