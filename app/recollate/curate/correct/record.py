"""Corrections as they are stored, and those of them that still stand."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

from sqlmodel import Session, col, select

from recollate.curate.correct.copies import says_wrong
from recollate.curate.correct.coverage import Coverage
from recollate.curate.correct.fact import Fact, Mode, parse_mode
from recollate.curate.correct.rewording import with_right_fact
from recollate.errors import NotFound
from recollate.store.scopes import mark_all_stale, team_scope
from recollate.store.tables import Change, Correction, Memory, Scope, ScopeKind, Touch

_Claim = tuple[str, str | None]  # its words, and its project


@dataclass(frozen=True)
class Correcting:
    """A correction, be it one that is asked for or one that was made."""

    fact: Fact
    coverage: Coverage
    mode: Mode | None = None
    who: str = "the user"  # to an agent, "You" would be itself


@dataclass(frozen=True)
class Made(Correcting):
    change_id: int = 0
    time: float = 0
    settled: frozenset[str] = frozenset()  # marks of edits that were left out, and of notes sent
    corrected: frozenset[str] = frozenset()  # ids of the files that got the right fact
    touched: frozenset[str] = frozenset()  # with the indexes in which only pointers changed


def store(session: Session, made: Made, author: str) -> None:
    fact = made.fact
    details = {
        "coverage": asdict(made.coverage),
        "mode": made.mode,
        "who": made.who,
        "wordings": list(fact.wordings),
        **{key: sorted(getattr(made, key)) for key in ("settled", "corrected", "touched")},
    }
    texts = {key: getattr(fact, key) for key in ("wrong", "right", "source", "summary")}
    row = Correction(
        change_id=made.change_id, author=author, time=time.time(), details=details, **texts
    )
    session.add(row)
    mark_all_stale(session)


def made_by(session: Session, change_id: int) -> Made:
    row = session.exec(select(Correction).where(Correction.change_id == change_id)).first()
    if row is None:
        raise NotFound(f"Change {change_id} is no correction, or its words have been purged.")
    return _read(row)


def reverted_among(session: Session, change_ids: Collection[int]) -> set[int]:
    """A revert that was itself reverted does not count."""
    query = select(Change.id, Change.reverts).where(col(Change.reverts).is_not(None))
    reverted: set[int] = set()
    since = query.where(Change.id > min(change_ids, default=0))
    for change_id, target in session.exec(since.order_by(col(Change.id).desc())):
        if target and change_id not in reverted:
            reverted.add(target)
    return reverted.intersection(change_ids)


def standing(session: Session, *conditions: Any) -> list[Made]:
    """Oldest first, one for each claim in a project, as later corrections have left it."""
    rows = session.exec(select(Correction).where(*conditions).order_by(col(Correction.id))).all()
    reverted = reverted_among(session, [row.change_id for row in rows]) if rows else set()
    return list(_folded(tuple(_read(row) for row in rows if row.change_id not in reverted)))


@lru_cache(maxsize=2)  # the rules ask for each scope
def _folded(all_made: tuple[Made, ...]) -> tuple[Made, ...]:
    kept: dict[_Claim, Made] = {}
    for later in all_made:
        same = kept.pop(_claim_of(later), None)
        for claim, earlier in [each for each in kept.items() if _may_bear_on(each[1], later)]:
            if after := _after(earlier, later):
                kept[claim] = after
            else:
                del kept[claim]
        kept[_claim_of(later)] = _merged(same, later) if same else later
    return tuple(kept.values())


def _may_bear_on(earlier: Made, later: Made) -> bool:
    """Next to no two corrections do, which this tells in a fraction of the time."""
    old, new = earlier.fact, later.fact
    return old.claim.may_be_in(new.comparable_right) or new.claim.may_be_in(old.comparable_right)


def standing_in(session: Session, scope_id: str) -> list[Made]:
    """In a team, one that changed only a person's own memory is known in no other scope."""
    if team_scope(session) is None:
        return standing(session)
    is_open = (col(Scope.kind) != ScopeKind.USER) | (col(Scope.id) == scope_id)
    touches = select(Touch.change_id).join(Memory).join(Scope, col(Scope.id) == Memory.scope_id)
    return standing(
        session, touches.where(Touch.change_id == Correction.change_id, is_open).exists()
    )


def is_same_claim(one: Correcting, other: Correcting) -> bool:
    return _claim_of(one) == _claim_of(other)


def _claim_of(correcting: Correcting) -> _Claim:
    return correcting.fact.claim.text.casefold(), correcting.coverage.project_id


def _merged(earlier: Made, later: Made) -> Made:
    is_same_fact = earlier.fact.right == later.fact.right
    worded = (earlier.fact.summary, *earlier.fact.wordings) if is_same_fact else ()
    wordings = tuple(dict.fromkeys(filter(None, (*worded, *later.fact.wordings))))
    return replace(
        later,
        fact=replace(later.fact, wordings=wordings),
        settled=earlier.settled | later.settled,
        corrected=earlier.corrected | later.corrected,
        touched=earlier.touched | later.touched,
    )


def _after(earlier: Made, later: Made) -> Made | None:
    """A later correction may have corrected its right fact, or made its claim right again."""
    projects = earlier.coverage.project_id, later.coverage.project_id
    if projects[1] is not None and projects[0] != projects[1]:
        return earlier
    if says_wrong(earlier.fact, later.fact.right):
        return None
    if not (spans := later.fact.claim.spans(earlier.fact.right)):
        return earlier
    right = with_right_fact(earlier.fact.right, spans, later.fact.right)
    if says_wrong(earlier.fact, right):
        return None
    fact = replace(later.fact, wrong=earlier.fact.wrong, right=right, wordings=(later.fact.right,))
    return replace(earlier, fact=fact)


def _read(row: Correction) -> Made:
    details, stored = row.details, row.details["coverage"]
    scope_ids = stored["scope_ids"] and tuple(stored["scope_ids"])
    return Made(
        Fact(row.wrong, row.right, row.source, row.summary, wordings=tuple(details["wordings"])),
        Coverage(stored["folder"], stored["project_id"], scope_ids, tuple(stored["real_paths"])),
        parse_mode(details["mode"]),
        details["who"],
        row.change_id,
        row.time,
        *(frozenset(details[key]) for key in ("settled", "corrected", "touched")),
    )
