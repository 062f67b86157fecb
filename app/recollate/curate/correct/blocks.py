"""The block that starts `CORRECTION <date> (<who>):`, written and read back."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from recollate.curate.correct.rewording import inert
from recollate.files.document import Document, one_line
from recollate.files.lines import line_end
from recollate.files.phrases import Phrase, Span

HISTORY_MARK = "The original below is kept for history. Where it differs from this, it is wrong."
_OVERRIDES = "This overrides any memory that differs."
_REPLACES = "This replaces"
_MARK_START = "The original below"
# An agent may have wrapped it, quoted it or made it bold.
_BLOCK = re.compile(
    r"(?<![^\r\n])[ \t>*_-]{0,12}+(CORRECTION \d{4}-\d\d-\d\d \([^\r\n]{1,80}?\):[^\r\n]*+"
    rf"(?:(?:\r\n?|\n)(?![ \t>]*+(?:[\r\n#|]|[-*+] |\Z|CORRECTION|{_MARK_START}))[^\r\n]++)*+)"
)
_QUOTE = re.compile("“([^“”]*)”")
_TITLE = re.compile(r"\s*+(#{1,6})[ \t][^\r\n]*+|\s*+[^\r\n]++(?:\r\n?|\n)={3,}[ \t]*+(?![^\r\n])")
_BLANK_LINES = re.compile(r"(?:[ \t]*+(?:\r\n?|\n))*+")
_HAS_MARK = Phrase("kept for history")


@dataclass(frozen=True)
class Block:
    span: Span
    text: str  # on one line
    right: str
    replaced: tuple[str, ...]  # the claims that it quotes


def blocks_in(text: str) -> list[Block]:
    blocks = []
    for match in _BLOCK.finditer(text) if "CORRECTION" in text else ():
        line = one_line(match[1])
        said = line.partition("):")[2].lstrip("*_ ")
        said = said.rpartition(" Source: ")[0] or said
        right, _, quotes = said.removesuffix(f" {_OVERRIDES}").partition(f" {_REPLACES} “")
        blocks.append(Block(match.span(1), line, right, tuple(_QUOTE.findall(f"“{quotes}"))))
    return blocks


def keeps_history(text: str) -> bool:
    return _HAS_MARK.is_in(text)


def block_text(who: str, right: str, source: str, replaced: Sequence[str] = ()) -> str:
    """One line, so that it costs an index no more than that."""
    quotes = " and ".join(map(_quoted, replaced))
    scope = f"{_REPLACES} {quotes}." if quotes else _OVERRIDES
    day = time.strftime("%Y-%m-%d")
    return f"CORRECTION {day} ({inert(who)}): {_ended(right)} {scope} Source: {_ended(source)}"


def top_of(document: Document, *, is_log: bool = False) -> int:
    """Below the frontmatter and the title. A log's first heading may be its first entry."""
    text, at = document.text, len(document.front.text) if document.front else 0
    if title := _TITLE.match(text, at):
        is_name = not (is_log or document.value(document.name_key))
        at = title.end() if is_name or len(title[1] or "") <= 1 else at
    blanks = _BLANK_LINES.match(text, at)
    return blanks.end() if blanks else at


def as_paragraph(text: str, at: int, block: str, *, marks_history: bool) -> str:
    """What to insert in `text` at `at`. One mark serves all the blocks of a file."""
    end = line_end(text)
    above = text[max(at - 4, 0) : at].replace("\r\n", "\n").replace("\r", "\n")
    missing = 2 - min(len(above) - len(above.rstrip("\n")), 2) if at else 0
    lines = [block, HISTORY_MARK] if marks_history and not keeps_history(text) else [block]
    return end * missing + end.join(lines) + (end + end if at < len(text) else end)


def _quoted(claim: str) -> str:
    straight = re.sub("[“”]", '"', claim.rstrip(".。"))
    return f"“{inert(straight)}”"


def _ended(text: str) -> str:
    return inert(text) + ("" if text.endswith((".", "!", "?", "。", "！", "？")) else ".")
