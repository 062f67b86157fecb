"""Sentences that hold only for a while: up to a deadline, or for "today" or "this week"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from recollate.files.prose import FILLER, prose_only
from recollate.suggest.ageing.days import NamedDay, day_at, lowered
from recollate.suggest.phrases import Phrase

_MOST_CUES = 500  # in one text
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DEADLINE = re.compile(
    r"(?<!\w)(?:(?P<until>until|till|bis|jusqu['\u2019](?:au|à|en)|hasta|até|fino al?|до)"
    r"|(?P<due>deadlines?|due|expires?|expiry|no later than|ends|(?:scheduled|planned|slated) for"
    r"|target(?: date|ed for)|frist|date limite|d['\u2019]ici|fecha límite|prazo|entro|дедлайн)"
    r"|(?P<by>by|before|through|thru|avant|antes del?))\b"
)
_DEADLINE_UNSPACED = re.compile("期限|締め?切り?|截止(?:日期|时间)?|마감일?|기한")
_BETWEEN = re.compile(
    r"(?:[\s:\uff1a*`,(]|[はが是为到至于은는]|(?:is|on|of|the|date|end|eod|at least"
    rf"|zum|am|le|el|il|o dia|{_WEEKDAY}|mon|tue|wed|thu|fri|sat|sun)\b){{0,14}}"
)
_DEADLINE_AFTER = re.compile(r"まで|迄|까지|之前|以前|为止|為止|(?<=[日号底])前|截止")
_JUST_AFTER_DAY = re.compile(r"\s?(?:[(\uff08].{1,3}[)\uff09])?[\s*`]*")
_NUMBER = re.compile(r"(?<!\d)\d")
_LONGEST_DAY = 26
# Each with the days after which it has surely passed.
_WHILE = {
    2: r"today|tonight|this (?:morning|afternoon|evening)|heute|aujourd['\u2019]hui|hoy|hoje"
    r"|oggi|сегодня",
    3: r"tomorrow|demain|завтра",
    9: rf"this week(?:end)?|(?:until|till|this) {_WEEKDAY}|diese woche|cette semaine|esta semana"
    r"|questa settimana|этой неделе",
    16: rf"next (?:week|{_WEEKDAY})|nächste woche|semaine prochaine|próxima semana",
    31: r"this (?:month|sprint)|diesen monat|ce mois-ci|este mes|este mês|этом месяце",
    92: r"this quarter|next (?:month|sprint)",
}
_WHILE_UNSPACED = {
    2: "今日|本日|今夜|今天|今晚|오늘",
    3: "明日|明天|내일",
    9: "今週|本周|这周|本週|這週|이번 ?주",
    16: "来週|下周|下週|다음 ?주",
    31: "今月|本月|这个月|이번 ?달",
}
_PASSING = re.compile(rf"(?<!\w)(?:{'|'.join(_WHILE.values())})\b(?!['\u2019]s|-)")
_PASSING_UNSPACED = re.compile("|".join(_WHILE_UNSPACED.values()))
_SHORT_LIVED = re.compile(
    r"\b(?:quota|credits|(?:short|low) on|(?:running|ran) out|(?:rate|usage)[ -]limit\w*|sick|away"
    r"|out of (?:the )?office|ooo|vacation|holiday|on leave|travell?ing|on[ -]call|(?:is|are) down"
    r"|outage|offline|unavailable|maintenance|frozen|freeze|paused|on hold|hold off|busy|tired"
    r"|in a (?:hurry|rush)|temporar\w+|deadline|due|demo|for today|rest of (?:today|the day)"
    r"|today only|urlaub|krank|kontingent|congés?|vacaciones|cuota|férias|отпуск\w*|квот\w+)\b"
    r"|クォータ|残り|不足|休み|休暇|不在|停止|凍結|障害|だけ|控え"
    r"|配额|额度|请假|休假|暂停|冻结|维护|暂时"
    r"|할당량|쿼터|부족|휴가|중단|동결|점검"
)
_OVER = re.compile(
    r"\b(?:was|were|had|did|didn['\u2019]t|used to|lasted|ran|stayed|remained|took|went|met|missed"
    r"|passed|expired|ended|lifted|as of|war|waren|wurden?|étai(?:t|ent)|estuvo|fue|foi"
    r"|был[аио]?)\b|\[x\]|✅"
    r"|(?:でした|ました|だった|ていた|[しっれ]た)(?:[。、が]|$)"
    r"|済み|已经|已于|曾|[했었였았됐]"
)
_DONE = re.compile(
    r"(?<!be )(?<!get )(?<!is )(?<!are )\b(?:done|shipped|fixed|merged|completed|finished|landed"
    r"|delivered|released|resolved|added|created|written|found|verified|confirmed"
    r"|worked|used)\b"
)
# A verb in the past with its object, which "deploys blocked until" lacks.
_NARRATED = re.compile(
    r"\b(?:said|held|kept|wrote|sent|got|made|gave|told|thought|stood|came|broke|saw|sat|lay"
    r"|(?<!has )(?<!have )[a-z]{2,}[^e\W]ed (?:the|an?|its?|no|every|all|this|these))\b"
)
_CLAUSE = re.compile(r'[:,;"“—]|\b(?:that|to|so|but|and|not)\b')
_OBLIGED = re.compile(
    r"\b(?:must|needs?|should|ha(?:s|ve) to|will|wants?|aims?|goal|ship|finish|complete|submit"
    r"|deliver|renew|migrate|rotate|send|do not|don['\u2019]t|never|no|frozen|freeze"
    r"|hold|avoid|valid|away|leave|doit|faut|debe|hay que)\b"
)
_OF_DATA = re.compile(
    r"\b(?:data|rows|records|logs|events|entries|invoices|orders|history|covers?|from|between|since"
    r"|created|dated|older)\b|データ|ログ|から|数据|日志|데이터|로그|부터"
)
_EXAMPLE = re.compile(r"\b(?:e\.g|for example|such as|relative dates?|every|each|whenever)\b")
_QUOTES = "\"'“”「」«»"


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    until: NamedDay | int  # or so many days after it was written
    is_clear: bool  # else the words have other senses too


def claims_in(text: str) -> tuple[Claim, ...]:
    lower = lowered(text)
    found = [*_deadlines(text, lower), *_passing_states(text, lower)]
    prose = prose_only(text) if found else text
    # A date may stand in backticks, but then the word before or after it does not.
    in_prose = (c for c in found if prose[c.start] != FILLER or prose[c.end - 1] != FILLER)
    return tuple(sorted(in_prose, key=lambda claim: claim.start))


def _deadlines(text: str, lower: str) -> Iterator[Claim]:
    for cue, start, end, day in islice(_days_with_cues(lower), _MOST_CUES):
        phrase = Phrase(text, start, end)
        around = phrase.around.lower()
        if _is_no_claim(phrase, around) or _DONE.search(phrase.before.lower()):
            continue
        is_obliged = bool(_OBLIGED.search(around) or _SHORT_LIVED.search(around))
        if cue == "by":  # which also tells what is so of older things
            is_deadline = is_obliged and not _OF_DATA.search(phrase.before.lower())
        else:
            is_deadline = cue == "due" or is_obliged or not _OF_DATA.search(around)
        if is_deadline:
            yield Claim(start, end, day, is_clear=not _is_narrated(phrase))


def _days_with_cues(lower: str) -> Iterator[tuple[str, int, int, NamedDay]]:
    for cue in chain(_DEADLINE.finditer(lower), _DEADLINE_UNSPACED.finditer(lower)):
        between = _BETWEEN.match(lower, cue.end())
        if between and (day := day_at(lower, between.end())):
            yield cue.lastgroup or "due", cue.start(), day.end, day
    if lower.isascii():
        return
    for cue in _DEADLINE_AFTER.finditer(lower):
        for number in _NUMBER.finditer(lower, max(0, cue.start() - _LONGEST_DAY), cue.start()):
            day = day_at(lower, number.start())
            if day and _JUST_AFTER_DAY.fullmatch(lower, day.end, cue.start()):
                yield "by" if cue[0] == "以前" else "until", number.start(), cue.end(), day
                break


def _passing_states(text: str, lower: str) -> Iterator[Claim]:
    matches = chain(_PASSING.finditer(lower), _PASSING_UNSPACED.finditer(lower))
    for match in islice(matches, _MOST_CUES):
        phrase = Phrase(text, *match.span())
        around = phrase.around.lower()
        is_mentioned = phrase.before[-1:] in _QUOTES and phrase.after[:1] in _QUOTES
        if (is_mentioned and phrase.before) or _is_no_claim(phrase, around):
            continue
        spans = (*_WHILE.items(), *_WHILE_UNSPACED.items())
        days = next(days for days, words in spans if re.fullmatch(words, match[0]))
        is_short_lived = bool(_SHORT_LIVED.search(phrase.sentence.lower()))
        # "Today" mostly means "as the code stands", and "tomorrow" "some day".
        if is_short_lived or (days > 3 and not _DONE.search(around)):
            yield Claim(*match.span(), days, is_short_lived or bool(_OBLIGED.search(around)))


def _is_narrated(phrase: Phrase) -> bool:
    clause = _CLAUSE.split(" ".join(phrase.before.lower().split()))[-1]
    return bool(_NARRATED.search(clause)) and not _OBLIGED.search(clause)


def _is_no_claim(phrase: Phrase, around: str) -> bool:
    return phrase.is_struck or bool(_OVER.search(around) or _EXAMPLE.search(around))
