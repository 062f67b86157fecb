"""The pointers of an index that lie below where its agent stops reading."""

from collections.abc import Collection, Set
from itertools import takewhile

from recollate.agents.dialect import Cut
from recollate.files.pointers import Index


def past_cut(index: Index, cut: Cut | None) -> Collection[str]:
    """In order, the paths of the files that have no pointer above the cut."""
    lost = _lost(index, cut) if cut else ()
    return dict.fromkeys(path for _, path in index.targets if path in lost) if lost else ()


def _lost(index: Index, cut: Cut) -> frozenset[str]:
    return index.outline.paths - _above(index, cut)


def newly_lost(index: Index, cut: Cut, earlier: Index | None, then: Cut | None) -> Set[str]:
    if earlier is None or then is None:
        return _lost(index, cut)
    paths = index.outline.paths
    return (paths - earlier.outline.paths | paths & _above(earlier, then)) - _above(index, cut)


def _above(index: Index, cut: Cut) -> set[str]:
    above = takewhile(lambda line: line[0] < cut.line, index.outline.by_line.items())
    return {target.path for _, on_line in above for target in on_line}
