"""What the last recovery from damage did, kept until a person has read it."""

import time
from dataclasses import asdict, dataclass

from sqlmodel import Session

from recollate.store.settings import announce, get_setting, put_setting

_RECOVERY = "recovery"
FIRST_REVISION = "first_revision"  # of a file that is found; above any from before a recovery


@dataclass(frozen=True)
class Recovery:
    time: float
    cause: str
    folder: str | None  # where the damaged files lie, within the workspace's
    history_until: float | None  # None with no backup
    is_locked_out: bool  # nobody's password, token or sign-in was kept
    first_told: float | None = None  # by a command

    @property
    def story(self) -> str:
        told = [f"On {_minute(self.time)} the database was found damaged: {self.cause}."]
        if self.folder:
            told.append(f"It is set aside in the workspace's folder, under {self.folder}.")
        told.append("No memory file was touched, and all are indexed afresh.")
        if self.history_until is None:
            told.append(
                "There was no sound backup, so the history is lost, and with it forgotten "
                "memories, pins, ratings, reviews and held saves."
            )
        else:
            told.append(
                f"The history is back as of {_minute(self.history_until)}. Later versions, pins, "
                "ratings, reviews and held saves are lost. If you have removed a folder from "
                "Recollate since, remove it again."
            )
        if self.is_locked_out:
            told.append(
                "Who may come in could not be told, so every sign-in, token and password is void. "
                "Check the settings and, in a team, `recollate user list`, before `recollate user "
                "reset` or `recollate user add` lets people in again."
            )
        return " ".join(told)


def last_recovery(session: Session) -> Recovery | None:
    stored = get_setting(session, _RECOVERY)
    return Recovery(**stored) if stored else None


def put_recovery(session: Session, recovery: Recovery | None) -> None:
    put_setting(session, _RECOVERY, asdict(recovery) if recovery else {})
    announce(session)


def _minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d at %H:%M", time.localtime(moment))
