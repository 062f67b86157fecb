"""What a person forgot has been written again: at its old path or another, and in like words."""

from collections.abc import Iterator, Sequence

from sqlmodel import col, select

from recollate.agents import codex
from recollate.agents.registry import DIALECTS
from recollate.agents.tool_index import day
from recollate.curate.claims import Claim, brings_back, claims_of
from recollate.curate.forget import take_away
from recollate.curate.notes_folder import ask_to_forget, forgotten_passage
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.phrases import Phrase
from recollate.store import history
from recollate.store.alike import holding_words
from recollate.store.memories import PRESENT, WITHHELD, get_memory
from recollate.store.search import indexes_without_text
from recollate.store.search_words import plain_words
from recollate.store.tables import Change, Json, Memory, Status, Touch
from recollate.store.versions import version_data
from recollate.suggest.caches import text_cache
from recollate.suggest.fixes import open_editor, own
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView

_MOST_WATCHED = 1_000  # the latest
_CANDIDATES = 8
_QUERY_WORDS = 24
_COMPARED_CHARACTERS = 50_000


def find(scope: ScopeView) -> Iterator[Fault]:
    if not scope.files:
        return
    reported = set()
    forgettings = scope.lasting(_forgettings)
    latest = max(memory.changed for memory in scope.files.values()) if forgettings else 0
    for touch, change in (each for each in forgettings if each[1].time < latest):
        data = version_data(scope.session, touch.after_version)
        old = Document(scope.guard.masked_text_of(data), "")
        for memory in _candidates(scope, touch, change, old):
            new = scope.document(memory)
            if memory.key in reported or not _says_again(new, old):
                continue
            earlier = history.data_before(scope.session, memory.key, change.id + 1)
            was_a_twin = _says_again(Document(scope.guard.masked_text_of(earlier), ""), old)
            last = history.recent_touches(scope.session, memory.key, 1)
            if not was_a_twin and not any(by.person_id for _, by in last):
                reported.add(memory.key)
                yield _fault(scope, memory, new, old, change)
    yield from _kept_by_codex(scope)


def mend(plan: Plan, step: Step, evidence: Json) -> None:
    if "note" in evidence:
        note = plan.step(get_memory(plan.session, evidence["note"]))
        ask_to_forget(plan, step, forgotten_passage(note.document.text))
    else:
        take_away(plan, [step])


def _kept_by_codex(scope: ScopeView) -> Iterator[Fault]:
    """A passage that its summary still holds, though it was written anew after the last note."""
    dialects = {view.source.id: view.dialect for view in scope.sources}
    if codex.NOTES not in dialects.values():
        return
    files = [m for m in scope.files.values() if not (m.problem or m.withheld)]
    notes = [memory for memory in files if dialects.get(memory.source_id) is codex.NOTES]
    notes.sort(key=lambda note: note.changed)
    asked = {forgotten_passage(scope.document(note).text): note for note in notes}
    if not asked:
        return
    for summary in files:
        if dialects.get(summary.source_id) is not codex.STORE or summary.name != codex.SUMMARY:
            continue
        text = scope.document(summary).text
        for passage, note in asked.items():
            if summary.changed > note.changed and Phrase(passage).is_in(text):
                message = f"“{summary.name}” still holds what was forgotten on {day(note.changed)}."
                fixes, quotes = [own("Apply again")], [Quote(summary, passage, None, "Now")]
                yield Fault(summary, [summary.path], message, fixes, {"note": note.id}, quotes)


def _forgettings(scope: ScopeView) -> list[tuple[Touch, Change]]:
    """By a person, who has not taken it back. What is user-wide loads in every project."""
    was, became = (col(state)["status"].as_string() for state in (Touch.before, Touch.after))
    query = select(Touch, Change).join(Change).where(col(Change.person_id).is_not(None))
    query = query.where((was == Status.FORGOTTEN) != (became == Status.FORGOTTEN))
    if scope.scope.id != scope.widest_scope_id:
        query = query.where(col(Touch.scope_id).in_([scope.scope.id, scope.widest_scope_id]))
    rows = scope.session.exec(query.order_by(col(Change.id).desc()).limit(_MOST_WATCHED)).all()
    last = {touch.memory_key: (touch, change) for touch, change in reversed(rows)}
    return [
        (touch, change)
        for touch, change in reversed(last.values())
        if touch.after["status"] == Status.FORGOTTEN
    ]


def _candidates(scope: ScopeView, touch: Touch, change: Change, old: Document) -> list[Memory]:
    words = dict.fromkeys(plain_words(f"{old.description} {old.body[:_COMPARED_CHARACTERS]}"))
    newer = (PRESENT, ~WITHHELD, Memory.scope_id == scope.scope.id, Memory.changed > change.time)
    query = select(Memory).where(*newer)
    found = list(scope.session.exec(query.limit(_CANDIDATES + 1)))
    if len(found) > _CANDIDATES:
        telling = sorted(words, key=len, reverse=True)[:_QUERY_WORDS]
        found = [
            *scope.session.exec(query.where(Memory.path == touch.after["path"])),
            *holding_words(scope.session, telling, newer, _CANDIDATES),
            *indexes_without_text(scope.session, *newer),
        ]
    # A note that asks an agent to forget quotes what it is about.
    notes = {view.source.id for view in scope.sources if view.dialect is codex.NOTES}
    return [memory for memory in found if not (memory.problem or memory.source_id in notes)]


def _says_again(new: Document, old: Document) -> bool:
    return brings_back(_text(new), _claims(new), _text(old), _claims(old))


def _text(document: Document) -> str:
    return f"{document.description}\n\n{document.body[:_COMPARED_CHARACTERS]}"


def _claims(document: Document) -> Sequence[Claim]:
    return _cached_claims(document.description, document.body[:_COMPARED_CHARACTERS])


_cached_claims = text_cache(claims_of, 512)


def _fault(scope: ScopeView, memory: Memory, new: Document, old: Document, change: Change) -> Fault:
    dialect = DIALECTS[scope.source(memory.source_id).dialect]
    is_little_else = len(new.body) <= 2 * len(old.body) + 200 and _says_again(old, new)
    can_go = is_little_else and not (dialect.read_only or memory.is_index)
    fixes = [own("Apply again: forget it")] if can_go else []
    if not dialect.read_only:
        fixes.append(open_editor(memory))
    return Fault(
        memory,
        [memory.path],
        f"“{memory.name}” brings back what was forgotten on {day(change.time)}.",
        fixes,
        {"forgotten_by": change.id},
        [Quote(memory, new.body or new.description, new.body_line, "Now")],
    )


RULE = Rule("forgotten-returned", "A forgotten memory is back", 4, find, mend)
