"""Frontmatter that a person reads one way, and the agent's YAML parser another or not at all."""

import re
from collections.abc import Iterator

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.lines import line_end
from recollate.files.strict_yaml import mend_yaml, yaml_fault
from recollate.store.tables import Json
from recollate.suggest.fixes import own
from recollate.suggest.note import Note
from recollate.suggest.rule import Fault, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_OPEN_BLOCK = re.compile(r"\s*+---[ \t]*+\r?\n(?:[ \t]*+[\w.-]++:.*+\n)++")


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.all_notes, _faults_of)


def _faults_of(_scope: ScopeView, note: Note) -> Iterator[Fault]:
    memory, document = note.memory, note.document
    if note.dialect.parses_yaml and (cause := memory.yaml_fault or _clause(document.note)):
        yield Fault(
            memory,
            [memory.path],
            f"{note.dialect.reader} misreads “{memory.name}”: {cause}.",
            [own("Mend the frontmatter")] if _mended(document) else [],
        )


def mend(_plan: Plan, step: Step, _evidence: Json) -> None:
    step.document = _mended(step.document) or step.document


def _mended(document: Document) -> Document | None:
    """None when no change that keeps every value makes it parse."""
    if document.note and (block := _OPEN_BLOCK.match(document.text)):
        closing = f"---{line_end(document.text)}"
        document = document.with_text(block[0] + closing + document.text[block.end() :])
    if document.front:
        document = document.with_frontmatter(mend_yaml(document.front))
    return document if document.front and not yaml_fault(document.front) else None


def _clause(sentence: str | None) -> str | None:
    return sentence and sentence[0].lower() + sentence[1:].rstrip(".")


RULE = Rule("bad-frontmatter", "Frontmatter that its agent cannot parse", 2, find, mend)
