"""An endpoint's run. A topic's drafts and its mark as read are stored together, or not at all."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from sqlmodel import Session

from recollate.curate.notes import note_mask
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.store.suggestion_tables import TidyRun
from recollate.suggest.tidy import client, queue, runs, wire
from recollate.suggest.tidy.client import Busy, Cancelled, Failure, Hopeless, Unanswered
from recollate.suggest.tidy.draft import MOST_DRAFTS, Cause, Draft
from recollate.suggest.tidy.endpoint import current_endpoint
from recollate.suggest.tidy.filing import MOST_PENDING, count_dropped, file_draft, is_full
from recollate.suggest.tidy.gathering import Waiting
from recollate.suggest.tidy.outgoing import Outgoing
from recollate.suggest.tidy.runs import RunState
from recollate.suggest.tidy.topic import Topic

_WAITS = (1, 4, 15)  # seconds before each further try, if the server names none
_LONGEST_WAIT = 300
_MOST_FAILURES = 3  # in a row
_LEAST_ANSWER_TOKENS = 256
_LEAST_CONTEXT = 2_000


class _BudgetSpent(Exception):
    pass


class Reading:
    def __init__(self, workspace: Workspace, outgoing: Outgoing) -> None:
        """Begins a run, unless one is under way. `finish` must follow, in any thread."""
        workspace.require_writable()
        self.stopping = threading.Event()  # set it when the process is about to end
        self._workspace = workspace
        self._outgoing = outgoing
        self._endpoint = outgoing.endpoint
        self._wire = wire.Wire(outgoing.endpoint)
        self._lock = runs.claim(workspace)
        try:
            with workspace.writing() as session:
                for left in runs.under_way(session):
                    left.state = RunState.INTERRUPTED
                model = self._endpoint.model
                self._run = runs.begin(session, model, RunState.RUNNING, len(outgoing.topics))
        except BaseException:
            self._lock.release()
            raise

    def finish(self, progress: Callable[[TidyRun], None] = lambda _: None) -> TidyRun:
        state, problem = RunState.INTERRUPTED, None
        try:
            problem = self._read_all(progress)
            unfinished = RunState.PARTIAL if self._run.topics_read else RunState.FAILED
            state = unfinished if problem else RunState.FINISHED
        except KeyboardInterrupt:
            state = RunState.CANCELLED
        except Cancelled:
            state = RunState.INTERRUPTED if self.stopping.is_set() else RunState.CANCELLED
        except (Hopeless, Refusal) as failure:
            state, problem = RunState.FAILED, str(failure)
        finally:
            try:
                with self._recording() as (_, run):
                    run.state, run.problem = state, problem
            finally:
                self._lock.release()
        return self._run

    def _read_all(self, progress: Callable[[TidyRun], None]) -> str | None:
        """Returns why some topics stay unread."""
        problem, failures = None, 0
        for waiting in self._outgoing.topics:
            progress(self._run)
            with self._workspace.reading() as session:
                if is_full(session, waiting.scope_id):
                    problem = f"A scope has {MOST_PENDING} drafts waiting. Decide those first."
                    continue
            try:
                self._read(waiting)
                failures = 0
            except _BudgetSpent:
                budget = f"The budget of {self._endpoint.token_budget:,} tokens"
                if self._run.tokens:
                    return f"{budget} is spent. The next run goes on. {problem or ''}".strip()
                problem = f"{budget} is too small for a topic. Raise it, or lower tidy.topic_bytes."
            except Hopeless:
                raise
            except Failure as failure:
                problem, failures = str(failure), failures + 1
                with self._recording() as (session, _):
                    queue.put_last(session, waiting.id)
                if failures == _MOST_FAILURES:
                    raise Hopeless(f"{failures} topics in a row failed. {problem}") from None
        return problem

    def _read(self, waiting: Waiting) -> None:
        for usual_wait in (*_WAITS, None):
            if self._is_cancelled():
                raise Cancelled
            with self._workspace.reading() as session:
                topic = self._outgoing.opened(self._workspace, session, waiting)
            if topic is None:
                with self._recording() as (_, run):
                    run.topics -= 1
                return
            try:
                self._file(waiting, topic, self._drafts_on(topic))
                return
            except Busy as busy:
                if busy.wait and busy.wait > _LONGEST_WAIT:
                    raise Hopeless(f"{busy} It asks for {busy.wait:,.0f} s of patience.") from None
                if usual_wait is None:
                    raise
                self._wait(usual_wait if busy.wait is None else busy.wait, str(busy))

    def _drafts_on(self, topic: Topic) -> list[Any]:
        estimate = wire.request_tokens(len(topic.text.encode()))
        left = self._endpoint.token_budget - self._run.tokens - estimate
        if left < _LEAST_ANSWER_TOKENS:
            raise _BudgetSpent
        most = min(self._endpoint.answer_tokens, left)
        try:
            answer = client.ask(self._wire, topic.text, most, self._is_cancelled, self._masked)
        except (Unanswered, Cancelled):
            self._spend(estimate)
            raise
        written = answer.tokens_out or wire.tokens_in(len(answer.text))
        self._spend((answer.tokens_in or estimate) + written)
        if answer.is_cut_off and most < self._endpoint.answer_tokens:
            raise _BudgetSpent
        if answer.is_cut_off:
            raise Failure(
                "An answer was cut off. Raise tidy.answer_tokens, or the model's context."
            )
        if answer.is_declined:
            raise Failure("The model declined to answer on a topic.")
        # Ollama drops what its context cannot hold, and says so only in its count.
        if _LEAST_CONTEXT <= (answer.tokens_in or 0) < estimate / 2.5:
            raise Failure(
                f"The model read only {answer.tokens_in:,} of some {estimate:,} tokens. "
                "Raise its context, or lower tidy.topic_bytes."
            )
        if (drafts := wire.drafts_in(answer.text)) is None:
            raise Failure("An answer was not the JSON that was asked for.")
        return drafts

    def _file(self, waiting: Waiting, sent: Topic, drafts: list[Any]) -> None:
        """Against the memories as they are now. Only malformed drafts make no reading."""
        shaped = list(filter(None, map(_shaped, drafts[:MOST_DRAFTS])))
        with self._recording() as (session, run):
            count_dropped(run, Cause.TOO_LARGE, len(drafts[MOST_DRAFTS:]))
            count_dropped(run, Cause.MALFORMED, len(drafts[:MOST_DRAFTS]) - len(shaped))
            topic = self._outgoing.opened(self._workspace, session, waiting)
            if topic is None:
                count_dropped(run, Cause.MOVED_ON, len(shaped))
                return
            drops = [file_draft(self._workspace, session, run, topic, each) for each in shaped]
            if any(drops) and topic.revisions != sent.revisions:
                return  # that may be the edit's fault and not the model's, so it is read again
            if shaped or not drafts:
                queue.mark_read(session, sent)
                run.topics_read += 1
                return
        raise Failure("No draft in an answer had the shape that was asked for.")

    def _spend(self, tokens: int) -> None:
        with self._recording() as (_, run):
            run.tokens += tokens

    def _wait(self, seconds: float, cause: str) -> None:
        with self._recording() as (_, run):
            run.problem = f"{cause} Trying again in {seconds:,.0f} s."
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and not self._is_cancelled():
            time.sleep(min(left, client.POLL_SECONDS))
        with self._recording() as (_, run):
            run.problem = None

    def _is_cancelled(self) -> bool:
        """Turning the endpoint off, or to another, cancels too."""
        with self._workspace.reading() as session:
            run, now = session.get(TidyRun, self._run.id), current_endpoint(session)
        is_wanted = run is not None and run.state == RunState.RUNNING
        is_same = now is not None and now.destination == self._endpoint.destination
        return self.stopping.is_set() or not (is_wanted and is_same)

    def _masked(self, text: str) -> str:
        with self._workspace.reading() as session:
            return note_mask(session)(text)

    @contextmanager
    def _recording(self) -> Iterator[tuple[Session, TidyRun]]:
        with self._workspace.writing() as session:
            self._run = session.get_one(TidyRun, self._run.id)
            runs.note_progress(session, self._run)
            yield session, self._run


def _shaped(draft: Any) -> Draft | None:
    try:
        return Draft.model_validate(draft)
    except ValidationError:
        return None
