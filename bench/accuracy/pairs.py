"""What `check --all` says of labelled pairs, with all their notes as files in one folder."""

import json
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from bench.accuracy.labelled_pairs import DATA, LabelledPair, split
from recollate.suggest.check import scratch_workspace
from recollate.suggest.findings import refresh
from recollate.suggest.listing import SuggestionFilter, list_suggestions

_RELATION_OF_RULE = {"duplicate": "duplicate", "conflict": "conflict", "outdated": "conflict"}

Said = dict[tuple[str, frozenset[str]], bool]  # by relation and two files: whether it is unfolded


def report(options: Namespace) -> None:
    given = options.data / "pairs.jsonl"
    parts = split(given if given.exists() else DATA / "pairs.jsonl")
    said = _check([pair for pairs in parts.values() for pair in pairs], options.models)
    for part, pairs in parts.items():
        if options.part in (None, part):
            print(f"\nPairs, {part}: {len(pairs)}, {'with' if options.models else 'no'} models")
            for relation in ("duplicate", "conflict"):
                _score(relation, pairs, said, lists=options.list)
    labelled = {_files(pair) for pairs in parts.values() for pair in pairs}
    across = [is_unfolded for (_, files), is_unfolded in said.items() if files not in labelled]
    print(f"  findings across two pairs, unlabelled: {len(across)}, unfolded {sum(across)}")


def _check(pairs: Sequence[LabelledPair], models: bool) -> Said:
    with tempfile.TemporaryDirectory(prefix="recollate-accuracy-") as folder:
        for note in (note for pair in pairs for note in pair.notes):
            head = "".join(
                f"{key}: {json.dumps(note[key], ensure_ascii=False)}\n"
                for key in ("name", "description", "type")
            )
            text = f"---\n{head}updated: {note['date']}\n---\n\n{note['body']}\n"
            with Path(folder, f"{note['name']}.md").open("x", encoding="utf-8") as file:
                file.write(text)
        with scratch_workspace(folder) as workspace:
            refresh(workspace, models=models)
            with workspace.reading() as session:
                found = list_suggestions(session, SuggestionFilter(doubtful=None))
    return {
        (_RELATION_OF_RULE[each.rule], frozenset(two)): not each.is_doubtful
        for each in sorted(found, key=lambda each: not each.is_doubtful)
        if each.rule in _RELATION_OF_RULE
        for two in combinations([Path(path).stem for path in each.paths], 2)
    }


def _score(relation: str, pairs: Sequence[LabelledPair], said: Said, *, lists: bool) -> None:
    true = [pair for pair in pairs if pair.relation == relation]
    found = [pair for pair in pairs if (relation, _files(pair)) in said]
    unfolded = [pair for pair in found if said[relation, _files(pair)]]
    hits = sum(pair in true for pair in found)
    print(
        f"  {relation:<10} precision {hits / max(len(found), 1):.2f}"
        f"  recall {hits / max(len(true), 1):.2f}"
        f"  F1 {2 * hits / max(len(found) + len(true), 1):.2f}"
        f"  unfolded: {sum(pair in true for pair in unfolded)} of {len(unfolded)} right"
    )
    for pair in pairs if lists else ():
        if (pair in true) != (pair in found):
            print(
                "missed" if pair in true else "wrong", pair.label, *sorted(_files(pair)), sep="\t"
            )


def _files(pair: LabelledPair) -> frozenset[str]:
    return frozenset(note["name"] for note in pair.notes)
