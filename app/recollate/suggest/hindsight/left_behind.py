"""Word of how work stands, which the other memories have long since passed.

Such a note is seldom contradicted in so many words. Its date or its stage gives it away.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.store.ranking import DAY
from recollate.suggest.caches import recent_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.names import telling_words
from recollate.suggest.hindsight.progress import finished, open_matters
from recollate.suggest.hindsight.prose import (
    DATE,
    Passage,
    date_in,
    last_written,
    sentences_with,
)
from recollate.suggest.hindsight.quoting import nearest_sentence, said_by
from recollate.suggest.hindsight.settled import Match
from recollate.suggest.hindsight.stages import Stage, last_stages
from recollate.suggest.note import Note

_DAYS_UNDER_WAY = 5  # after which "next" or "in progress" has run its course
_DAYS_OPEN = 14  # the same for any other open matter in a status
_MOST_WITNESSES = 30
_FEWEST_SHARED = 3  # words that are not common in the scope
_LONGEST_LIST = 1_000
_NO_EFFORT = telling_words("project phase stage wave epic session status plan progress done")
_STATUS = cues.Cue("""
    as of, status, state, progress, stand, estado, état, stato, статус,
    現在, 時点, 状況, 進捗, 截至, 当前, 进度, 状态, 현재, 기준, 현황""")
_UNDER_WAY = cues.Cue("""
    is next, are next, next up, up next, next step, next steps, in progress, wip,
    not started, unmerged, not merged, not yet merged, not yet committed,
    in arbeit, en cours, en curso, em andamento, in corso, в работе,
    対応中, 作業中, 進行中, 进行中, 下一步, 진행 중, 진행중""")
_DAY_IN_NAME = re.compile(r"\b20\d\d-?[01]\d-?[0-3]\d\b")
_SNAPSHOT = re.compile(r"\b(?:state|status|snapshot|handoff|handover|progress|estado|stand)\b")
_AS_OF = re.compile(r"(?i)\b(?:as of|until)\s(?=phase|sprint|iter|milestone|M\d)")


@dataclass(frozen=True)
class _Report:
    date: float
    note: Note
    said: Passage


def left_behind(notes: list[Note], telling: list[Note]) -> Iterator[Match]:
    """Only the `telling` notes can leave a matter open."""
    waiting = [n for n in telling if _tells_of_work(n) and open_matters(said_by(n))]
    if not waiting:
        return
    reports = sorted(filter(None, map(_last_report, notes)), key=lambda each: each.date)
    furthest, common = _furthest(notes), _common_words(notes) if reports else set()
    latest = {series: (date, note) for series, date, note in _snapshots(notes)}
    for note in waiting:
        found = _by_snapshot(note, latest) or _by_stage(note, furthest)
        if found := found or _by_date(note, reports, common):
            yield found


def _snapshots(notes: list[Note]) -> list[tuple[tuple[int, str], str, Note]]:
    """Files named like `status_2026_09_02`, with their series and their day. Oldest first."""
    found = []
    for note in notes:
        key = note.memory.stem_key
        if (day := _DAY_IN_NAME.search(key)) and _SNAPSHOT.search(key):
            series = note.memory.source_id, key[: day.start()] + key[day.end() :]
            found.append((series, day[0].replace("-", ""), note))
    return sorted(found, key=lambda each: each[1])


def _by_snapshot(note: Note, latest: dict[tuple[int, str], tuple[str, Note]]) -> Match | None:
    for series, day, _ in _snapshots([note]):
        last_day, newer = latest[series]
        if last_day > day:
            claim, _ = open_matters(said_by(note))[0]
            return Match(note, claim, newer, nearest_sentence(newer, claim.prose), True)
    return None


def _tells_of_work(note: Note) -> bool:
    return not note.is_log and note.document.type not in ("user", "feedback")


def _last_report(note: Note) -> _Report | None:
    """Its latest dated word of something done."""
    own_date = note.when if note.is_dated else None
    dated = ((date_in(each.text) or own_date, each) for each, _ in finished(said_by(note)))
    reports = (_Report(date, note, each) for date, each in dated if date)
    return max(reports, key=lambda each: each.date, default=None)


def _by_date(note: Note, reports: list[_Report], common: set[str]) -> Match | None:
    if (written := last_written(note)) is None:
        return None
    text = said_by(note)
    under_way = [sentence for sentence, clause in open_matters(text) if _is_under_way(clause)]
    if not (under_way or any(map(_is_status, sentences_with(text, _STATUS)))):
        return None
    days = _DAYS_UNDER_WAY if under_way else _DAYS_OPEN
    first = bisect_right(reports, written + (days - 0.5) * DAY, key=lambda each: each.date)
    later = reports[max(first, len(reports) - _MOST_WITNESSES) :]
    found = []
    for claim in under_way or [sentence for sentence, _ in open_matters(text)]:
        matter = telling_words(cues.OPEN.without(_with_its_list(claim, text))) - common
        for report in later:
            shared = len(matter & _words(said_by(report.note)))
            # A later status takes over from an earlier "next", in whatever words.
            takes_over = bool(under_way) and _is_status(report.said)
            is_clear = shared >= _FEWEST_SHARED or (takes_over and shared > 0)
            if shared:
                found.append((shared, Match(note, claim, report.note, report.said, is_clear)))
    best = max(found, key=lambda each: (each[1].is_clear, each[0]), default=None)
    return best[1] if best else None


def _is_under_way(claim: Passage) -> bool:
    return bool(_UNDER_WAY.search(claim.prose) or re.search(r"\bNEXT\b", claim.prose))


def _is_status(sentence: Passage) -> bool:
    """Such as "State (2026-05-02): ..."."""
    ends = (match.end() for match in _STATUS.matches(sentence.prose))
    return any(DATE.search(sentence.text[max(end - 20, 0) : end + 30]) for end in ends)


def _with_its_list(claim: Passage, text: str) -> str:
    """ "Next steps:" names its matters below."""
    if not (claim.is_heading or claim.bare.endswith((":", "："))):
        return claim.text
    return claim.text + text[claim.end :][:_LONGEST_LIST].lstrip("\n").partition("\n\n")[0]


@recent_text_cache
def _words(text: str) -> frozenset[str]:
    return frozenset(telling_words(text[:20_000]))


def _common_words(notes: list[Note]) -> set[str]:
    sample = notes[:: len(notes) // _MOST_WITNESSES + 1]
    holders = Counter(word for note in sample for word in _words(said_by(note)))
    return {word for word, count in holders.items() if count > max(3, len(sample) / 3)}


def _furthest(notes: list[Note]) -> dict[str, tuple[Stage, Note, Passage]]:
    """By series, the last stage that a memory calls done."""
    done = (
        (stage, note, sentence)
        for note in notes
        for sentence, clause in finished(said_by(note))
        for stage in last_stages(clause.text)
    )
    return {each[0].series: each for each in sorted(done, key=lambda each: each[0])}


def _by_stage(note: Note, furthest: dict[str, tuple[Stage, Note, Passage]]) -> Match | None:
    if not furthest:
        return None
    for claim, clause in open_matters(said_by(note)):
        if not (_is_under_way(clause) or _AS_OF.search(clause.prose)):
            continue
        for stage in last_stages(clause.text):
            last, newer, news = furthest.get(stage.series, (stage, note, claim))
            if last.is_past(stage) and not _has_done(note, past=stage):
                is_clear = stage.is_of_project or bool(_effort(note) & _effort(newer))
                return Match(note, claim, newer, news, is_clear)
    return None


def _has_done(note: Note, past: Stage) -> bool:
    """Then the open words are its own history."""
    done = (stage for _, clause in finished(said_by(note)) for stage in last_stages(clause.text))
    return any(stage == past or stage.is_past(past) for stage in done)


def _effort(note: Note) -> set[str]:
    return {
        word for word in telling_words(note.memory.name.replace("_", " ")) if word.isalpha()
    } - _NO_EFFORT
