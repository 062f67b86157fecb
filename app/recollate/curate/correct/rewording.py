"""Putting the right fact in a claim's place, so that the Markdown around it stays whole."""

import re
from collections.abc import Sequence

from recollate.files.links import replace_spans
from recollate.files.phrases import Phrase, Span
from recollate.files.prose import FILLER, prose_only

_IMPORT = re.compile(r"(?<![^\W_])(?<!\\)@[\w./~\\-]*[\w/]")
_RUN = re.compile(r"`+|\*{1,3}|(?<!\w)_{1,3}|_{1,3}(?!\w)|~~|\[|\]\([^()\s]*\)")
_SENTENCE_END = re.compile(r"[.!?;][*_\"')]{0,4}(?=\s|\Z)|[。！？；]|[ \t]\|")
_LINE_START = re.compile(r"[ \t>|]*+(?:(?:[-*+•]|\d{1,9}[.)]|#{1,6})[ \t]++)?(?:\[[ x]\] )?")
_WORD = re.compile(r"\S+")
_STOPS = ".。"
_WORDS_MORE_IN_A_SENTENCE = 3
_MOST_WORDS_SHARED = 40


def inert(text: str) -> str:
    """No agent takes a word of it for an import, and it opens no comment or code span."""
    text = text.replace("<!--", "<! --")
    prose = prose_only(f". {text}")[2:]  # never a fence
    edits = [(at.span(), f"`{at[0]}`") for at in _IMPORT.finditer(prose)]
    return replace_spans(text, edits + [(at.span(), "'") for at in re.finditer("`", prose)])


def with_right_fact(
    passage: str, spans: Sequence[Span], right: str, *, is_code: bool = False
) -> str:
    """`passage` is whole lines, and `is_code` says that a fence holds them."""
    prose, edits, done = prose_only(passage), [], 0
    for span in spans:
        if span[0] < done:
            continue  # its sentence has been rewritten
        start, stop = span if is_code else _widened(passage, span, right)
        start = max(start, done)
        is_within_code = is_code or (
            set(prose[max(start - 1, 0) : stop + 1]) == {FILLER} and "`" not in passage[start:stop]
        )
        text = right.replace("`", "") if is_within_code else inert(right)
        if passage.lstrip().startswith("|"):
            text = text.replace("|", "\\|")
        if is_within_code or passage[stop:].strip("*_ \t"):
            text = text.rstrip(_STOPS)
        if not is_code:
            (start, stop), text = _balanced(passage, (start, stop), text)
        edits.append(((start, stop), text))
        done = stop
    return replace_spans(passage, edits)


def sentence_around(passage: str, span: Span) -> Span:
    """Without its last stop, and without the marks that start a line."""
    line = max(passage.rfind("\n", 0, span[0]), passage.rfind("\r", 0, span[0])) + 1
    lead = _LINE_START.match(passage, line, span[0])
    ends = [end.end() for end in _SENTENCE_END.finditer(passage, line, span[0])]
    start = max([lead.end() if lead else line, *ends])
    start += len(passage[start : span[0]]) - len(passage[start : span[0]].lstrip())
    end = _SENTENCE_END.search(passage, span[1])
    return start, end.start() if end else len(passage.rstrip())


def _widened(passage: str, span: Span, right: str) -> Span:
    """Over the words around it that the right fact says too, or else says in its own way."""
    (start, stop), (first, last) = span, sentence_around(passage, span)
    words = Phrase(right).text.casefold().split()
    before = list(_WORD.finditer(passage, first, start))[-_MOST_WORDS_SHARED:]
    after = list(_WORD.finditer(passage, stop, last))[:_MOST_WORDS_SHARED]
    for count in range(1, min(len(before), len(words) - 1) + 1):
        if _bare(before[-count:]) == words[:count]:
            start = before[-count].start()
    for count in range(1, min(len(after), len(words) - 1) + 1):
        if _bare(after[:count]) == words[-count:]:
            stop = after[count - 1].end()
    is_sentence = len(words) >= len(passage[start:stop].split()) + _WORDS_MORE_IN_A_SENTENCE
    follows_a_label = passage[first:start].rstrip("*_` ").endswith(":")
    if before and start == span[0] and right[0].isupper() and is_sentence and not follows_a_label:
        return first, max(last, stop)
    return start, stop


def _bare(words: Sequence[re.Match[str]]) -> list[str]:
    return [word[0].strip("*_`").casefold() for word in words]


def _balanced(passage: str, span: Span, text: str) -> tuple[Span, str]:
    """A mark whose partner lies outside the span goes with it, or is written again."""
    start, stop = span
    is_one_code_span = passage[start - 1 : start] == passage[stop : stop + 1] == "`"
    if is_one_code_span and passage.count("`", start, stop) % 2 == 0 and "`" in text:
        start, stop = start - 1, stop + 1
    opened: list[str] = []
    closed: list[str] = []
    for run in _RUN.finditer(passage, start, stop):
        mark, before, after = run[0], passage[run.start() - 1], passage[run.end() : run.end() + 1]
        if mark[0] == "]":
            if opened[-1:] == ["["]:
                opened.pop()
                text += f" ([link{mark})"
            else:
                closed.append(mark)
        elif opened[-1:] == [mark]:
            opened.pop()
        elif mark == "[":
            opened += [mark] if re.match(r"[^\[\]]*\]\(", passage[run.end() :]) else []
        elif mark in passage[:start] and not before.isspace() and not after.isalnum():
            closed.append(mark)
        elif mark in passage[run.end() :] and not after.isspace():
            opened.append(mark)
    while closed and passage.endswith(closed[0], 0, start):
        start -= len(closed.pop(0))
    while opened and passage.startswith(opened[-1], stop):
        stop += len(opened.pop())
    return (start, stop), "".join(opened) + text + "".join(closed)
