"""All the checks. One that cannot be finished stops no other."""

from collections.abc import Callable, Iterator

from sqlalchemy.exc import DBAPIError

from recollate.doctor import connections, console, database, rights, sources, watcher
from recollate.doctor.finding import Finding, fault, warning
from recollate.doctor.patient import NoRecords, Patient
from recollate.errors import Refusal

Check = Callable[[Patient], Iterator[Finding]]

_CHECKS: dict[str, Check] = {
    "database": database.check,
    "sources": sources.check,
    "rights": rights.check,
    "watcher": watcher.check,
    "connections": connections.check,
    "console": console.check,
}


def examine(patient: Patient) -> dict[str, list[Finding]]:
    return {name: list(_as_far_as_it_goes(check, patient)) for name, check in _CHECKS.items()}


def _as_far_as_it_goes(check: Check, patient: Patient) -> Iterator[Finding]:
    again = f"run {patient.command('doctor')} again."
    try:
        yield from check(patient)
    except NoRecords:
        yield warning("The rest of this check needs the database.", f"See to that, and {again}")
    except DBAPIError as error:
        yield fault(f"The database cannot be read: {error.orig}.", f"Mend that, and {again}")
    except (ValueError, LookupError, TypeError) as error:  # SQLite does not check what rows hold
        yield fault(
            f"The database holds a value that makes no sense ({type(error).__name__}).",
            f"Run {patient.command('reindex')}, which replaces a damaged database.",
        )
    except (OSError, Refusal) as error:
        yield fault(f"This check was cut short: {error}", f"Mend that, and {again}")
