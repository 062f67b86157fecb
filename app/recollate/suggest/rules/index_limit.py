"""An index that is longer than its agent reads."""

from collections.abc import Iterator
from functools import lru_cache

from recollate.agents.dialect import Dialect
from recollate.agents.lost_pointers import past_cut
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.links import replace_spans
from recollate.files.pointers import LIST_ITEM, Index
from recollate.files.prose import prose_only
from recollate.plurals import counted
from recollate.store.tables import Json
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Rule, by_outline
from recollate.suggest.scope_view import ScopeView

_HOOK_LENGTHS = (200, 150, 120, 100, 80, 60, 45, 30)
_HOPELESS_LINES = 2_000


@by_outline
def find(scope: ScopeView) -> Iterator[Fault]:
    for view in scope.sources:
        if view.own_index is None:
            continue
        index_file, index = view.own_index
        if cut := view.dialect.cut(index.text):
            lost = len(past_cut(index, cut))
            loss = counted(lost, "pointer") if lost else "the text"
            can_fit = not index_file.withheld and _can_fit(index.text, index.folder, view.dialect)
            yield Fault(
                index_file,
                [index_file.path],
                f"{view.dialect.reader} loads only the first {cut.cause} of {index_file.name}, "
                f"so it never sees {loss} from line {cut.line + 1} on."
                + ("" if can_fit else " Forget or merge memories until it fits."),
                [own("Tighten the index")] if can_fit else [],
            )


def mend(plan: Plan, step: Step, _evidence: Json) -> None:
    step.index = _fitted(step.index, plan.dialect(step)) or step.index


@lru_cache(maxsize=16)
def _can_fit(text: str, folder: str, dialect: Dialect) -> bool:
    return _fitted(Index(text, folder), dialect) is not None


def _fitted(index: Index, dialect: Dialect) -> Index | None:
    """With as little loss as will do: blank lines go, lines are shared, then hooks get shorter."""
    links = "".join(index.text[each.link.start : each.link.end] for each in index.pointers)
    if len(index.lines) > _HOPELESS_LINES or dialect.cut(links):  # no link gets shorter
        return None
    for length in (None, *_HOOK_LENGTHS):
        candidate = _with_short_hooks(index, length) if length else index
        for tighten in (_without_blank_lines, _with_shared_lines):
            candidate = tighten(candidate, dialect.excess_lines(candidate.text))
        if dialect.cut(candidate.text) is None:
            return candidate
    return None


def _without_blank_lines(index: Index, count: int) -> Index:
    """Only those beside a pointer or a heading: others may set paragraphs or code apart."""
    lines = Index(prose_only(index.text), index.folder).lines

    def is_structure(number: int) -> bool:
        return number in index.by_line or lines[number].startswith("#")

    spare = [
        number
        for number in range(1, len(lines) - 1)
        if not lines[number].strip() and (is_structure(number - 1) or is_structure(number + 1))
    ]
    dropped = set(spare[::-1][:count])
    kept = (line for number, line in enumerate(index.lines) if number not in dropped)
    return Index("".join(kept), index.folder)


def _with_shared_lines(index: Index, count: int) -> Index:
    """From the bottom up, in pairs and then in fours, so that pins keep their own lines longest."""
    while count > 0:
        lines, number, joined = list(index.lines), len(index.lines) - 1, 0
        while number > 0 and joined < count:
            if _is_pointer_item(index, number) and _is_pointer_item(index, number - 1):
                lower = LIST_ITEM.sub("", lines.pop(number), count=1)
                lines[number - 1] = f"{lines[number - 1].rstrip()} / {lower}"
                number, joined = number - 1, joined + 1
            number -= 1
        if not joined:
            break
        index, count = Index("".join(lines), index.folder), count - joined
    return index


def _is_pointer_item(index: Index, number: int) -> bool:
    line, pointers = index.lines[number], index.by_line.get(number)
    marker = LIST_ITEM.match(line)
    if not pointers or not marker or line[0].isspace():
        return False
    return line.startswith("[", marker.end()) and pointers[-1].last == number + 1


def _with_short_hooks(index: Index, length: int) -> Index:
    edits = [
        (pointer.hook_span, _shortened(pointer.hook, length))
        for pointer in index.pointers
        if len(pointer.hook) > length
    ]
    return Index(replace_spans(index.text, edits), index.folder)


def _shortened(hook: str, length: int) -> str:
    """At a word, and never inside a code span, which could then swallow the next pointer."""
    head = hook[:length].rpartition(" ")[0] or hook[: length - 1]
    if head.count("`") % 2:
        head = head.rpartition("`")[0]
    return head.rstrip(" ,;:") + "…"


RULE = Rule("index-limit", "Index past its load limit", 5, find, mend)
