"""The hold policy, and the saves that wait under it."""

from recollate.curate.preferences import HOLD, set_preference
from recollate.review.held import get_held, waiting_saves
from recollate.review.prepared import Prepared


def hold(home, policy="all"):
    set_preference(home.workspace, HOLD, policy)


def held(home, workspace=None):
    """Ids, riskiest first."""
    with (workspace or home.workspace).reading() as session:
        return [save.id for save in waiting_saves(session)]


def prepared(home, held_id, attribute):
    with home.workspace.reading() as session:
        guard = home.workspace.guard(session)
        return getattr(Prepared(session, guard, get_held(session, held_id)), attribute)
