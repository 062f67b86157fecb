"""Where a text names another memory, and says that it is replaced, wrong or settled."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from recollate.files.links import loose_key
from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.prose import Passage, blocks

# A link, a file's name, or a name of three words or more.
_NAME = re.compile(
    r"\[\[([^\[\]|#]{1,200}+)[^\[\]]{0,200}+\]\]|\[[^\[\]]{0,200}+\]\(([^()\s]{1,300}?\.md)\)"
    r"|(?<![\w.-])`?([\w-]{1,200}+\.md|[A-Za-z\d]++(?:[-_][A-Za-z\d]++){2,20}+)`?"
)
_REPLACES = cues.Cue("""
    supersedes, supersede, superseding, replaces, obsoletes, overrides, reverses, overturns,
    ersetzt, remplace, reemplaza, sustituye, substitui, sostituisce, заменяет, 取代, 替代""")
_CORRECTS = cues.Cue("""
    corrects, correcting, correction to, correction of, amends, revises, retracts, refutes,
    invalidates, disproves, contradicts, contrary to, korrigiert, widerlegt, corrige, corregge,
    исправляет, 更正, 纠正, 推翻""")
_SETTLES = cues.Cue("resolves, closes, fixes, behebt, résout, resuelve, 解决了, 修复了")
_REPLACED_BY = cues.Cue("""
    superseded by, replaced by, corrected by, corrected in, reversed by, reversed in, obsoleted by,
    overridden by, resolved by, resolved in, fixed in, ersetzt durch, remplacé par,
    reemplazado por, substituído por, sostituito da""")
_IS_OUTDATED = re.compile(
    r"(?i)\b(?:(?:is|are)\s(?:now|thus|therefore)|has\s(?:since\s|now\s)?been|is|are|was|were|now)"
    r"[\s*]++(?:(?:partly|partially|now)\s)?(?:stale|outdated|out.of.date|obsolete|superseded|wrong"
    r"|incorrect|reversed|retracted|overturned|refuted|moot)\b"
    r"|\bno longer (?:holds?|appl|true|accurate|valid|current|correct)"
    r"|^[\s(—–-]++(?:superseded|stale|obsolete|outdated)\s*+(?:[).,;]|$)"
    r"|\b(?:ist veraltet|ist überholt|est obsolète|está obsolet[oa]|ya no aplica|устарел)"
    r"|は古い|は誤り|を(?:置き換え|上書き|訂正|撤回)|は廃止"
    r"|已过时|已作废|已失效|有误|[을를] ?(?:대체|정정)|폐기"
)
_SINCE = r"(?:now|since|already|later|subsequently)"
_MENDED = r"(?:fixed|resolved|closed|done|implemented|shipped|landed|addressed|corrected|merged)\b"
_IS_SETTLED = re.compile(
    rf"(?i)\b{_SINCE}\s(?:been\s)?\**{_MENDED}|\b(?:is|are|been)\s\**(?:fixed|resolved|closed)\b"
    r"|は(?:解決|修正|対応|解消)済|已(?:修复|解决)|해결됨|해결됐|수정됨"
)
_REFERS_BACK = re.compile(r"\W*+(?:That|It|Those|Both)\b")
_ANY = (_REPLACES, _CORRECTS, _SETTLES, _REPLACED_BY, cues.RETRACTED, cues.TAKEN_BACK, cues.DONE)
_OTHER_WORDS = cues.Cue("addressed, moot, 置き換え, 上書き, 訂正, 已失效, 대체, 정정, 해결됐")
_ASIDE = cues.Cue("see, related, cf, also, unlike, like, per, because, siehe, voir, 参照, 関連")
_IN_PART = re.compile(r"['’]s|\s*+(?:(?:for|on|as|in|only|where)\b|[中的里§])")
_CONDITION = re.compile(r"(?i)\b(?:if|whether|when|once|unless|until)\b[^,;:]{0,40}\Z")
_LIST_GAP = re.compile(r"(?:[\s,+&/、]|\band\b)*+")
_REACH = 90  # characters between a name and the words about it


class Verdict(Enum):
    REPLACED = auto()  # as a whole
    CORRECTED = auto()
    REVERSED = auto()
    SETTLED = auto()
    PASSED = auto()  # the work has gone on since
    SUCCESSOR = auto()  # the named memory outdates this text


@dataclass(frozen=True)
class Mention:
    key: str
    verdict: Verdict
    passage: Passage


def names_in(text: str) -> set[str]:
    return {_key(match) for match in _NAME.finditer(text)}


@sparse_text_cache
def mentions(text: str) -> tuple[Mention, ...]:
    if not (present := [cue for cue in (*_ANY, _OTHER_WORDS) if cue.may_be_in(text)]):
        return ()
    found: dict[tuple[str, Verdict], Mention] = {}
    for block in blocks(text):
        if not (any(cue.may_be_in(block.prose) for cue in present) and _NAME.search(block.text)):
            continue
        for at, sentence in enumerate(block.sentences):
            for keys, before, after in _named(sentence):
                said = sentence
                verdict = _verdict(before, after)
                if verdict is None and len(after.strip()) < 4:
                    for later in block.sentences[at + 1 : at + 3]:
                        if not _REFERS_BACK.match(later.prose) or "[[" in later.text:
                            break
                        if verdict := _verdict("", later.prose):
                            said = block.part(said.start - block.start, later.end - block.start)
                            break
                if verdict:
                    for key in keys:
                        found.setdefault((key, verdict), Mention(key, verdict, said))
    return tuple(found.values())


def _key(match: re.Match[str]) -> str:
    return loose_key((match[1] or match[2] or match[3]).rpartition("/")[2].strip())


def _named(sentence: Passage) -> list[tuple[list[str], str, str]]:
    """Each run of names, with the words on either side up to the next link."""
    runs: list[list[re.Match[str]]] = []
    for match in _NAME.finditer(sentence.text):
        if runs and _LIST_GAP.fullmatch(sentence.text, runs[-1][-1].end(), match.start()):
            runs[-1].append(match)
        else:
            runs.append([match])
    named = []
    for run in runs:
        start, end = run[0].start(), run[-1].end()
        left, right = sentence.text.rfind("]]", 0, start), sentence.text.find("[[", end)
        before = sentence.prose[max(left, 0) : start]
        after = sentence.prose[end : right if right >= 0 else None]
        named.append(([_key(match) for match in run], before, after))
    return named


def _verdict(before: str, after: str) -> Verdict | None:
    if (gap := _gap(_REPLACED_BY, before)) is not None and len(gap.split()) <= 3:
        return Verdict.SUCCESSOR
    if (gap := _gap(_REPLACES, before)) is not None:
        is_whole = len(gap.split()) <= 2 and not _IN_PART.match(after)
        return Verdict.REPLACED if is_whole else Verdict.CORRECTED
    if _gap(_CORRECTS, before) is not None:
        return Verdict.CORRECTED
    if (gap := _gap(_SETTLES, before)) is not None and re.fullmatch(
        r"\W*+|.*\b(?:in|from|of)\W*+", gap
    ):
        return Verdict.SETTLED
    if _CONDITION.search(before):
        return None
    for pattern, verdict in ((_IS_OUTDATED, Verdict.CORRECTED), (_IS_SETTLED, Verdict.SETTLED)):
        if (match := pattern.search(after)) and match.start() < _REACH:
            between = after[: match.start()]
            if not (cues.HEDGE.search(between) or re.search(r"[;:]|\s[—–]\s.{30}", between)):
                return verdict
    return None


def _gap(cue: cues.Cue, before: str) -> str | None:
    """The words from the cue to the name, if the name is the cue's object."""
    for match in cue.matches(before)[-1:]:
        gap, lead = before[match.end() :], " ".join(before[: match.start()].split()[-3:])
        is_aside = _ASIDE.search(gap) or re.search(r"[;(（]|\s[—–]\s|^\W*+(?:and|or|but)\b", gap)
        if len(gap) < _REACH and not is_aside and not cues.HEDGE.search(lead):
            return gap
    return None
