"""markdown-it, taught `[[links]]` and task lists, and made to stop rather than stall or drop text.

Work is counted in steps, not seconds, so that a text renders the same way on every machine.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

MAX_LENGTH = 600_000
MAX_STEPS = 250_000
# A list takes two levels, a quote or an emphasis one.
MAX_NESTING = 32
MAX_TARGET_LENGTH = 200

_WIKI_LINK = re.compile(r"\[\[([^\[\]\n|]+)(?:\|([^\[\]\n]*))?\]\]")
_TASK_BOX = re.compile(r"\[([ xX])\](?=\s|$)")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME_OR_HOST = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]{2}", re.IGNORECASE)
_INTERRUPTED_BLOCKS = ["paragraph", "reference", "blockquote", "list"]


class TooComplex(Exception):
    """Parsing this text as Markdown would take too long or lose some of it."""


@dataclass
class _Budget:
    steps: int = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooComplex


def parse(text: str) -> list[Token]:
    """The tokens of `text`, among them `wiki_link` and `definition`. Raises TooComplex."""
    if len(text) > MAX_LENGTH:
        raise TooComplex
    budget = _Budget()
    # markdown-it handles a whole run of these in what would count as one step.
    budget.spend(sum(map(text.count, "*_~\n")))
    tokens = _PARSER.parse(text, {"budget": budget})
    for token in tokens:
        _check_inline(token.children or [], budget)
    return tokens


def is_web_address(url: str) -> bool:
    return _WEB_ADDRESS.match(url) is not None


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link that is refused here stays in the text as it was written."""
        return is_web_address(url) or not _SCHEME_OR_HOST.match(unquote(url))


class _CountingInlineParser(ParserInline):
    def skipToken(self, state: StateInline) -> None:
        state.env["budget"].spend(1)
        super().skipToken(state)


def _count_inline(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend(1)
    return False


def _count_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    state.env["budget"].spend(2)
    # One level further, markdown-it skips the rest of the block without a word.
    if state.level >= MAX_NESTING - 2:
        raise TooComplex
    return False


def _check_inline(tokens: list[Token], budget: _Budget, depth: int = 0) -> None:
    for token in tokens:
        depth += token.nesting
        if depth > MAX_NESTING:
            raise TooComplex
        if token.attrs:
            # One long reference definition can be used any number of times.
            budget.spend(sum(len(str(value)) for value in token.attrs.values()) // 8)
        if token.children:
            _check_inline(token.children, budget, depth + 1)


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table whose last column takes the surplus cells of a row, which GFM would drop."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    state.env["budget"].spend(len(state.tokens) - first)
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[-1].map:
            written = escapedSplit(getLine(state, cells[-1].map[0]).strip().removeprefix("|"))
            if any(written[len(cells) :]):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).removesuffix("|").strip()
            cells = []
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    target, label = match.groups("")
    name = target.partition("#")[0]
    if not name or target != target.strip() or len(target) > MAX_TARGET_LENGTH:
        return False
    if not silent:
        token = state.push("wiki_link", "", 0)
        token.content = label.strip() or target
        token.meta = {"name": name}
    state.pos = match.end()
    return True


def _task_boxes(state: StateCore) -> None:
    for item, block, inline in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        opens_item = item.type == "list_item_open" and block.type == "paragraph_open"
        if opens_item and (box := _TASK_BOX.match(inline.content)):
            inline.content = ("☐" if box[1] == " " else "☑") + inline.content[box.end() :]


def _definitions_as_written(state: StateCore) -> None:
    lines = state.src.split("\n")
    for token in state.tokens:
        if token.type == "definition" and token.map:
            written = "\n".join(lines[token.map[0] : token.map[1]])
            token.content = written[written.index("[") :]


def _build_parser() -> MarkdownIt:
    parser = _Parser()
    parser.inline = _CountingInlineParser()
    options = {"html": False, "maxNesting": MAX_NESTING, "inline_definitions": True}
    parser.configure("commonmark", options).enable(["table", "strikethrough"])
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("table", "count", _count_block, {"alt": _INTERRUPTED_BLOCKS})
    parser.inline.ruler.before("text", "count", _count_inline)
    # After ordinary links, so that the citation `[[1]](https://…)` stays one.
    parser.inline.ruler.after("link", "wiki_link", _wiki_link)
    parser.core.ruler.after("block", "task_boxes", _task_boxes)
    parser.core.ruler.after("block", "definitions_as_written", _definitions_as_written)
    # The rule lists are compiled on first use, which is not safe across threads.
    parser.parse("*a*", {"budget": _Budget()})
    return parser


_PARSER = _build_parser()
