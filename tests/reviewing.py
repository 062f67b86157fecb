"""Looking at the review queue, as its screen does."""

from recollate.review.queue import in_order, weigh
from recollate.review.runs import run_of
from recollate.store.review_tables import Waiting


def queue(home, workspace=None):
    """Names, riskiest first."""
    weigh(home.workspace)
    with (workspace or home.workspace).reading() as session:
        return [memory.name for _, memory in in_order(session)]


def run(home, reference):
    with home.workspace.reading() as session:
        return run_of(session, session.get_one(Waiting, home.memory(reference).key))


def seen(home, reference):
    """What a decision names."""
    found = run(home, reference)
    return found.memory.id, found.waiting.last_change
