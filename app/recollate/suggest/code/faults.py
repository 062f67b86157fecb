"""From what the code has lost to the notes that still speak of it as if it were there."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from recollate import limits
from recollate.agents.tool_index import day
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.ranking import DAY
from recollate.store.reasons import Doubt
from recollate.store.tables import Json
from recollate.suggest import fixes
from recollate.suggest.caches import PerText
from recollate.suggest.code.gone import Gone
from recollate.suggest.code.trees import Tree, trees_of
from recollate.suggest.note import Note
from recollate.suggest.phrases import Phrase, quote_of
from recollate.suggest.remedies import replace_mentions
from recollate.suggest.rule import Fault
from recollate.suggest.scope_view import ScopeView

_MOST_TOLD = 3
_MOST_READ = 20  # mentions of one name in one note
_MOST_NAMES = 200
_DATED = re.compile(r"(?<!\d)20\d\d[-/.年]\d\d?[-/.月]\d")


class Past(Protocol):
    """False when the code has lost nothing."""

    def __bool__(self) -> bool: ...
    def look_up(self, written: set[str]) -> dict[str, Gone]: ...


@dataclass(frozen=True)
class _Lapse:
    phrase: Phrase
    gone: Gone


class LostNames:
    """Finds and mends for one kind of name."""

    def __init__(
        self, mentions: Callable[[str], Iterator[Phrase]], past_of: Callable[[Tree], Past]
    ) -> None:
        self._mentions = mentions
        self._past_of = past_of
        self._names_in = PerText(lambda text: tuple({each.words for each in mentions(text)}))

    def find(self, scope: ScopeView) -> Iterator[Fault]:
        told: set[tuple[str | None, str, str]] = set()  # a worktree's copy is not told again
        for tree in scope.once(trees_of):
            if not any(map(self._names_in, tree.notes)) or not (past := self._past_of(tree)):
                continue
            written = {name for note in tree.notes for name in self._names_in(note)}
            memory_files = {os.path.basename(memory.path) for memory in scope.files.values()}
            if not (gone := past.look_up(written - memory_files)):
                continue
            for note in tree.notes:
                if gone.keys().isdisjoint(self._names_in(note)):
                    continue
                digest = note.memory.digest
                place = os.path.relpath(note.memory.path, tree.head.root)
                lapses = self._lapses(note, gone)
                lapses = [e for e in lapses if (digest, place, e.phrase.words) not in told]
                told.update((digest, place, each.phrase.words) for each in lapses)
                # What is sure is not held back by what is not.
                if chosen := [each for each in lapses if not each.gone.is_vague] or lapses:
                    yield _fault(scope, note, chosen)

    def mend(self, plan: Plan, step: Step, evidence: Json) -> None:
        replace_mentions(plan, step, self._mentions, evidence["renamed"])

    def _lapses(self, note: Note, gone: dict[str, Gone]) -> list[_Lapse]:
        phrases: dict[str, list[Phrase]] = {}
        for phrase in self._mentions(note.told):
            if phrase.words in gone:
                phrases.setdefault(phrase.words, []).append(phrase)
        lapses, names = [], set(self._names_in(note))
        for name, every in list(phrases.items())[:_MOST_NAMES]:
            lost, mentions = gone[name], every[:_MOST_READ]
            is_known = lost.today in names or any(each.is_of_the_past for each in mentions)
            if is_known or _is_doubted(note, name, lost):
                continue
            # A dated entry tells what was so on its day.
            timeless = [m for m in mentions if not _DATED.search(f"{m.heading} {m.around}")]
            is_later = (note.memory.stated_date or 0) > lost.removal.time + 2 * DAY
            is_vague = lost.is_vague or not timeless or is_later
            lapses.append(_Lapse((timeless or mentions)[0], replace(lost, is_vague=is_vague)))
        return lapses


def _is_doubted(note: Note, name: str, lost: Gone) -> bool:
    """A person has marked it suspect since."""
    doubts = (reason for reason in note.memory.reasons if reason["doubt"] == Doubt.PERSON)
    return any(name in each["note"] or each["time"] >= lost.removal.time for each in doubts)


def _fault(scope: ScopeView, note: Note, lapses: list[_Lapse]) -> Fault:
    memory, masked = note.memory, scope.guard.masked
    fates = "; ".join(map(_fate, lapses[:_MOST_TOLD]))
    more = f"; and {len(lapses) - _MOST_TOLD} more" if len(lapses) > _MOST_TOLD else ""
    said = masked(f"the project no longer has: {fates}{more}.")
    renamed = {
        each.phrase.words: today
        for each in lapses
        if (today := each.gone.today) and today.isprintable() and masked(today) == today
    }
    quotes = [quote_of(note, each.phrase) for each in lapses[:_MOST_TOLD]]
    offered = [fixes.open_editor(memory, quotes[0].line)]
    if not note.dialect.is_instructions:  # their agents would never see the reason
        offered.insert(0, fixes.suspect(memory, f"It names what {said}"[: limits.NOTE_CHARACTERS]))
    if renamed:
        label = (
            "Follow the renames" if len(renamed) > 1 else f"Change it to {min(renamed.values())}"
        )
        offered.insert(0, fixes.own(label, renamed=renamed))
    return Fault(
        memory,
        [memory.path],
        f"“{memory.name}” names what {said}",
        offered,
        {"names": sorted(each.phrase.words for each in lapses)},
        quotes,
        is_doubtful=lapses[0].gone.is_vague,
    )


def _fate(lapse: _Lapse) -> str:
    removal, today = lapse.gone.removal, lapse.gone.today
    fate = f"renamed to {today}" if today else "removed"
    return f"{lapse.phrase.words}, {fate} on {day(removal.time)} ({removal.commit})"
