"""What a run would send, and where to. A run sends nothing that its `Outgoing` did not list."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from recollate.curate.workspace import Workspace
from recollate.store.scopes import all_scopes
from recollate.store.suggestion_tables import TidyTopic
from recollate.suggest.tidy.endpoint import Endpoint, required_endpoint
from recollate.suggest.tidy.gathering import Waiting, gather
from recollate.suggest.tidy.queue import unread
from recollate.suggest.tidy.topic import Topic, open_topic
from recollate.suggest.tidy.wire import request_tokens

# The conditions on the memories that may be sent, for a scope's id.
ReachOf = Callable[[Workspace, Session, str], Sequence[Any]]


@dataclass(frozen=True)
class Outgoing:
    endpoint: Endpoint
    reach_of: ReachOf
    topics: list[Waiting]  # in the order in which they go

    @property
    def paths(self) -> list[str]:
        return sorted({path for topic in self.topics for path in topic.paths})

    @property
    def tokens(self) -> int:
        """An estimate, without the answers."""
        return sum(request_tokens(topic.size) for topic in self.topics)

    @property
    def mark(self) -> str:
        """Differs if other files would go, or would go elsewhere."""
        shown = json.dumps([self.endpoint.destination, self.paths])
        return hashlib.sha256(shown.encode()).hexdigest()[:12]

    def texts(self, workspace: Workspace, which: slice = slice(None)) -> list[str]:
        with workspace.reading() as session:
            topics = (self.opened(workspace, session, each) for each in self.topics[which])
            return [topic.text for topic in topics if topic]

    def opened(self, workspace: Workspace, session: Session, waiting: Waiting) -> Topic | None:
        """Without what has been withheld or hidden since. None if it needs no reading now."""
        if (stored := session.get(TidyTopic, waiting.id)) is None:
            return None
        reach = [*self.reach_of(workspace, session, stored.scope_id), waiting.condition]
        topic = open_topic(session, workspace.guard(session), stored, reach)
        return topic if topic.has_news else None


def prepare(workspace: Workspace, reach_of: ReachOf, scope_id: str | None = None) -> Outgoing:
    """It sends nothing."""
    with workspace.reading() as session:
        endpoint = required_endpoint(session)
        scope_ids = [scope_id] if scope_id else [scope.id for scope in all_scopes(session)]
        reaches = {each: reach_of(workspace, session, each) for each in scope_ids}
    endpoint.key()  # refuses one that must not go there
    waiting = {
        topic.id: topic for each in scope_ids for topic in gather(workspace, each, reaches[each])
    }
    with workspace.reading() as session:
        queued = [waiting[each.id] for each in unread(session, scope_ids) if each.id in waiting]
    return Outgoing(endpoint, reach_of, queued)
