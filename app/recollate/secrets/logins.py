"""Credentials that their position gives away: in URLs, HTTP headers and commands."""

import re
from base64 import b64decode
from collections.abc import Iterator

from recollate.secrets.finding import Span
from recollate.secrets.quoting import read_value
from recollate.secrets.values import is_key, is_password

# The password runs to the last "@" before the host, as people leave "@" in it unescaped.
_URL = re.compile(
    r"""://[^\s:/?#"'`<>\[]{0,128}+:(?!\d{1,5}[/?#,)])((?:(?!://)[^\s"`]){1,256}?)"""
    r"@(?=[\w\[$<{])(?!sha256:|[\w!#$%^*.-]{0,64}@)"
)
_URL_TOKEN = re.compile(r"://([A-Za-z0-9_-]{24,256}+)(?::|:x-oauth-basic)?@(?![\w.-]{0,80}sentry)")
_BEARER = re.compile(r"""bearer[ \t]++(?!bearer )[`"']?([\w.~+/-]++=*+)""", re.ASCII)
_BASIC = re.compile(r"basic[ \t]++([a-z0-9+/]{8,}+=*+)")
_REGISTRY_AUTH = re.compile(r"""auth"?[ \t]*+[:=][ \t]*+"?([a-z0-9+/]{8,}+=*+)""")
_AUTHORIZATION = re.compile(
    r"""authorization["'`*]{0,2}[:=][ \t"'`*]++(?:[a-z-]{3,12} )?([\w.~+/-]++=*+)""", re.ASCII
)
_ARGUMENTS = r"(?:[^\r\n|;`]|\\\r?\n){0,200}?"
# A literal that the command holds, and all that stands before the password.
_COMMANDS = {
    "curl": rf"""curl\b{_ARGUMENTS} (?:-u ?|--user[ =])["']?[^\s:"']{{0,80}}:""",
    "mysql": rf"mysql\w{{0,8}}(?= ){_ARGUMENTS} -p(?=\S)",
    "mariadb": rf"mariadb(?= ){_ARGUMENTS} -p(?=\S)",
    "mongo": rf"mongo(?:sh|dump|restore)?(?= ){_ARGUMENTS} -p ",
    "sshpass": r"sshpass -p ?",
    "redis-cli": rf"redis-cli(?= ){_ARGUMENTS} -a ",
    "docker login": rf"docker login(?= ){_ARGUMENTS} -p ",
    "identified by": r"(?i:identified by) (?=['\"])",
}
_PAIR = re.compile(
    r"(?:login|credentials|creds|user(?:name)? ?/ ?pass(?:word)?)\*{0,2}:\*{0,2} "
    r"`?[\w.@+-]{1,64}+`?(?: / |[:/])"
)


def find_logins(text: str, lowered: str) -> Iterator[Span]:
    if "@" in text:
        for url in _URL.finditer(text):
            if is_password(url[1], literal=True):
                yield Span(*url.span(1), "Password in a URL")
        for url in _URL_TOKEN.finditer(text):
            if is_key(url[1]):
                yield Span(*url.span(1), "Token in a URL")
    yield from _find_headers(text, lowered)
    for gate, command in _COMMANDS.items():
        if gate in lowered:
            for match in re.finditer(command, text):
                yield from _password_at(text, match.end(), literal=True)
    if "login" in lowered or "cred" in lowered or "pass" in lowered:
        for pair in _PAIR.finditer(lowered):
            yield from _password_at(text, pair.end(), literal=False)


def _find_headers(text: str, lowered: str) -> Iterator[Span]:
    if not ("auth" in lowered or "bearer" in lowered or "basic" in lowered):
        return
    for pattern in (_BEARER, _AUTHORIZATION):
        for header in pattern.finditer(lowered):
            start, end = header.span(1)
            token = text[start:end].rstrip(".")
            if is_key(token) and not text.startswith(("...", "…"), start + len(token)):
                yield Span(start, start + len(token), "Authorization header")
    for pattern in (_BASIC, _REGISTRY_AUTH):
        for header in pattern.finditer(lowered):
            if _encodes_login(text[header.start(1) : header.end(1)]):
                yield Span(*header.span(1), "Authorization header")


def _encodes_login(encoded: str) -> bool:
    try:
        login = b64decode(encoded + "==").decode("ascii")
    except ValueError:
        return False
    user, colon, password = login.rstrip("\n").partition(":")
    if not colon or not (user + password).isprintable():
        return False
    return is_password(password, literal=True) or is_key(user)


def _password_at(text: str, position: int, *, literal: bool) -> Iterator[Span]:
    value = read_value(text, position, longest=512)
    if value and is_password(text[value.start : value.end], literal=literal):
        yield Span(value.start, value.end, "Password")
