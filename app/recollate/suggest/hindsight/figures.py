"""Counts, shares and versions in a summary that its text has moved on from."""

import re
from collections.abc import Iterator

from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.prose import DATE, Passage, blocks

_NUMBER = r"\d{1,3}(?:,\d{3})++|\d{1,6}+(?:\.\d{1,3}+)?+"
_FIGURE = re.compile(
    rf"(?<![\w.,#/:<>≤≥=–-])(?P<number>{_NUMBER})\+?"
    r"(?:\s?(?P<share>%)|(?:/\d{1,6})?\s(?P<noun>[a-z]{3,20}s|passing|passed)\b|\s?(?P<counter>[个件個개]\w))"
    r"|\b(?P<v>v)(?P<version>\d{1,3}\.\d{1,3}\.\d{1,3})\b"
)
_LABELLED = re.compile(rf"\b(?P<noun>[A-Za-z]{{3,20}}s)\**:\**\s(?P<number>{_NUMBER})\b")
# Such a share is worked out from the text's figures, and is none of them.
_DIFFERENCE = re.compile(r"(?i)\b(?:reduc|sav|increas|drop|gain|faster|slower|less|fewer|more)")
_ANY_NUMBER = re.compile(r"\d++(?:[.,]\d++)*+")
_MEASURES = {"seconds", "minutes", "hours", "days", "weeks", "months", "years", "bytes", "times"}
_SMALL = 10  # a summary often counts so few by itself
_ROUNDING = 0.05


def moved_on(summary: Passage, text: str) -> Iterator[Passage]:
    """The sentences with another figure for what the summary counts, if none has the summary's."""
    stated = [
        (c, *each) for c in summary.clauses for each in _figures(c.text) if _is_telling(*each)
    ]
    stated = [each for each in stated if each[1] != "%" or not _DIFFERENCE.search(each[0].text)]
    if not stated:
        return
    held = {each.replace(",", "") for each in _ANY_NUMBER.findall(DATE.sub(" ", text))}
    sentences = (each for block in blocks(text) for each in block.sentences)
    figures = [(sentence, *each) for sentence in sentences for each in _figures(sentence.text)]
    for clause, unit, value in stated:
        others = [(sentence, other) for sentence, its, other in figures if its == unit]
        if value in held or any(_is_rounded(value, other, clause.text) for _, other in others):
            continue
        about = telling_words(clause.text) - telling_words(unit)
        for sentence, other in others:
            if _may_follow(unit, value, other) and about & telling_words(sentence.text):
                yield sentence


def _figures(text: str) -> Iterator[tuple[str, str]]:
    """Each with its unit."""
    for match in _FIGURE.finditer(text):
        unit = match["share"] or match["noun"] or match["counter"] or match["v"]
        yield unit, (match["number"] or match["version"]).replace(",", "")
    for match in _LABELLED.finditer(text):
        yield match["noun"].lower(), match["number"].replace(",", "")


def _is_telling(unit: str, value: str) -> bool:
    return unit == "v" or (float(value) >= _SMALL and unit not in _MEASURES and value != "100")


def _is_rounded(value: str, other: str, summary: str) -> bool:
    if value.count(".") > 1:
        return False
    if f"{value}+" in summary:
        return float(other) >= float(value)
    is_rough = value.endswith("0") or "." in other or f"~{value}" in summary
    return is_rough and abs(float(value) - float(other)) <= _ROUNDING * float(value)


def _may_follow(unit: str, value: str, other: str) -> bool:
    """Versions only rise, and a count below the summary's may be of a part."""
    if unit == "v":
        return [*map(int, other.split("."))] > [*map(int, value.split("."))]
    return unit == "%" or float(other) > float(value)
