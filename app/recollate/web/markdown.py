"""A memory's Markdown as HTML that hides nothing, runs nothing and fetches nothing."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from urllib.parse import unquote

import nh3
from markdown_it.token import Token
from markupsafe import Markup

from recollate.files.lines import plain
from recollate.files.visible import reveal
from recollate.web.markdown_parser import TooComplex, is_web_address, parse

Resolver = Callable[[str], str | None]

_LANGUAGE_NAME = re.compile(r"[\w+#.-]{0,20}")
_ALIGNMENTS = {"text-align:center": "align-center", "text-align:right": "align-right"}
_SANITIZER = nh3.Cleaner(
    tags={"p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a", "span"}
    | {"h3", "h4", "h5", "h6", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"},
    attributes={
        "*": set(),
        "a": {"href", "rel", "target"},
        "span": {"title"},
        "ol": {"start"},
        "pre": {"tabindex"},
        "table": {"tabindex"},
    },
    allowed_classes={
        "a": {"memory-link"},
        "span": {"broken-link", "file-link"},
        "p": {"link-definition", "code-info"},
        "th": set(_ALIGNMENTS.values()),
        "td": set(_ALIGNMENTS.values()),
    },
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)


def render(text: str, link_to: Resolver, file_link_to: Resolver) -> Markup:
    """Safe HTML for `text`; text too large or tangled to parse is shown as it was written.

    `link_to` gets the name in a `[[link]]` and `file_link_to` the path in a relative link. Each
    returns the URL of that memory, or None.
    """
    # Revealed before parsing, since the parser trims some invisible characters as white space.
    source = reveal(plain(text).removeprefix("\ufeff"))
    try:
        tokens = parse(source)
    except TooComplex:
        return Markup(_preformatted(source))
    links = _Links(cache(link_to), cache(file_link_to))
    return Markup(_SANITIZER.clean("".join(_block(token, links) for token in tokens)))


@dataclass(frozen=True)
class _Links:
    link_to: Resolver
    file_link_to: Resolver

    def by_name(self, name: str, label: str) -> str:
        if (url := self.link_to(name)) is not None:
            return _memory_link(url, label)
        return f'<span class="broken-link" title="No memory has this name">{label}</span>'

    def by_address(self, address: str, label: str) -> str:
        if is_web_address(address):
            href = escape(address)
            return f'<a href="{href}" rel="noopener noreferrer" target="_blank">{label}</a>'
        path = unquote(address.partition("#")[0])
        if path and not path.startswith("/") and (url := self.file_link_to(path)) is not None:
            return _memory_link(url, label)
        return _unlinked(path or unquote(address), label)


def _block(token: Token, links: _Links) -> str:
    match token.type:
        case "inline":
            return _inline(iter(token.children or []), links)
        case "fence" | "code_block":
            info = token.info.strip()
            if _LANGUAGE_NAME.fullmatch(info):
                return _preformatted(token.content)
            return f'<p class="code-info">{_text(info)}</p>\n{_preformatted(token.content)}'
        case "definition":
            return f'<p class="link-definition">{_text(token.content)}</p>\n'
        case "table_open":
            return '<table tabindex="0">'
        case "heading_open" | "heading_close":
            return _tag(f"h{min(int(token.tag[1]) + 2, 6)}", token)
        case "ordered_list_open" if "start" in token.attrs:
            return f'<ol start="{token.attrs["start"]}">'
        case "th_open" | "td_open" if token.attrs.get("style") in _ALIGNMENTS:
            return f'<{token.tag} class="{_ALIGNMENTS[str(token.attrs["style"])]}">'
    return "" if token.hidden else _tag(token.tag, token)


def _inline(tokens: Iterator[Token], links: _Links | None) -> str:
    """HTML up to the end of the current link. `links` is None inside one, as links cannot nest."""
    parts = []
    for token in tokens:
        match token.type:
            case "link_close":
                break
            case "link_open":
                parts.append(_link(token, _inline(tokens, None), links))
            case "image":
                parts.append(_link(token, _inline(iter(token.children or []), None), links))
            case "wiki_link" if links:
                parts.append(links.by_name(token.meta["name"], _text(token.content)))
            case "code_inline":
                parts.append(f"<code>{_text(token.content)}</code>")
            case "softbreak":
                parts.append("\n")
            case _:
                parts.append(_tag(token.tag, token) if token.tag else _text(token.content))
    return "".join(parts)


def _link(token: Token, label: str, links: _Links | None) -> str:
    address = str(token.attrs["src" if token.type == "image" else "href"])
    label = label if label.strip() else _text(unquote(address))
    html = links.by_address(address, label) if links else _unlinked(unquote(address), label)
    # In the text, because a tooltip is out of sight.
    title = token.attrs.get("title")
    return f"{html} ({_text(str(title))})" if title else html


def _memory_link(url: str, label: str) -> str:
    return f'<a href="{escape(url)}" class="memory-link">{label}</a>'


def _unlinked(path: str, label: str) -> str:
    # Older nh3 leaves `<` bare in an attribute, and htmx rewrites `<hx-…` wherever it stands.
    title = _text(path.replace("<", "%3C"))
    return f'<span class="file-link" title="{title}">{label}</span>'


def _tag(name: str, token: Token) -> str:
    if token.nesting >= 0:
        return f"<{name}>"
    return f"</{name}>\n" if token.block else f"</{name}>"


def _preformatted(source: str) -> str:
    return f'<pre tabindex="0"><code>{escape(source)}</code></pre>\n'


def _text(text: str) -> str:
    # Revealed once more, since an entity or a percent escape can spell an invisible character.
    return escape(reveal(text))
