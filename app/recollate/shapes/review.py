"""The JSON of review, for commands and the API. Its text is masked."""

from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.files.diff import diff, signed_lines
from recollate.review.comments import comments_on
from recollate.review.decisions import Decided
from recollate.review.held import count_held, oldest_held
from recollate.review.queue import LOW_RISK, count_where, in_order
from recollate.review.reviewer import reviewer_of
from recollate.review.runs import risks_in, run_of
from recollate.shapes.held import HeldItem
from recollate.shapes.memories import ChangeId
from recollate.shapes.times import Time, iso_time
from recollate.store import review_tables
from recollate.store.review_tables import Waiting
from recollate.store.reviews import count_waiting
from recollate.store.tables import Memory


class QueueItem(BaseModel):
    id: str = Field(description="Its memory's.")
    name: str
    path: str
    seen: int = Field(description="Its newest change, which a decision must name.")
    author: str
    time: Time
    risks: list[str] | None = Field(description="Their kinds. Null until they are worked out.")

    @classmethod
    def of(cls, row: Waiting, memory: Memory) -> Self:
        return cls(
            id=memory.id,
            name=memory.name,
            path=memory.path,
            seen=row.last_change,
            author=row.author,
            time=iso_time(row.time),
            risks=None if row.weight is None else row.risks.split(),
        )


class Queue(BaseModel):
    items: list[QueueItem] = Field(description="Riskiest first.")
    held: list[HeldItem] = Field(description="The saves that wait for approval, riskiest first.")
    oldest_held: Time | None
    count: int = Field(description="Of both.")
    low_risk: int = Field(description="Of the items.")

    @classmethod
    def of(cls, session: Session, guard: Guard, limit: int | None) -> Self:
        oldest = oldest_held(session)
        return cls(
            items=[QueueItem.of(*each) for each in in_order(session, limit=limit)],
            held=HeldItem.waiting(session, guard, limit),
            oldest_held=iso_time(oldest) if oldest else None,
            count=count_waiting(session) + count_held(session),
            low_risk=count_where(session, LOW_RISK),
        )


class WaitingRun(QueueItem):
    operation: str
    changes: list[int]
    authors: list[str]
    why: list[str] = Field(description="Each risk, in words.")
    diff: list[str] = Field(description="Lines that start with `-`, `+` or a space.")
    pointer_diff: list[str]

    @classmethod
    def in_full(cls, session: Session, guard: Guard, row: Waiting) -> Self:
        run = run_of(session, row)
        risks = risks_in(session, guard, run)
        texts = run.before.on_disk if run.before else None, run.after.on_disk
        old, new = map(guard.masked_text_of, texts)
        was, now = map(guard.masked, run.pointer)
        return cls(
            **QueueItem.of(row, run.memory).model_dump(exclude={"risks"}),
            risks=[risk.kind for risk in risks],
            operation=run.operation,
            changes=[change.id for change in run.unreviewed],
            authors=run.authors,
            why=[risk.why for risk in risks],
            diff=signed_lines(diff(old, new)),
            pointer_diff=signed_lines(diff(was, now)),
        )


class Comment(BaseModel):
    id: int
    text: str
    author: str
    time: Time

    @classmethod
    def of(cls, row: review_tables.Comment, text: str) -> Self:
        return cls(id=row.id, text=text, author=row.author, time=iso_time(row.time))


class ReviewOfMemory(BaseModel):
    id: str
    name: str
    reviewed_by: str | None = Field(description="The person behind its current text.")
    waiting: WaitingRun | None
    comments: list[Comment]

    @classmethod
    def of(cls, session: Session, guard: Guard, memory: Memory) -> Self:
        row, reviewer = session.get(Waiting, memory.key), reviewer_of(session, memory)
        return cls(
            id=memory.id,
            name=memory.name,
            reviewed_by=reviewer.name if reviewer else None,
            waiting=WaitingRun.in_full(session, guard, row) if row else None,
            comments=[
                Comment.of(each, guard.masked(each.text))
                for each in comments_on(session, memory.key)
            ],
        )


class Review(BaseModel):
    id: int = Field(description="For an undo.")
    memory: str
    name: str
    decision: str
    change: ChangeId


class Reviews(BaseModel):
    reviews: list[Review]
    warnings: list[str]

    @classmethod
    def of(cls, decided: Decided) -> Self:
        reviews = [
            Review(id=r.id, memory=m.id, name=m.name, decision=r.decision, change=r.made_change)
            for r, m in decided.reviews
        ]
        return cls(reviews=reviews, warnings=decided.warnings)


class Reopened(BaseModel):
    reopened: list[str] = Field(description="The ids of the memories that wait again.")
