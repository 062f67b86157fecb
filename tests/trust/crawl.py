"""Finding every link and form of the console by following them, as a person could."""

import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urlsplit

from recollate.web.rights import RULES

# Those with a fixed path first, as in the application.
_ROUTES = {
    route: re.compile(re.sub(r"\{[^}]+\}", "[^/]+", route))
    for route in sorted(RULES, key=lambda route: route.count("{"))
}
_NO_PAGE = ("/events", "/static/", "/sign-out")
_ENDS_A_SIGN_IN = re.compile(r"POST /settings/(people/\{person_id\}/|account/)")
# In the order in which they are left for the end, since they take away what others need.
_LATE = ("approve", "accept", "reject", "snooze", "move", "forget", "revert", "restore", "purge")
_CHOICE = re.compile(r'id="decision-([^"]+)-([^"-]+)"')


@dataclass
class Ask:
    method: str
    path: str
    fields: dict[str, str] = field(default_factory=dict)
    is_by_htmx: bool = False

    @classmethod
    def of(cls, method, address, fields=(), *, is_by_htmx=False):
        url = urlsplit(address)
        return cls(
            method,
            url.path,
            dict(parse_qsl(url.query, keep_blank_values=True)) | dict(fields),
            is_by_htmx,
        )

    @property
    def route(self):
        line = f"{self.method} {self.path}"
        return next((route for route, pattern in _ROUTES.items() if pattern.fullmatch(line)), line)

    def send(self, client, fields=None):
        """A field's value may be bytes."""
        encoded = urlencode(fields or self.fields)
        headers = {"HX-Request": "true"} if self.is_by_htmx else {}
        if self.method == "GET":
            return client.get(f"{self.path}?{encoded}", headers=headers)
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return client.post(self.path, content=encoded, headers=headers)


def crawl(starts, visit, words, *, wanted=lambda ask: True):
    """`visit` gives the HTML that an ask leads to. Empty fields get `words`. Gives the routes.

    Of the asks to one route with the same names of fields, only the first is followed.
    """
    waiting, kinds, seen = list(starts), set(), []
    while waiting:
        waiting.remove(ask := min(waiting, key=_turn))
        seen.append(ask)
        for found in _asks_in(visit(ask), words):
            kind = found.route, frozenset(found.fields)
            is_new = kind not in kinds and found not in seen and found not in waiting
            if is_new and _is_harmless(found) and wanted(found):
                kinds.add(kind)
                waiting.append(found)
    return {ask.route for ask in seen}


def crawl_the_team(visit, words, *, ends_sign_ins=True):
    """The screens that one person alone does not have."""

    def is_wanted(ask):
        is_theirs = re.match(r"/settings/(people|invitations|tokens|account)", ask.path)
        return is_theirs and (ends_sign_ins or not _ENDS_A_SIGN_IN.match(ask.route))

    starts = [Ask("GET", path) for path in ("/settings/agents", "/changes", "/review")]
    return crawl(starts, visit, words, wanted=is_wanted)


def _turn(ask):
    if ask.method == "GET":
        return -2
    if _ENDS_A_SIGN_IN.match(ask.route):
        return len(_LATE)
    return max((turn for turn, word in enumerate(_LATE) if word in ask.path), default=-1)


def _is_harmless(ask):
    would_download = "suggestions.models" in ask.fields.values()
    is_ours = ask.path.startswith("/") and not ask.path.startswith(_NO_PAGE)
    return is_ours and not would_download


def _asks_in(html, words):
    parser = _Finder(words)
    parser.feed(html)
    for ask in parser.asks:
        # A script adds these.
        if ask.method == "POST" and (card := _CHOICE.search(html)) and not ask.fields:
            ask.fields = {"suggestion": card[1], "choice": f"{card[1]}:{card[2]}:0"}
    return parser.asks


class _Finder(HTMLParser):
    def __init__(self, words):
        super().__init__()
        self.asks, self._words = [], words
        self._form, self._textarea, self._select = {}, None, None

    def handle_starttag(self, tag, attributes):
        given, ask = {name: value or "" for name, value in attributes}, None
        values = json.loads(given.get("hx-vals", "{}"))
        assert all(isinstance(value, str | int) for value in values.values()), "htmx sends text"
        values = {name: str(value) for name, value in values.items()}
        if address := given.get("hx-post"):
            ask = Ask.of("POST", address, values, is_by_htmx=True)
        elif address := given.get("hx-get") or given.get("data-fetches"):
            ask = Ask.of("GET", address, values, is_by_htmx=True)
        elif tag == "form" and "action" in given:
            ask = Ask.of(given.get("method", "GET").upper(), given["action"])
        elif tag == "a" and given.get("href", "").startswith("/"):
            ask = Ask.of("GET", given["href"])
        self.asks += [ask] if ask else []
        if tag == "form":
            self._form = ask.fields if ask else {}
        self._note_field(tag, given)

    def _note_field(self, tag, given):
        name, value = given.get("name"), given.get("value", "")
        if tag == "input" and name and given.get("type") in ("radio", "checkbox", "hidden"):
            self._form.setdefault(name, value)
        elif tag in ("input", "textarea") and name:
            self._form[name] = value or given.get("data-must-be") or self._words
            self._textarea = name if tag == "textarea" else None
        elif tag == "select":
            self._select = name
        elif (
            tag == "option"
            and self._select
            and (self._select not in self._form or "selected" in given)
        ):
            self._form[self._select] = value

    def handle_data(self, data):
        if self._textarea and data.strip():
            self._form[self._textarea] = f"{data.strip()} again"

    def handle_endtag(self, tag):
        self._textarea = None
        self._select = None if tag == "select" else self._select
        self._form = {} if tag == "form" else self._form
