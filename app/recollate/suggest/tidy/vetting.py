"""From an untrusted draft to a fault with a fix, or to the cause for which it is dropped."""

import hashlib
from collections.abc import Sequence

from recollate import limits
from recollate.curate.guard import Guard
from recollate.files.document import Fields, one_line
from recollate.files.lines import plain
from recollate.files.visible import reveal
from recollate.suggest import fixes
from recollate.suggest.fixes import Fix
from recollate.suggest.note import Note
from recollate.suggest.pairs.reach import reaches_readers_of
from recollate.suggest.rule import Fault, Quote
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.tidy.draft import MOST_QUOTES, Cause, Citation, Draft, Dropped
from recollate.suggest.tidy.excerpts import locate, without_marks
from recollate.suggest.tidy.passages import passages_of
from recollate.suggest.tidy.topic import Topic

_LONGEST_QUOTE, _LONGEST_TEXT = 4_000, 20_000
_LABEL = "description: "  # as a topic shows it, and so as a model may copy it
_SHORTEST_QUOTE_BYTES = 8
_WITH_SURVIVOR = ("merge", "replace")
_WHOLE_FILE = (*_WITH_SURVIVOR, "retire")


def vet(draft: Draft, topic: Topic, scope: ScopeView, reader: str) -> Fault:
    """Raises `Dropped`."""
    guard = scope.guard
    _check_shape(draft)
    _check_secrets(guard, draft.why, draft.new or "", *(quote.text for quote in draft.quotes))
    note = _member(topic, draft.memory)
    survivor = _member(topic, draft.survivor or "") if draft.action in _WITH_SURVIVOR else None
    quotes = [_quote(_member(topic, each.memory), each) for each in draft.quotes]
    touched = [note, survivor] if survivor else [note]
    if any(all(quote.memory is not each.memory for quote in quotes) for each in touched):
        raise Dropped(Cause.MISQUOTED, "Quote the memory at fault, and any survivor.")
    quotes.sort(key=lambda quote: quote.memory is not note.memory)
    why = one_line(draft.why)
    if draft.action in _WHOLE_FILE:
        _check_retirement(topic, scope, note, survivor)
        offered = [_retirement(draft, topic, note, survivor, why)]
        marks = [_digest(*sorted(f"{n.memory.id} {n.memory.digest}" for n in touched))]
    elif draft.action == "patch":
        fix, old = _patch(draft, note, guard)
        offered, marks = [fix], _line_marks(note, [old])
    else:
        offered = [fixes.open_editor(note.memory, quotes[0].line)]
        marks = _line_marks(note, [q.text for q in quotes if q.memory is note.memory])
    others = {quote.memory.id: quote.memory for quote in quotes if quote.memory is not note.memory}
    return Fault(
        note.memory,
        [note.memory.path, *(memory.path for memory in others.values())],
        f"Drafted by {reader}: {why}",
        offered,
        {"about": marks, "others": sorted(others)},
        quotes,
        draft.doubtful,
    )


def _check_shape(draft: Draft) -> None:
    texts = [draft.old or "", draft.new or ""]
    if (
        len(draft.why) > limits.NOTE_CHARACTERS
        or len(draft.quotes) > MOST_QUOTES
        or any(len(quote.text) > _LONGEST_QUOTE for quote in draft.quotes)
        or any(len(text) > _LONGEST_TEXT for text in texts)
    ):
        raise Dropped(
            Cause.TOO_LARGE,
            f"The limits are {limits.NOTE_CHARACTERS} characters for why, {_LONGEST_TEXT:,} for "
            f"old and new, and {MOST_QUOTES} quotes of {_LONGEST_QUOTE:,}.",
        )
    faults = {
        "Say why, and give quotes.": not (draft.why.strip() and draft.quotes),
        "A patch needs old and new.": draft.action == "patch"
        and (not draft.old or draft.new is None),
        "A merge needs the survivor's whole text as new.": draft.action == "merge"
        and not (draft.new or "").strip(),
        "Give another memory's id as the survivor.": draft.action in _WITH_SURVIVOR
        and (draft.survivor or "").strip() in ("", draft.memory.strip()),
        "Leave out invisible characters.": any(
            reveal(text) != text or "⟨U+" in text for text in (draft.why, draft.new or "")
        ),
    }
    for advice, is_so in faults.items():
        if is_so:
            raise Dropped(Cause.MALFORMED, advice)


def _check_secrets(guard: Guard, *texts: str) -> None:
    if any(guard.findings(plain(text)) for text in texts):
        raise Dropped(Cause.SECRET, "Leave the value out, or say where it is kept.")


def _member(topic: Topic, memory_id: str) -> Note:
    """A memory that is out of reach gets the same answer as one that does not exist."""
    for passage in topic.passages:
        if passage.note.memory.id == memory_id.strip():
            return passage.note
    if memory_id.strip() in topic.memory_ids:
        raise Dropped(Cause.MOVED_ON, "A memory has changed. It will come in a later topic.")
    raise Dropped(Cause.OUTSIDE, "Name only this topic's memories, by their ids.")


def _quote(note: Note, cited: Citation) -> Quote:
    memory, body = note.memory, note.document.body
    if cited.revision != memory.revision:
        raise Dropped(Cause.MOVED_ON, f"Memory {memory.id} is at revision {memory.revision}.")
    if len(plain(cited.text).strip().encode()) < min(_SHORTEST_QUOTE_BYTES, len(body.strip())):
        raise Dropped(Cause.MISQUOTED, "A quote is too short to show anything.")
    if span := locate(cited.text, body):
        return Quote(memory, body[slice(*span)], note.line_at(span[0]))
    if span := locate(cited.text.removeprefix(_LABEL), memory.description):
        return Quote(memory, memory.description[slice(*span)], label="Its summary")
    raise Dropped(Cause.MISQUOTED, f"A quote is not in memory {memory.id}. Copy it exactly.")


def _patch(draft: Draft, note: Note, guard: Guard) -> tuple[Fix, str]:
    """With the words that it replaces. Of the frontmatter, only the description can change."""
    memory, body = note.memory, note.document.body
    given, new = plain(draft.old or ""), plain(draft.new or "")
    text = body if locate(given, body) else memory.description
    if text is not body and given.startswith(_LABEL):
        given, new = given.removeprefix(_LABEL), new.removeprefix(_LABEL)
    if not (span := locate(given, text)):
        raise Dropped(Cause.MISQUOTED, "The old text is not in the memory. Copy it exactly.")
    old = text[slice(*span)]
    if old.split() != given.split():  # it came with our quote marks, and so will the new text
        new = without_marks(new)
    if (plain(note.document.text) if text is body else text).count(old) > 1:
        raise Dropped(Cause.MALFORMED, "The old text stands more than once. Give more of it.")
    patched = text.replace(old, new)
    if new.split() == old.split():
        raise Dropped(Cause.MALFORMED, "The patch changes nothing.")
    if not patched.strip():
        cause = Cause.PIN if memory.pinned and text is body else Cause.MALFORMED
        raise Dropped(cause, "A patch cannot leave nothing.")
    _check_secrets(guard, patched)  # a value may look secret only beside its label
    if text is body:
        _require_no_new_frontmatter(note, patched)
        return fixes.patch(memory, old, new, "Apply the patch"), old
    if len(patched) > limits.DESCRIPTION_CHARACTERS:
        raise Dropped(Cause.TOO_LARGE, "The description would be too long.")
    return fixes.summary(memory, one_line(patched)), old


def _require_no_new_frontmatter(note: Note, body: str) -> None:
    """At the top of a plain file, text could set its name, its kind or who gets it."""
    if not note.document.front and note.document.edited(Fields(text=body)).front:
        raise Dropped(Cause.MALFORMED, "Give text, without frontmatter.")


def _check_retirement(topic: Topic, scope: ScopeView, note: Note, survivor: Note | None) -> None:
    if note.memory.pinned:
        raise Dropped(Cause.PIN, "That memory is pinned. Draft a patch or advice.")
    if not note.can_retire:
        raise Dropped(Cause.UNSAFE, "That file holds other facts too. Draft a patch or advice.")
    _require_read_whole(topic, note)
    if survivor and not reaches_readers_of(scope, survivor, note):
        raise Dropped(Cause.UNSAFE, "Some agents that get that memory do not get the survivor.")


def _require_read_whole(topic: Topic, note: Note) -> None:
    if not passages_of([note]).keys() <= topic.blocks.keys():
        raise Dropped(
            Cause.OUTSIDE, "This topic holds only a part of that memory. Draft a patch or advice."
        )


def _retirement(draft: Draft, topic: Topic, note: Note, survivor: Note | None, why: str) -> Fix:
    if survivor is None:
        return fixes.archive(note.memory, why)
    name = survivor.memory.name
    if draft.action == "replace":
        return fixes.supersede(note.memory, survivor.memory, f"Replace it by “{name}”")
    _require_read_whole(topic, survivor)
    ours, theirs = note.memory, survivor.memory
    if (ours.scope_id, ours.kinds) != (theirs.scope_id, theirs.kinds):
        raise Dropped(Cause.WIDENING, "More agents get the survivor. Draft a replace or advice.")
    body = plain(draft.new or "")
    if all(line.startswith(">") for line in body.strip().split("\n")):
        body = without_marks(body)
    _require_no_new_frontmatter(survivor, body)
    return fixes.merge(survivor.memory, [note.memory], f"Merge it into “{name}”", body)


def _line_marks(note: Note, excerpts: Sequence[str]) -> list[str]:
    """Of the whole lines, so that a rejection also holds for other words from them."""
    marks = set()
    for excerpt in map(str.strip, excerpts):
        text = note.document.body if excerpt in note.document.body else note.memory.description
        at = text.find(excerpt)
        end = text.find("\n", at + len(excerpt))
        lines = text[text.rfind("\n", 0, at) + 1 : end if end >= 0 else None].split("\n")
        marks |= {_digest(note.memory.id, *line.split()) for line in lines if line.strip()}
    return sorted(marks)


def _digest(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
