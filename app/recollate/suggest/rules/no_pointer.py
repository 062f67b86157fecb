"""A memory that no index points to. Its agent never learns that it exists."""

import os
import re
from collections.abc import Iterator

from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.curate.indexes import as_written, index_to_write, line_for, paths_of
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.pointers import Index
from recollate.store.tables import Json, Memory, Source
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.wiki_links import WikiLinks

_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,255}\.md\b")
_RETIRED = re.compile(r"\W*+(?:SUPERSEDED|OBSOLETE|DEPRECATED|ARCHIVED|[Ss]uperseded by)\b")


def find(scope: ScopeView) -> Iterator[Fault]:
    for source, memory in scope.lasting(_unlisted):
        yield Fault(
            memory,
            [os.path.join(source.path, INDEX_NAME), memory.path],
            f"“{memory.name}” has no pointer in {INDEX_NAME}, so the next session "
            "will not know that it exists.",
            [own("Add a pointer")],
            is_doubtful=bool(_RETIRED.match(memory.description)),
        )


def _unlisted(scope: ScopeView) -> list[tuple[Source, Memory]]:
    found = []
    for view in scope.sources:
        dialect, (index_file, index) = view.dialect, view.own_index or (None, None)
        if index is None and (dialect.generates_index or not dialect.needs_index):
            continue  # Claude Code writes a missing index itself, with every memory in it
        if dialect.renews_index_at_start(view.source.path):
            continue
        words = _named_in(index, dialect) if index is not None else {dialect.legacy_index or ""}
        links = scope.lasting(WikiLinks).of(index_file) if index_file else []
        known = {to.key for _, to in links if to}
        known.update(*(view.keys_pointed_to(each) for _, each in view.indexes))
        for memory in (each for each in view.memories if each.key not in known):
            if not (os.path.basename(memory.path) in words or memory.withheld or memory.problem):
                found.append((view.source, memory))
    return found


def _named_in(index: Index, dialect: Dialect) -> set[str]:
    """A file's name in a table or a plain list tells an agent as much as a link does.

    Gemini CLI prescribes no form of pointer, so there any line will do.
    """
    lines = enumerate(index.lines)
    plain = (line for at, line in lines if dialect.legacy_index or at not in index.by_line)
    return {name for line in plain for name in _FILE_NAME.findall(line)}


def mend(plan: Plan, step: Step, _evidence: Json) -> None:
    assert step.memory is not None
    source = plan.source(step.after.source_id)
    if index_step := index_to_write(plan, source):
        index = index_step.index
        if not index.find(as_written(index, paths_of(plan, [step]))):
            index_step.index = index.appended(line_for(source, step.memory))


RULE = Rule("no-pointer", "Memory with no pointer", 2, find, mend)
