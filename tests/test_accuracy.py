import json
from argparse import Namespace

from bench.accuracy import real
from tests.home import note, write


def test_the_scorer_counts_the_older_file_of_a_pair_and_owns_up_to_unjudged_findings(
    tmp_path, capsys
):
    bodies = {"hourly": "An hour.\n", "daily": "Supersedes [[hourly]].\n", "keys": "Short.\n"}
    for name, body in bodies.items():
        write(tmp_path / f"real/ana+shop/memory/{name}.md", note(name, f"About {name}", body))
    pairs = [
        [f"ana+shop/memory/{name}.md" for name in (old, "daily")] for old in ("hourly", "keys")
    ]
    labels = [{"label": "outdated-by", "files": each, "sure": True, "why": ""} for each in pairs]
    write(tmp_path / "real-labels.jsonl", "\n".join(map(json.dumps, labels)))
    real.report(Namespace(data=tmp_path, part=None, models=False, list=True))
    printed = capsys.readouterr().out
    assert "an unfolded suggestion names: 1 of 2, 50%" in printed
    assert "unjudged\toutdated\tana+shop/memory/hourly.md" in printed
    assert "missed\toutdated-by\tana+shop/memory/keys.md" in printed
