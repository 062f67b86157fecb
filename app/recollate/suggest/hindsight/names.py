"""What a passage is about: its code names, its pieces of work, and its telling words."""

import re

from recollate.suggest.hindsight.prose import DATE
from recollate.suggest.likeness import terms

_TOKEN = re.compile(r"(?:--|[.@])?[A-Za-z0-9_](?:[A-Za-z0-9_./:@-]{0,120}[A-Za-z0-9_])?")
_CODE_LIKE = re.compile(
    r"^(?:--|[.@])[A-Za-z]|[a-z][A-Z]|\w_\w|[A-Za-z\d]{2}[.:][A-Za-z]{2}|\w/.*[./]"
)
_SPAN = re.compile(r"`([^`\s]{3,80}+)`")
_WORK = re.compile(
    r"(?:\b(?i:PR|MR|issue|bug) ?#?|(?<![\w&])#(?=\d\d))(?P<number>\d{1,5})(?![\da-fA-F]|\.\d)"
    r"|(?<![A-Za-z-])(?P<ticket>(?!(?:UTF|SHA|ISO|RFC|AES|GPT)-)[A-Z]{2,8}-[A-Z]?\d{1,5})(?![\w-]|\.\d)"
    r"|(?P<stage>(?i:\b(?:phase|sprint|milestone|wave|epic|iteration|fase|étape)|フェーズ|阶段)"
    r"[ -]?\d{1,3}(?:\.\d{1,2})?[a-zA-Z]?)(?![A-Za-z\d])"
)
_COMMON = frozenset(
    """the and for with that this from are was were has have had not but its you your can will
    all any one two use used uses using when then than into only also now new see how why what
    which must should does did been being there their they them our out per via each both more
    most some such just still because after before about over under here where while would
    apply note notes memory file files is in on to of it be as at by or an no so we if do""".split()  # noqa: SIM905
)


def tokens(text: str) -> set[str]:
    """Whatever could be a name, so that `PORT` is not found in `PORT_RANGE`."""
    return set(_TOKEN.findall(text))


def whole(name: str) -> re.Pattern[str]:
    before, after = r"(?<![A-Za-z0-9_@-])(?<!\w[./:])", r"(?![A-Za-z0-9_]|[./:@-][A-Za-z0-9_])"
    return re.compile(before + re.escape(name) + after)


def is_code_like(token: str) -> bool:
    return len(token) > 3 and bool(_CODE_LIKE.search(token))


def code_names(text: str) -> set[str]:
    quoted = {token for span in _SPAN.findall(text) for token in tokens(span) if len(token) > 3}
    return quoted | set(filter(is_code_like, tokens(text)))


def pieces_of_work(text: str) -> set[str]:
    """Such as "#12", "PAY-7" and "phase 2"."""
    return {
        f"#{match['number']}"
        if match["number"]
        else match["ticket"] or re.sub(r"[ -]?(?=\d)", " ", match["stage"].lower(), count=1)
        for match in _WORK.finditer(text)
    }


def telling_words(text: str) -> set[str]:
    """Cut short, so that a word's forms are alike."""
    words = (word for word in terms(DATE.sub(" ", text)) if word not in _COMMON)
    return {word.removesuffix("s")[:6] for word in words}
