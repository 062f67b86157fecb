"""Claims that a text quotes in order to take them back, and where they still stand."""

import re

from recollate.files.prose import FILLER
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.prose import Passage, blocks

_QUOTED = re.compile(
    r"\"([^\"]{4,240}+)\"|“([^“”]{4,240}+)”|「([^「」]{3,120}+)」|«([^«»]{4,240}+)»"
)
_VERDICT_REACH = 45
_BREAK = re.compile(r"[;:,—\"“]|\b(?:and|but|because|which|when|if)\b")
_WORD = re.compile(r"[^\W_\u3040-\u9fff\uac00-\ud7af]++|[^\W_]")
_MOST_READ = 50_000
_RUN = 3  # words


def retracted_in(sentence: Passage) -> str:
    """The last quotation that is followed by a verdict such as "was wrong"."""
    for match in reversed(list(_QUOTED.finditer(sentence.text))):
        after = _BREAK.split(sentence.prose[match.end() :][:_VERDICT_REACH], maxsplit=1)[0]
        if sentence.prose[match.start()] != FILLER and cues.TAKEN_BACK.search(after):
            return match[match.lastindex or 0]
    return ""


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def stating(text: str, claim: str, *, whole: bool = False) -> Passage | None:
    """The first sentence that still makes the claim."""
    sentences = (each for block in blocks(text[:_MOST_READ]) for each in block.sentences)
    standing = (each for each in sentences if not cues.TAKEN_BACK.search(each.prose))
    return next(
        (s for s in standing if "~~" not in s.text and states(s.text, claim, whole=whole)), None
    )


def states(text: str, claim: str, *, whole: bool = False) -> bool:
    """Whether `text` says it in its own voice, word for word or, unless `whole`, nearly so."""
    own = _QUOTED.sub(" ", text)
    words, spoken = words_in(claim), f" {' '.join(words_in(own))} "
    if len(words) < 2:
        return False
    if whole:
        return f" {' '.join(words)} " in spoken
    run = min(max(_RUN, len(words) // 2), len(words))
    runs = (" ".join(words[at : at + run]) for at in range(len(words) - run + 1))
    if any(f" {each} " in spoken and telling_words(each) for each in runs):
        return True
    wanted = telling_words(claim)
    return len(wanted) >= _RUN and wanted <= telling_words(own)
