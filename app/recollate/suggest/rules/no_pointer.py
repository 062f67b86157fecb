"""A memory that no index points to. Its agent never learns that it exists."""

import os
import re
from collections.abc import Iterator

from recollate.agents.dialect import INDEX_NAME
from recollate.curate.indexes import as_written, index_to_write, line_for, paths_of
from recollate.curate.plan import Plan
from recollate.curate.step import Step
from recollate.files.paths import fold
from recollate.store.tables import Json
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Rule
from recollate.suggest.scope_view import ScopeView

_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,255}\.md\b")


def find(scope: ScopeView) -> Iterator[Fault]:
    for view in scope.sources:
        dialect, (index_file, index) = view.dialect, view.own_index or (None, None)
        if index is None and (dialect.generates_index or not dialect.needs_index):
            continue  # Claude Code writes a missing index itself, with every memory in it
        if dialect.renews_index_at_start(view.source.path):
            continue
        # Gemini CLI prescribes no form of pointer, so a file's name in the index will do.
        words = set(_FILE_NAME.findall(index.text)) if index and dialect.legacy_index else set()
        words |= {dialect.legacy_index} if index is None else set()
        pointed = {fold(pointer.path) for _, index in view.indexes for pointer in index.pointers}
        named = {to.key for origin, _, to in scope.wiki_links if to and origin is index_file}
        for memory in view.memories:
            is_known = memory.key in named or pointed & set(map(fold, scope.paths_of(memory)))
            is_named = os.path.basename(memory.path) in words
            if not (is_known or is_named or memory.withheld or memory.problem):
                yield Fault(
                    memory,
                    [os.path.join(view.source.path, INDEX_NAME), memory.path],
                    f"“{memory.name}” has no pointer in {INDEX_NAME}, so the next session "
                    "will not know that it exists.",
                    [own("Add a pointer")],
                )


def mend(plan: Plan, step: Step, _evidence: Json) -> None:
    assert step.memory is not None
    source = plan.source(step.after.source_id)
    if index_step := index_to_write(plan, source):
        index = index_step.index
        if not index.find(as_written(index, paths_of(plan, [step]))):
            index_step.index = index.appended(line_for(source, step.memory))


RULE = Rule("no-pointer", "Memory with no pointer", 2, find, mend)
