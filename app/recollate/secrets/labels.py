"""Secrets that the name before them gives away: `DB_PASSWORD=…`, "the API key is …"."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from recollate.secrets.finding import Span
from recollate.secrets.quoting import Value, read_value
from recollate.secrets.values import is_key, is_password
from recollate.secrets.vocabulary import CREDENTIAL_QUALIFIERS, PUBLIC_QUALIFIERS

# Each noun is searched for by its literal stem, which is far faster than one alternation.
_NOUNS = {
    "pass": r"(?:word|wort|wd|phrase|code)?",
    "pw": r"d?",
    "secret": "",
    "token": "",
    "key": r"(?:_base)?",
    "credential": "s?",
    "contraseña": "",
    "пароль": "",
    "密码": "",
    "密碼": "",
    "パスワード": "",
    "비밀번호": "",
    "密钥": "",
    "令牌": "",
    "キー": "",
    "トークン": "",
    "토큰": "",
}
_KINDS = {
    "secret": "Secret",
    "credential": "Secret",
    **dict.fromkeys(("key", "密钥", "キー"), "API key"),
    **dict.fromkeys(("token", "令牌", "トークン", "토큰"), "Token"),
}
_NOUN_END = r"""
    (?:[_-](?:prod|production|staging|dev|test|live|old|new|value|v?\d{1,2}))?
    (?![a-z0-9]|_[^_]) (?:\\?["'`]|\*\*|__|\]){0,3}+
"""
_ASIDE = r"\ \([^()\r\n]{1,40}\)\** | \ (?:for|of|on)(?:\ [\w@./`*-]{1,40}+){1,4}?"
_LINK = re.compile(
    rf"""{_NOUN_END}
    (?: (?P<aside>{_ASIDE})??
        (?: (?P<assign> [ \t]*+(?::\ ?(?:str|string)\ ?=|:=|=>|=(?!=)) )
          | (?P<colon> [ \t]*+(?::(?!:)|：) | \s{{1,40}}+value: )
          | (?P<beside> [ \t]*+\| | \ (?:→|->|[—–-])(?=\s) )
          | (?P<prose> \ (?:is\ |was\ )?(?:(?:set|changed|reset|rotated)\ )?to(?=\s)
                     | \ (?:is|was)(?:\ now)?(?::|(?=\s))
                     | \ ?[是为為は는은] )
        )
      | (?P<tag> >(?=[^<\r\n]{{1,256}}+</) )
      | (?P<space> (?=[ \t]) )
    )
    (?:(?:\*\*|__)(?=\s))? [ \t]*+ (?:\*\*(?=`))?
    """,
    re.VERBOSE,
)
# The value may stand alone below its label: indented, or in a fence.
_BELOW = re.compile(
    r"(?:[|>]-?)?[\r\n]\s{0,80}+(?:```\w{0,12}\s{1,80}+)?"
    r"(?=\S{1,4096}+[ \t]*+(?:[\r\n]|\Z))"
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_GLUED_HEADS = ("db", "user", "admin", "root", "key", "store", "ssh", "smtp", "require")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HASH_OR_ID = re.compile(r"(?:0x)?[0-9a-fA-F-]+")
_OPAQUE = re.compile(r"[\w.+/~-]{20,}=*")
_COMMIT = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}")
_ABOUT_A_COMMIT = re.compile(r"\b(?:fix(?:e[ds])?|commit|merged?|revert(?:ed)?)\b[\w (]*\Z", re.I)
_GPG_KEY_ID = re.compile(r"[0-9A-F]{8,40}")
_LOOKBACK = 48


class _Label(NamedTuple):
    stem: str
    noun: str  # "password" in "DB_PASSWORD"
    name: str  # "DB_PASSWORD"
    qualifier: str  # "db", and also "api" in "the API key"
    link: str  # The name of the group in _LINK that joins it to its value.
    tight: bool  # No space before the value, as in a shell or an env file.
    names_a_commit: bool  # It ends the subject of a change, as in "Fix the reset token".


def find_labelled(text: str, lowered: str) -> Iterator[Span]:
    for stem in _NOUNS:
        if stem in lowered:
            yield from _find_after(stem, text, lowered)


def _find_after(stem: str, text: str, lowered: str) -> Iterator[Span]:
    read_up_to = 0
    for noun in re.finditer(stem + _NOUNS[stem], lowered):
        link = _LINK.match(lowered, noun.end())
        if not link or noun.start() < read_up_to:
            continue
        below = _BELOW.match(text, link.end()) if link["colon"] or link["prose"] else None
        value = read_value(text, (below or link).end())
        if not value or value.end - value.start < 5:
            continue
        label = _read_label(text, stem, noun, link, below=bool(below))
        if kind := _judge(label, text[value.start : value.end], value):
            yield Span(value.start, value.end, kind)
        # Reading a long value again for each label inside it would take quadratic time.
        if kind or (value.end - value.start > 256 and not value.quoted):
            read_up_to = value.end


def _read_label(
    text: str, stem: str, noun: re.Match[str], link: re.Match[str], *, below: bool
) -> _Label:
    before = text[max(0, noun.start() - _LOOKBACK) : noun.start()]
    head = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    words = _WORD.findall(head or "".join(before[:-1].split(" ")[-1:]))
    on_its_line = "prose" if link["aside"] else link.lastgroup or ""
    return _Label(
        stem=stem,
        noun=noun[0],
        name=head + text[noun.start() : noun.end()],
        qualifier=words[-1].lower() if words else "",
        link="below" if below else on_its_line,
        tight=link[0] == "=",
        names_a_commit=not head and bool(_ABOUT_A_COMMIT.search(before)),
    )


def _judge(label: _Label, content: str, value: Value) -> str | None:
    kind = _KINDS.get(label.stem, "Password")
    if label.qualifier in PUBLIC_QUALIFIERS and kind != "Password":
        return None
    loosely_linked = label.link in ("space", "beside") and not label.name.startswith("--")
    if _COMMIT.fullmatch(content) and (loosely_linked or label.names_a_commit):
        return None
    if label.qualifier == "signing" and _GPG_KEY_ID.fullmatch(content):
        return None
    if kind == "Password":
        return kind if _holds_password(label, content, value) else None
    if not _holds_key(label, content, value):
        return None
    if label.qualifier in ("secret", "access") and len(content) == 40 and kind == "API key":
        return "AWS secret key"
    return "Secret" if label.qualifier == "secret" else kind


def _holds_password(label: _Label, content: str, value: Value) -> bool:
    head = label.name[: -len(label.noun)]
    if label.noun in ("pass", "pw", "pwd"):
        # These also end "bypass", "second pass" and "OLDPWD", and mean "passed" in a report.
        if head[-1:].isalpha() and label.name[len(head)].islower() and head not in _GLUED_HEADS:
            return False
        if label.link not in ("assign", "colon") and not head.startswith("-"):
            return label.name == "requirepass" and is_password(content, literal=False)
        if label.noun == "pass" and not head.endswith(("_", "--")):
            if content.lower().startswith("test"):
                return False
            return _is_mixed(content) and is_password(content, literal=False)
    if label.link == "space" and not (value.quoted or label.name.startswith("--")):
        return _is_mixed(content) and is_password(content, literal=False)
    return is_password(content, literal=_is_literal(label, value))


def _holds_key(label: _Label, content: str, value: Value) -> bool:
    stated = label.link in ("assign", "colon", "tag") or label.name.startswith("--")
    is_secret = label.stem == "secret" or label.qualifier == "secret"
    is_credential = is_secret or label.qualifier in CREDENTIAL_QUALIFIERS
    if not is_key(content):
        # People choose some of these themselves, but "secret: db-tls" only names one.
        chosen = is_credential or (label.stem == "token" and label.name.isupper())
        if not (stated and chosen and re.search(r"\d", content)):
            return False
        in_env = label.tight and label.name.isupper()
        return (in_env or _is_mixed(content)) and is_password(content, literal=False)
    if is_credential and (stated or len(content) >= 16):
        return label.link != "space" or value.quoted or stated or _is_mixed(content)
    # Caches, maps and parsers have keys and tokens too, so these must look the part.
    if label.stem == "key":
        if _HASH_OR_ID.fullmatch(content):
            return label.name.isupper() and "_" in label.name and stated and len(content) >= 32
        return bool(_OPAQUE.fullmatch(content)) and _is_mixed(content) and label.link != "space"
    if _HASH_OR_ID.fullmatch(content):
        return not content.startswith("0x") and (stated or label.link == "prose")
    return (stated and len(content) >= 16) or (len(content) >= 20 and _is_mixed(content))


def _is_literal(label: _Label, value: Value) -> bool:
    """Whether even a plain word here is a value, and not prose or a variable."""
    if value.quoted:
        return label.link in ("assign", "colon", "prose") or label.name.startswith("--")
    if label.tight:
        return label.name.isupper() or label.name.startswith("-") or label.name.istitle()
    return label.link == "tag"


def _is_mixed(content: str) -> bool:
    """Whether it holds a digit and is neither a hash nor a lower-case name."""
    return bool(re.search(r"\d", content) and re.search(r"[a-z]", content)) and bool(
        re.search(r"[A-Z!#$%&*@^]", content)
    )
