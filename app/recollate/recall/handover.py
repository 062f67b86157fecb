"""Taking in what an agent kept in its own folder on a laptop. Each is a save like any other."""

from recollate.curate.guard import SecretFound
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Forbidden, Invalid, Refusal, TooLarge
from recollate.recall.caller import Caller
from recollate.recall.draft import Draft
from recollate.recall.save import save_or_refuse
from recollate.store.scopes import USER
from recollate.team.laptop_messages import Fate, OwnMemory, Taken

_BY_CODE = {"duplicate": Fate.SAME, "held": Fate.HELD, "forgotten": Fate.FORGOTTEN}


def take_in(workspace: Workspace, caller: Caller, memory: OwnMemory) -> Taken:
    scope = "project" if caller.project or caller.remote else USER
    try:
        save_or_refuse(workspace, caller, Draft(**memory.model_dump(), scope=scope))
    except SecretFound:
        return Taken(outcome=Fate.SECRET)
    except Conflict:
        why = "The server has another text under this name, or has rejected this one."
        return Taken(outcome=Fate.REFUSED, why=why)
    except (Forbidden, Invalid, TooLarge) as refusal:
        return Taken(outcome=Fate.REFUSED, why=str(refusal))
    except Refusal as refusal:
        if refusal.code not in _BY_CODE:
            raise
        return Taken(outcome=_BY_CODE[refusal.code])
    return Taken(outcome=Fate.SAVED)
