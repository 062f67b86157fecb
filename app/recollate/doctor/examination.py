"""All the checks. One that cannot be finished stops no other."""

from collections.abc import Callable, Iterator

from sqlalchemy.exc import DBAPIError

from recollate.doctor import connections, console, database, rights, sources, watcher
from recollate.doctor.finding import Finding, Level, fault, warning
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
    findings: dict[str, list[Finding]] = {}
    for name, check in _CHECKS.items():
        is_told = any(each.level == Level.FAULT for each in findings.get("database", ()))
        findings[name] = list(_as_far_as_it_goes(check, patient, is_told))
    return findings


def _as_far_as_it_goes(check: Check, patient: Patient, is_told: bool) -> Iterator[Finding]:
    """`is_told` when a fault of the database has been reported, which then counts only once."""
    again = f"run {patient.command('doctor')} again."
    cut_short = warning("The rest of this check needs the database.", f"See to that, and {again}")
    try:
        yield from check(patient)
    except NoRecords:
        yield cut_short
    except DBAPIError as error:
        unreadable = fault(f"The database cannot be read: {error.orig}.", f"Mend that, and {again}")
        yield cut_short if is_told else unreadable
    except (ValueError, LookupError, TypeError) as error:  # SQLite does not check what rows hold
        yield fault(
            f"The database holds a value that makes no sense ({type(error).__name__}).",
            f"Run {patient.command('reindex')}, which replaces a damaged database.",
        )
    except (OSError, Refusal) as error:
        yield fault(f"This check was cut short: {error}", f"Mend that, and {again}")
