"""Precision by verdicts on each finding, and recall by labels, on real folders."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.accuracy.sample import Label, copy_of, labels_of, parts
from recollate.suggest.findings import refresh
from recollate.suggest.listing import SuggestionFilter, list_suggestions

_VERDICTS = Path(__file__).with_name("verdicts.tsv")
_LABEL_OF_RULE = {
    "stale-summary": "stale-summary",
    "buried-correction": "buried-correction",
    "outdated": "outdated-by",
    "conflict": "conflict",
    "duplicate": "duplicate",
}

Key = tuple[str, ...]  # a rule, then its paths


@dataclass(frozen=True)
class Finding:
    rule: str
    files: list[str]
    is_doubtful: bool
    message: str

    @property
    def key(self) -> Key:
        return (self.rule, *self.files)


def report(options: Namespace) -> None:
    verdicts = _verdicts(options.data)
    for part, repositories in parts(options.data, options.part).items():
        found = [each for folder in repositories for each in _check(folder, options.models)]
        faults = [each for folder in repositories for each in labels_of(folder)]
        faults = [each for each in faults if each.is_sure_fault]
        print(f"\nReal folders, {part}: {', '.join(folder.name for folder in repositories)}")
        _report_rules(found, faults, verdicts)
        _report_files(found, faults)
        if options.list:
            _list(found, faults, verdicts)


def _check(repository: Path, models: bool) -> list[Finding]:
    with copy_of(repository) as copy:
        refresh(copy.workspace, models=models)
        with copy.workspace.reading() as session:
            return [
                Finding(
                    each.rule,
                    [copy.names[path] for path in each.paths if path in copy.names],
                    each.is_doubtful,
                    each.message,
                )
                for each in list_suggestions(session, SuggestionFilter(doubtful=None))
            ]


def _verdicts(data: Path) -> dict[Key, bool]:
    """Ours, and those that lie with the data."""
    files = filter(Path.is_file, (_VERDICTS, data / _VERDICTS.name))
    lines = (line for file in files for line in file.read_text("utf-8-sig").splitlines()[1:])
    rows = (line.split("\t") for line in lines if line.strip())
    return {tuple(key): verdict == "yes" for verdict, *key in rows}


def _report_rules(
    found: Sequence[Finding], faults: Sequence[Label], verdicts: dict[Key, bool]
) -> None:
    """An unjudged finding counts against precision."""
    print(f"  {'rule':<22}{'would act on':<18}{'unjudged':<10}{'folded':<8}", end="")
    print(f"{'recall':<18}with folded")
    for rule in [*sorted({each.rule for each in found} | set(_LABEL_OF_RULE)), "all"]:
        own = [each for each in found if rule in (each.rule, "all")]
        sure = [each for each in own if not each.is_doubtful]
        judged = [verdicts.get(each.key) for each in sure]
        wanted = [
            each for each in faults if rule == "all" or each.label == _LABEL_OF_RULE.get(rule)
        ]
        recalls = [
            _share(sum(_is_found(each, findings) for each in wanted), len(wanted))
            for findings in (sure, own)
        ]
        print(
            f"  {rule:<22}{_share(judged.count(True), len(sure)):<18}{judged.count(None):<10}"
            f"{len(own) - len(sure):<8}{recalls[0]:<18}{recalls[1]}"
        )


def _report_files(found: Sequence[Finding], faults: Sequence[Label]) -> None:
    faulty = {file for each in faults for file in _faulty_files(each)}
    sure = [each for each in found if not each.is_doubtful]
    for title, findings in (("an unfolded", sure), ("any", found)):
        named = {file for each in findings for file in each.files}
        share = _share(len(faulty & named), len(faulty))
        print(f"  files with a sure fault that {title} suggestion names: {share}")


def _faulty_files(fault: Label) -> list[str]:
    """The memory that outdates another is not at fault."""
    return fault.files[:1] if fault.label == "outdated-by" else fault.files


def _is_found(fault: Label, findings: Sequence[Finding]) -> bool:
    return any(set(fault.files) <= set(each.files) for each in findings)


def _list(found: Sequence[Finding], faults: Sequence[Label], verdicts: dict[Key, bool]) -> None:
    for each in found:
        if not (each.is_doubtful or verdicts.get(each.key)):
            print("no" if each.key in verdicts else "unjudged", *each.key, each.message, sep="\t")
    for fault in faults:
        if not _is_found(fault, found):
            print("missed", fault.label, *fault.files, sep="\t")


def _share(some: int, total: int) -> str:
    return f"{some} of {total}, {some / total:.0%}" if total else "-"
