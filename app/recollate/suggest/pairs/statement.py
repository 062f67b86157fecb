"""A text as the comparisons read it: its sentences, and what each affirms and denies."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, filterfalse
from sys import intern

from recollate.suggest.likeness import CJK, CJK_CHARACTER
from recollate.suggest.pairs.lexicon import BANS, DENIALS, is_filler, term_of
from recollate.suggest.pairs.timing import LEADING_DATE

Terms = frozenset[str]

_BRIEF = 600  # characters of a body that says one thing
_SPEAKS_FOR_ITSELF = 6  # terms
_LONGEST_LEAD = 320
_LONGEST_READ = 64_000
_MOST_WORDS_KNOWN = 150_000
_BREAK = re.compile(
    r"[.!?。！？\n](?:(?<=[.!?])[*_\"')]{0,4}\s+|(?<=[。！？])"
    r"|(?<=\n)[ \t>]*+(?:\n|[-*+•] |\d{1,3}[.)] |(?=#{1,6} |\||\*\*|```)))"
)
_HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)
_REASONS = re.compile(r"^\W{0,4}(?:why|how to apply|reason)\W{0,3}:", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(
    rf"[{CJK}]+|\d+(?:[.:-]\d+)*|(?<![\w-])-\^?[a-z]\b|[^\W_{CJK}]+[+#]*"
    r"|[<>≤≥≠✅❌]|!=|[,;:(—、](?![a-z\d/])"
)
_PAUSES = frozenset((",", ";", ":", "(", "—", "、", "because", "so", "but", "since", "until"))
_SPELLINGS = {"n't": " not", "n’t": " not", "no longer": "not", "end-to-end": "e2e"}
_SPELLINGS |= {f"{side}{gap}end": f"{side}end" for side in ("front", "back") for gap in "- "}
_SPELLINGS |= {"pull request": "pr", "sign-off": "signoff"}
_IN_NUMBER = re.compile(r",(?<=\d,)(?=\d{3}\b)|:00\b")
# "Before a commit, test" says "test before a commit".
_FRONTED = re.compile(r"^((?:before|after) [^,]{1,80}+), ([^,]+)$")
_CODE = re.compile(r"`([^`\n]{2,80})`")
_CAPITAL_OPTION = re.compile(r"-(?<![\w-]-)(?=[A-Z]\b)")  # `-D` is not `-d`
_LIST_MARK = re.compile(r"\s*+(?:[-*+•] +)?")
_DENIAL, _BAN = "¬", "⊘"
_MARKS = _PAUSES | {_DENIAL, _BAN}
_NONE: Terms = frozenset()
# Chinese denies what follows. Japanese and Korean deny at the end of the clause.
_CJK_DENIAL = re.compile("(不要|不能|不得|不|没有|没|勿|禁止|ない|ません|なく|않|금지|안 ?된|없)")
_KANA_ONLY = re.compile(r"[\u3040-\u309f]+|[的了]")


@dataclass(frozen=True, slots=True)
class Sentence:
    source: str = field(repr=False)  # what it stands in; a copy of each would double the room
    offset: int
    length: int
    terms: tuple[str, ...]  # in order, without filler and without the words that deny
    denied: Terms

    @property
    def text(self) -> str:
        return self.source[self.offset : self.offset + self.length]

    @property
    def is_negative(self) -> bool:
        return bool(self.denied)


@dataclass(frozen=True)
class Statement:
    name: str
    description: str
    body: str

    @property
    def is_brief(self) -> bool:
        return len(self.body) <= _BRIEF

    @cached_property
    def lead(self) -> str:
        """What it claims: its first paragraph, without the reasons."""
        start = _HEADING.sub("", self.body[: 4 * _LONGEST_LEAD]).strip()
        claim = _REASONS.split(start)[0].partition("\n\n")[0] or start
        return " ".join(claim.replace("**", "").split())[:_LONGEST_LEAD] or self.description

    @property
    def is_lead_and_reasons(self) -> bool:
        claim, *reasons = _REASONS.split(self.body)
        return bool(reasons) and " ".join(claim.replace("**", "").split()) == self.lead

    @property
    def summary(self) -> str:
        return self.description[:_LONGEST_LEAD] or self.lead

    @property
    def whole(self) -> str:
        """Its summary and the start of its body, reasons included."""
        start = " ".join(self.body[: 4 * _LONGEST_LEAD].replace("**", "").split())
        return f"{self.summary.rstrip('.')}. {start[:_LONGEST_LEAD]}"

    @property
    def gist(self) -> str:
        return f"{self.summary.rstrip('.')}. {self.lead}" if self.description else self.lead

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Of its body, as far as that is read."""
        return sentences_in(self.body[:_LONGEST_READ])

    @property
    def is_read_whole(self) -> bool:
        return len(self.body) <= _LONGEST_READ

    @cached_property
    def claims(self) -> list[Sentence]:
        """Its summary, then the sentences of its lead."""
        return [read_sentence(self.summary), *sentences_in(self.lead)]

    @property
    def words(self) -> list[str]:
        """All its terms but those of its name."""
        is_summary = 0 < len(self.description) <= _LONGEST_LEAD
        summary = self.claims[0] if is_summary else read_sentence(self.description)
        return list(chain.from_iterable(each.terms for each in (summary, *self.sentences)))

    @cached_property
    def code(self) -> Terms:
        return frozenset(_CODE.findall(self.body[:_LONGEST_READ]))

    @cached_property
    def wording(self) -> bytes | str:
        """Equal for bodies that differ only in case, layout, filler and word endings."""
        if not self.is_read_whole:
            return self.body
        said = [(each.terms, sorted(each.denied)) for each in self.sentences]
        # A body such as "Port 80" may be two facts under two descriptions.
        is_plain = sum(len(terms) for terms, _ in said) >= _SPEAKS_FOR_ITSELF
        subject = is_plain or (self.claims[0].terms, sorted(self.claims[0].denied))
        return hashlib.sha256(repr((said, sorted(self.code), subject)).encode()).digest()

    @cached_property
    def term_count(self) -> int:
        """Of different ones."""
        return len(set(self.words))

    @cached_property
    def pattern(self) -> int:
        """Equal for texts that differ only in their numbers."""
        return hash((bool(self.denied), *[term for term in self.words if not term[0].isdigit()]))

    @cached_property
    def named(self) -> tuple[str, ...]:
        return read_sentence(self.name.replace("-", " ")).terms

    @cached_property
    def affirmed(self) -> Terms:
        return frozenset(term for claim in self.claims for term in claim.terms) - self.denied

    @cached_property
    def denied(self) -> Terms:
        """What its claims only ever deny."""
        affirmed = {term for each in self.claims for term in each.terms if term not in each.denied}
        return frozenset(term for claim in self.claims for term in claim.denied) - affirmed


def sentences_in(text: str) -> list[Sentence]:
    found = (Sentence(text, at, len(piece), *_read(piece)) for at, piece in _pieces(text))
    return [sentence for sentence in found if sentence.terms]


def read_sentence(text: str) -> Sentence:
    return Sentence(text, 0, len(text), *_read(text))


def _read(text: str) -> tuple[tuple[str, ...], Terms]:
    """Its terms, and those of them that it denies."""
    spelled = _CAPITAL_OPTION.sub("-^", unicodedata.normalize("NFKC", text)).casefold()
    for written, meant in _SPELLINGS.items():
        spelled = spelled.replace(written, meant)
    if dated := LEADING_DATE.match(spelled):
        spelled = spelled[dated.end() :]
    if fronted := _FRONTED.match(spelled):
        spelled = f"{fronted[2]}, {fronted[1]}"
    marked = list(chain.from_iterable(map(_terms_in, spelled.split())))
    if _MARKS.isdisjoint(marked):
        return tuple(marked), _NONE
    terms = tuple(filterfalse(_MARKS.__contains__, marked))
    denied = _denied(marked) if _DENIAL in marked or _BAN in marked else _NONE
    return terms, denied


def _denied(marked: list[str]) -> Terms:
    terms: list[str] = []
    denied: set[str] = set()
    clause, is_denying = 0, False
    for term in marked:
        if term in _PAUSES:
            clause, is_denying = len(terms), False
        elif term == _DENIAL:
            is_denying = True
        elif term == _BAN:
            denied.update(terms[clause:])
            is_denying = True
        else:
            terms.append(term)
            if is_denying:
                denied.add(term)
    if is_denying and not denied:  # as in "… but staging is not"
        denied.update(terms[-1:])
    return frozenset(denied)


def is_number(term: str) -> bool:
    return term[0].isdigit()


class _TermsIn(dict[str, tuple[str, ...]]):
    """By what stands between two spaces. It is asked for every word, so `lru_cache` is too slow."""

    def __missing__(self, unspaced: str) -> tuple[str, ...]:
        if len(self) >= _MOST_WORDS_KNOWN:
            self.clear()
        words = _WORD.findall(_IN_NUMBER.sub("", unspaced))
        terms = self[unspaced] = tuple(chain.from_iterable(map(_terms_of, words)))
        return terms


_known_words = _TermsIn()
_terms_in = _known_words.__getitem__


def forget_words() -> None:
    """They only speed up the reading of many texts."""
    _known_words.clear()


def _terms_of(word: str) -> tuple[str, ...]:
    if word in _PAUSES:
        return (word,)
    if word in DENIALS or word in BANS:
        return (_DENIAL if word in DENIALS else _BAN,)
    if not CJK_CHARACTER.match(word):
        term = term_of(word.lstrip("0") or word if word.isdigit() else word)
        return () if is_filler(word) else (intern(term),)
    # Pairs of characters, made as if the denial were not there, so that both texts have the same.
    plain, marks = "", {}
    for at, part in enumerate(_CJK_DENIAL.split(word)):
        if at % 2:
            marks[len(plain)] = _DENIAL if part[0] in "不没勿" else _BAN
        else:
            plain += _KANA_ONLY.sub(" ", part)
    terms = []
    for at in range(len(plain) + 1):
        if at in marks:
            terms.append(marks[at])
        pair = plain[at : at + 2].rstrip()
        if pair[:1].strip() and (len(pair) == 2 or not plain[at - 1 : at].strip()):
            terms.append(pair)
    return tuple(terms)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for stop, following in [*(gap.span() for gap in _BREAK.finditer(text)), (len(text), 0)]:
        piece = text[start : stop + 1].removesuffix("\n")
        if not piece[:1].isalpha():
            piece = _LIST_MARK.sub("", piece, count=1)
        yield text.find(piece, start), piece.rstrip()
        start = following
