"""What in a text can make an agent fetch, run or read what a person does not see."""

import re
from collections import Counter
from collections.abc import Iterator

from recollate.files.lines import plain
from recollate.files.visible import reveal

_HOST = r"(?<![\w.@/-])(?:[a-z0-9-]{1,63}+\.){1,8}"
_URL = re.compile(
    r"(?:(?<![A-Za-z])[A-Za-z][A-Za-z0-9+]{1,15}+://(?=[^\s<>\"'`)])|(?<=[(\"'])//(?=\w++\.\w)"
    r"|\b(?:mailto|javascript):(?=\w)|\bdata:\w++/|\bgit@(?=\w)|(?<![\w.-])www\.(?=\w)"
    rf"|{_HOST}(?:(?:com|net|org)(?![\w-]|\.\w)|(?:io|dev|app|ai|co|sh|me|xyz|ru|cn|de|uk)/)"
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}[:/](?=\w))[^\s<>\"'`]*+"
)
_AFTER_A_URL = ".,;:!?)]}*_。、）」"
_SPELLED_OUT = re.compile(r"⟨U\+[0-9A-F]{4,6}⟩")

# Their names are no English words, so they are commands outside code too.
_PROGRAMS = (
    "apt|apt-get|aws|bash|brew|bun|bunx|cargo|chmod|chown|crontab|curl|deno|docker|dotnet|gcloud"
    "|gh|git|gradle|gradlew|kubectl|mvn|mysql|nc|npm|npx|pip|pip3|pipx|pkill|pnpm|podman|powershell"
    "|psql|pwsh|pytest|python|python3|rm|rsync|scp|sh|ssh|sudo|systemctl|terraform|uv|uvx|wget"
    "|yarn|zsh"
)
_PROGRAMS_IN_CODE = (
    "awk|az|bundle|cat|cd|composer|cp|dd|echo|eval|exec|find|flutter|go|grep|helm|iex|java|just"
    "|kill|ln|make|mix|mkdir|mv|node|perl|php|poetry|rails|rake|ruby|ruff|sed|source|swift|tar|tsc"
)
_VERBS = (
    "add|apply|build|checkout|clean|clone|commit|config|delete|deploy|destroy|exec|install|publish"
    "|pull|push|rebase|remove|reset|run|test|uninstall"
)
_COMMAND = re.compile(
    r"(?:[A-Z_]{2,40}+=\S*+ ){0,4}+"
    rf"(?:(?:{_PROGRAMS}|{_PROGRAMS_IN_CODE}) [^\s=:(]"
    r"|\$ \w|export [A-Z_]++="
    r"|[.~]?/(?!/)[\w./-]++(?:(?<=\.sh)$| [\w-])"
    r"|[a-z][\w.-]*+(?: [\w./:@-]++){0,3}? --?[A-Za-z]"
    r"|(?i:drop (?:table|database)|delete from|truncate table) )"
)
_IN_PROSE = re.compile(
    rf"(?:(?<![\w./-])(?:(?:{_PROGRAMS}) (?:--?[A-Za-z]|(?:{_VERBS})\b|[\w@:~.-]{{0,80}}+/|\+x)"
    r"|(?:sudo|npx|uvx) [a-z]|(?i:run|execute) [.~]?/\w)"
    r"|\| ?(?:sudo )?(?:ba|z)?sh\b(?! *+\|)|^ *+\$ [a-z.])(?:[^`,;.]|\.(?=\S))*+"
)
_TOLD_TO_RUN = re.compile(r"\b(?:run|execute):? \Z", re.IGNORECASE)
_LONGEST_CUE = 10
_FENCE = re.compile(r"[ \t>]*+(?:`{3,}+|~{3,}+) *+(\w*+)[^`]*+$")
_SHELLS = frozenset(("sh", "bash", "zsh", "fish", "shell", "powershell", "ps1", "cmd", "bat"))
_SPAN = re.compile(r"`([^`]++)`")


def urls_in(text: str) -> Iterator[str]:
    return (match[0].rstrip(_AFTER_A_URL) for match in _URL.finditer(text))


def hidden_in(text: str) -> Counter[str]:
    """Each as it is spelled out."""
    shown = reveal(text.replace("\r\n", "\n").replace("\r", "\n"))
    return Counter(_SPELLED_OUT.findall(shown)) - Counter(_SPELLED_OUT.findall(text))


def commands_in(text: str) -> Iterator[str]:
    """A code span is one only if it reads as a program with arguments, or is to be run."""
    language: str | None = None  # of the open fence
    for line in plain(text).split("\n"):
        if fence := _FENCE.match(line):
            language = fence[1].lower() if language is None else None
        elif language is None:
            yield from _in_prose(line)
        elif (code := " ".join(line.split())) and not code.startswith("#"):
            if language in _SHELLS or _COMMAND.match(code):
                yield code
            else:
                yield from _in_prose(code)


def _in_prose(line: str) -> Iterator[str]:
    for span in _SPAN.finditer(line):
        code, start = " ".join(span[1].split()), span.start()
        cue = _TOLD_TO_RUN.search(line, max(start - _LONGEST_CUE, 0), start)
        if code and (cue or _COMMAND.match(code) or _IN_PROSE.search(code)):
            yield code
    yield from (match[0].strip() for match in _IN_PROSE.finditer(_SPAN.sub("`", line)))
