"""The console: running, and answering."""

import os
from collections.abc import Iterator
from contextlib import suppress

import httpx2

from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient
from recollate.errors import Refusal
from recollate.service.installing import supervisor_of
from recollate.web.running import Address

PATIENCE_SECONDS = 10.0


def check(patient: Patient) -> Iterator[Finding]:
    try:
        address = Address.read(patient.console_file)
        url = address.local or address.url
        answer = httpx2.get(f"{url}/healthz", timeout=PATIENCE_SECONDS, trust_env=False)
    except (OSError, ValueError, TypeError, httpx2.ConnectError):
        yield _not_running(patient)
        return
    except httpx2.HTTPError:
        answer = None
    if answer is not None and answer.text == "ok":
        yield fine(f"It answers at {url}.")
    else:
        yield fault(f"It does not answer at {url}.", "Read its log, then stop and start it.")


def _not_running(patient: Patient) -> Finding:
    with suppress(Refusal):  # a system with no service of ours
        supervisor = supervisor_of(patient.machine)
        if os.path.exists(supervisor.path):
            return fault(
                "It is not running, though a service is installed.",
                f"`{supervisor.log}` says why. `recollate service install` sets it up anew.",
            )
    return warning(
        "It is not running, so several edits to a file are recorded as one.",
        "Run `recollate`. `recollate service install` starts it at each login.",
    )
