"""The edits that correct one file."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from recollate import limits
from recollate.agents.dialect import Dialect
from recollate.curate.correct.blocks import Block, block_text, blocks_in, top_of
from recollate.curate.correct.copies import Copy, answers, asserted, copies_in, names, states
from recollate.curate.correct.edits import Edit, Part
from recollate.curate.correct.fact import Fact, Mode
from recollate.curate.correct.rewording import inert, with_right_fact
from recollate.files.document import Document
from recollate.files.frontmatter import Entry, Frontmatter
from recollate.files.lines import plain, split_lines
from recollate.files.paths import stem_for
from recollate.files.phrases import Phrase, Span
from recollate.files.pointers import Index
from recollate.files.prose import FILLER, prose_only
from recollate.store.reasons import is_log
from recollate.store.tables import Memory

_SUMMARY_KEYS = ("name", "title", "description", "abstract", "summary")
_OWN_KEYS = ("type", "kind", "kinds", "node_type", "originsessionid", "modified", "generated")
_LONGEST_PASSAGE = 5_000
_CONTEXT = 400  # characters on either side, in a line that is longer


class FileEdits:
    def __init__(
        self, fact: Fact, who: str, memory: Memory, dialect: Dialect, document: Document
    ) -> None:
        self.fact, self.who, self.memory, self.dialect = fact, who, memory, dialect
        self.document, self.text = document, document.text
        self.is_memory = dialect.has_fields and not memory.is_index
        self.is_log = self.is_memory and is_log(memory)
        self.lists: list[str] = []  # keys whose lists or maps hold the claim

    def edits(self, mode: Mode | None) -> list[Edit]:
        found = copies_in(self.fact, self.text, rewordings=True)
        summaries = [*self._values(), *self._title(found), *self._pointers(found)]
        summaries += self._file_name(summaries)
        head = len(self.document.front.text) if self.document.front else 0
        taken = sorted([(0, head), *(edit.span for edit in summaries)])
        body = [copy for copy in found if not _overlaps(copy.span, taken)]
        blocks = list(self._outdated_blocks())
        mode = self._mode_for(mode)
        if mode == Mode.REPLACE:
            return [*summaries, *blocks, *self._lines(body, taken)]
        # A memory's text is likely to say what its summary says, if in other words.
        evidence = [edit for edit in summaries if self.is_memory and not edit.doubt]
        if mode == Mode.SUPERSEDE and (body or evidence or blocks):
            text = f"{inert(self.fact.right)} (Source: {inert(self.fact.source)})"
            return [self._for_the_body(Part.SUCCESSOR, text, body, [*evidence, *blocks])]
        if not blocks and (body or (evidence and not states(self.fact, self.document.body))):
            text = block_text(self.who, self.fact.right, self.fact.source, [self.fact.wrong])
            blocks.append(self._for_the_body(Part.BLOCK, text, body, evidence))
        return [*summaries, *self._description(summaries, blocks), *blocks]

    def _description(self, summaries: Sequence[Edit], blocks: Sequence[Edit]) -> list[Edit]:
        """An agent that rebuilds its index loads nothing of a fix that the description lacks."""
        front, old = self.document.front, self.document.description
        entry = front and front.find("description")
        is_mended = states(self.fact, old) or any(e.key == "description" for e in summaries)
        if not (front and entry and blocks and self.dialect.rebuilds_index) or is_mended:
            return []
        after = f"{self._heading}. {old}".strip()
        edit = self._edit(Part.VALUE, _span_of(front, entry), old, after, blocks[0].doubt)
        return [replace(edit, key="description")]

    def _mode_for(self, wanted: Mode | None) -> Mode:
        if self.memory.is_index:
            return Mode.REPLACE
        if self.is_log:
            return Mode.IN_PLACE
        can_retire = self.is_memory and not self.dialect.holds_many_facts
        if wanted is None or (wanted == Mode.SUPERSEDE and not can_retire):
            return Mode.IN_PLACE if self.is_memory else Mode.REPLACE
        return wanted

    def _values(self) -> Iterator[Edit]:
        front = self.document.front
        if front is None:
            return
        for entry in front.entries:
            if entry.opens_map or entry.key in _OWN_KEYS:
                continue
            is_summary = entry.key in _SUMMARY_KEYS
            copies = copies_in(self.fact, entry.value, rewordings=is_summary)
            is_named = entry.key == "name" and names(self.fact, entry.value)
            if not (copies or is_named):
                continue
            if not is_summary and _is_a_list(entry):
                self.lists.append(entry.key)
                continue
            span, doubt = _span_of(front, entry), "" if is_named else _doubt(copies)
            if entry.key == "name" and self.is_memory:
                yield self._edit(Part.NAME, span, entry.value, self._name(entry.value), doubt)
                continue
            after = inert(self.fact.short)
            if not is_summary:
                after = with_right_fact(entry.value, [c.span for c in copies], self.fact.right)
            yield replace(self._edit(Part.VALUE, span, entry.value, after, doubt), key=entry.key)

    def _title(self, found: Sequence[Copy]) -> Iterator[Edit]:
        head = len(self.document.front.text) if self.document.front else 0
        written = self.text[head : self._top].strip()
        if not (title := written and split_lines(written)[0].lstrip("#").strip()):
            return
        start = self.text.index(title, head)
        copies = [copy for copy in found if start <= copy.span[0] < start + len(title)]
        if copies or (" " not in title and names(self.fact, title)):
            has_name = bool(self.document.value(self.document.name_key))
            is_name = self.is_memory and written[0] == "#" and not has_name
            part, after = (Part.NAME, self._name(title)) if is_name else (Part.TITLE, self._heading)
            yield self._edit(part, (start, start + len(title)), title, after, _doubt(copies))

    def _file_name(self, others: Sequence[Edit]) -> list[Edit]:
        """Every pointer shows it. A file that is named after its memory follows the name."""
        stem = self.document.stem
        must_stay = self.is_log or self.dialect.holds_many_facts or self.dialect.links_by_path
        if must_stay or not self.is_memory:
            return []
        if not names(self.fact, stem) or any(
            edit.part == Part.NAME and stem_for(edit.before) == stem_for(stem) for edit in others
        ):
            return []
        return [
            Edit(Part.FILE_NAME, self.memory.path, self.memory, stem, stem_for(self.fact.short))
        ]

    def _pointers(self, found: Sequence[Copy]) -> Iterator[Edit]:
        if not self.memory.is_index:
            return
        starts = [copy.span[0] for copy in found]
        for pointer in Index(self.text, os.path.dirname(self.memory.path)).pointers:
            for part, span, before in (
                (Part.POINTER_TITLE, pointer.link.title_span, pointer.title),
                (Part.HOOK, pointer.hook_span, pointer.hook),
            ):
                near = found[bisect_right(starts, span[0] - 1) : bisect_right(starts, span[1])]
                copies = [copy for copy in near if copy.span[1] <= span[1]]
                is_named = " " not in before and names(self.fact, before)
                if copies or is_named:
                    after = self._heading if part == Part.POINTER_TITLE else inert(self.fact.short)
                    edit = self._edit(part, span, before, after, "" if is_named else _doubt(copies))
                    yield replace(edit, key=pointer.path)

    def _outdated_blocks(self) -> Iterator[Edit]:
        """An earlier correction is rewritten where it stands, so that none nests in another."""
        for block in blocks_in(self.text):
            spans = asserted(self.fact, block)
            if spans or (answers(self.fact, block) and not states(self.fact, block.text)):
                edit = self._edit(Part.BLOCK, block.span, block.text, self._renewed(block, spans))
                yield replace(edit, key="earlier")

    def _renewed(self, block: Block, spans: Sequence[Span]) -> str:
        fact, is_same_claim = self.fact, answers(self.fact, block)
        right = fact.right if is_same_claim else with_right_fact(block.right, spans, fact.right)
        # What it once called wrong may have become right again.
        quotes = [quote for quote in block.replaced if Phrase(quote).text != Phrase(right).text]
        is_below = fact.claim.is_in(self.text[block.span[1] :]) and not is_same_claim
        if block.replaced and (is_below or not quotes):
            quotes.append(fact.wrong)
        return block_text(self.who, right, fact.source, quotes)

    def _for_the_body(
        self, part: Part, text: str, copies: Sequence[Copy], evidence: Sequence[Edit]
    ) -> Edit:
        edit = self._edit(
            part, (self._top, self._top), "", text, "" if evidence else _doubt(copies)
        )
        if not copies:
            return replace(edit, before=evidence[0].before)
        first = min(copies, key=lambda copy: bool(copy.doubt)).span
        shown = plain(self.text[slice(*self._lines_around(first))])
        return replace(edit, before=shown, line=self._line_at(first[0]))

    def _lines(self, copies: Sequence[Copy], taken: Sequence[Span]) -> Iterator[Edit]:
        groups: list[tuple[Span, list[Copy]]] = []
        for copy in copies:
            if len(groups) > limits.CORRECTION_EDITS:
                break  # it will be refused
            span = self._lines_around(copy.span)
            span = copy.span if _overlaps(span, taken) else span
            if groups and span[0] < groups[-1][0][1]:
                (start, stop), earlier = groups.pop()
                if span[1] - start > _LONGEST_PASSAGE:
                    groups += [((start, copy.span[0]), earlier), ((copy.span[0], span[1]), [copy])]
                else:
                    groups.append(((start, max(stop, span[1])), [*earlier, copy]))
            else:
                groups.append((span, [copy]))
        prose = prose_only(self.text) if groups else ""
        for (start, stop), group in groups:
            passage, doubt = self.text[start:stop], _doubt(group)
            spans = [(c.span[0] - start, c.span[1] - start) for c in group if c.doubt == doubt]
            is_code = "`" not in passage and prose[start] == prose[stop - 1] == FILLER
            after = with_right_fact(passage, spans, self.fact.right, is_code=is_code)
            yield self._edit(Part.LINE, (start, stop), passage, after, doubt)

    def _edit(self, part: Part, span: Span, before: str, after: str, doubt: str = "") -> Edit:
        memory, line = self.memory, self._line_at(span[0])
        return Edit(part, memory.path, memory, plain(before), plain(after), span, line, "", doubt)

    def _name(self, old: str) -> str:
        """Spelled like the old one."""
        is_like_a_file = " " not in old and old == old.lower() and old.isascii()
        return stem_for(self.fact.short) if is_like_a_file else self._heading

    def _lines_around(self, span: Span) -> Span:
        starts = self._line_starts
        start = max(starts[self._line_at(span[0]) - 1], span[0] - _CONTEXT)
        stop = min(starts[self._line_at(span[1] - 1)], span[1] + _CONTEXT)
        return start, start + len(self.text[start:stop].rstrip("\r\n"))

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(map(len, split_lines(self.text)), initial=0))

    @cached_property
    def _top(self) -> int:
        return top_of(self.document, is_log=self.is_log)

    @cached_property
    def _heading(self) -> str:
        return inert(self.fact.short[: limits.NAME_CHARACTERS - 20]).rstrip(".。 ")


def _doubt(copies: Sequence[Copy]) -> str:
    """None, if one of them is sure."""
    return min((copy.doubt for copy in copies), default="")


def _overlaps(span: Span, taken: Sequence[Span]) -> bool:
    """`taken` is in order, and its spans lie apart."""
    before = bisect_right(taken, (span[1], -1))
    return before > 0 and taken[before - 1][1] > span[0]


def _span_of(front: Frontmatter, entry: Entry) -> Span:
    start = len(front.opening) + sum(map(len, front.lines[: entry.first]))
    return start, start + sum(map(len, front.lines[entry.first : entry.last]))


def _is_a_list(entry: Entry) -> bool:
    written = entry.written.strip()
    return written.startswith(("[", "{")) or (not written and entry.last > entry.first + 1)
