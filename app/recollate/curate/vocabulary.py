"""The words that weigh more, or less, than others when two claims are compared."""

import re

# -ies, -ing, -ys, -ed, -es, -y, -e and -s, the longest that leaves three letters. They are read
# backwards, so that the search can leap from one word's end to the next. "Class" and "https" stay.
_ENDING = re.compile(r"\0(?:sei|gni|sy|de|se|y|e|s(?!s|ptth))(?=[a-z]{3})")


def stem(word: str) -> str:
    return _ENDING.sub("\0", "\0" + word[::-1])[:0:-1]


def stem_each(words: list[str]) -> list[str]:
    """In one pass. No word may hold a NUL."""
    return stem("\0".join(words)).split("\0") if words else []


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


NEGATIONS = _stems(
    "not no never none nothing without avoid stop stopped nicht nie kein keine pas jamais nunca"
    " não не нет 不 没 沒 未 勿 禁 别 않 없 말"
)
UNCOUNTED = NEGATIONS | _stems(
    "a an the this that these those it its is are be been being do does please just also very"
    " really of for and we our us you your i my me to in on at by with as from so then there here"
    " which when was were has have had get gets will would should must can ca wo need needs always"
    " every each all any make sure"
)
# A rewording swaps these freely. Any other word in another's place may be a new value.
PLAIN = _stems(
    "use used uses using prefer prefers like likes want wants expect require run running execute"
    " call called name named known create leave produce cause give go goes happen occur take keep"
    " kept store stored live located found sit put hold contain include ensure remember because"
    " since via through during within inside whenever while user project repo repository codebase"
    " currently now normally usually generally"
)
VALUES = _stems(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june"
    " july august september october november december before after enabled disabled allowed"
    " forbidden banned required optional true false off first last left right above below min max"
    " exclude public private one two three four five six seven eight nine ten only"
    " 一 二 三 四 五 六 七 八 九 十 前 后 後"
)
# What stands on either side of one of these cannot change places.
PIVOTS = _stems("not never over than instead before after to into")
TAKING_BACK = re.compile(
    r"no longer|not true|any ?more"
    r"|\b(?:wrong|incorrect|untrue|outdated|obsolete|correction|instead)\b"
)
