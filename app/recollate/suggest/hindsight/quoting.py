"""Quoting a passage of a note as evidence."""

from itertools import islice

from recollate.files.document import Document
from recollate.suggest.caches import text_cache
from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.prose import Passage, blocks, date_in, last_written, passage
from recollate.suggest.note import Note
from recollate.suggest.rule import Quote

_MOST_SENTENCES = 2_000


def said_by(note: Note) -> str:
    """Its body, and then its description, so that a passage's offset is one in the body."""
    return _said_in(note.document)


@text_cache
def _said_in(document: Document) -> str:
    """The very same string each time, which the caches then need not hash or compare again."""
    return f"{document.body}\n\n{document.description}"


def summary_of(note: Note) -> str:
    return f"{note.document.description}\n\n{note.pointer.hook if note.pointer else ''}"


def quote(note: Note, said: Passage, label: str) -> Quote:
    line = note.line_at(said.start) if 0 <= said.start < len(note.document.body) else None
    return Quote(note.memory, said.bare, line, label, date_in(said.text) or last_written(note))


def nearest_sentence(note: Note, words: str, before: int | None = None) -> Passage:
    """The one that shares most with `words`."""
    wanted = telling_words(words)
    prose = (block for block in blocks(said_by(note)) if not block.is_heading)
    sentences = (s for block in prose for s in block.sentences if before is None or s.end <= before)
    return max(
        islice(sentences, _MOST_SENTENCES),
        key=lambda each: len(wanted & telling_words(each.text)),
        default=passage(note.memory.name),
    )
