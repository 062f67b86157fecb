"""A memory that tells how things stand, and that nobody has read or vouched for in a long time."""

import re
import time
from collections.abc import Iterator

from recollate.agents.tool_index import day
from recollate.curate.line_checks import LONG_DAYS, STATE, lines_of, tells_of_today
from recollate.store.ranking import DAY
from recollate.suggest import fixes
from recollate.suggest.ageing.vouching import checks_in
from recollate.suggest.note import Note
from recollate.suggest.originals import originals
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

_COUNTED_DAYS = 30  # before no reads mean anything
_LASTING_TYPES = ("user", "feedback")
_LASTING_KINDS = ("preference", "rule", "procedure", "decision")
_OF_NOW = re.compile(
    r"\b(?:current(?:ly| state| status| focus)|in[ -]progress|in flight|ongoing|wip|right now"
    r"|next steps|blocked on|waiting (?:on|for)|as of)\b"
    r"|現在|進行中|作業中|目前|当前|进行中|현재|진행 ?중",
    re.IGNORECASE,
)


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.lasting(originals), _faults_of)


def _faults_of(scope: ScopeView, note: Note) -> Iterator[Fault]:
    memory, long_ago = note.memory, time.time() - LONG_DAYS * DAY
    since = max(memory.updated, memory.confirmed or 0)
    if max(since, memory.last_used or 0) > long_ago or not _tells_of_now(note):
        return
    checks = scope.once(checks_in)
    unchecked = (
        line
        for line in lines_of(note.document)
        if line.is_claim and checks.get((memory.key, line.digest), 0) <= long_ago
    )
    if (first := next(unchecked, None)) is None:
        return
    is_counted = note.dialect.counts_uses
    is_unread = is_counted and memory.changed < time.time() - _COUNTED_DAYS * DAY
    is_by_file_time = since == memory.updated and _has_only_file_time(note)
    dated = " (by the file's time)" if is_by_file_time else ""
    reads = "Its reads are not measured."
    if is_counted:
        last = f"since {day(memory.last_used)}" if memory.last_used else "through the tools"
        reads = f"No agent has read it {last}."
    offered = [fixes.confirm(memory)]
    if is_counted or note.pointer is not None:
        offered.append(fixes.quiet(memory))
    yield Fault(
        memory,
        [memory.path],
        f"“{memory.name}” tells how things stand, but has been neither changed nor confirmed "
        f"since {day(since)}{dated}. {reads}",
        [*offered, fixes.open_editor(memory, first.number)],
        {"text": memory.digest, "confirmed": memory.confirmed},
        [Quote(memory, first.text, first.number)],
        is_doubtful=not (is_unread and tells_of_today(memory)) or is_by_file_time,
    )


def _tells_of_now(note: Note) -> bool:
    memory = note.memory
    if note.is_log or memory.pinned or memory.quiet or memory.kind in _LASTING_KINDS:
        return False
    is_lasting = note.dialect.is_instructions or memory.type in _LASTING_TYPES
    if is_lasting and memory.kind != STATE:
        return False
    # Its wording and a file's time are each too little, and together no more.
    return tells_of_today(memory) or (
        not _has_only_file_time(note)
        and bool(_OF_NOW.search(f"{memory.name} {memory.description}"))
    )


def _has_only_file_time(note: Note) -> bool:
    return note.memory.updated_from == "file"


RULE = Rule("unconfirmed", "Long unconfirmed", 2, find)
