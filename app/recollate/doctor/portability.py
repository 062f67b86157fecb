"""Names that this machine takes and another would not, for folders that git or a sync carries."""

import os
from collections.abc import Iterator
from itertools import islice

from recollate.doctor.finding import Finding, warning
from recollate.doctor.patient import Patient
from recollate.files.paths import fold, suits_windows

_MOST = 10


def check(patient: Patient) -> Iterator[Finding]:
    return islice(_findings(patient), _MOST)


def _findings(patient: Patient) -> Iterator[Finding]:
    for source, listing in patient.sources:
        first: dict[str, str] = {}
        for path in sorted(listing.files):
            if (twin := first.setdefault(fold(path), path)) != path:
                yield warning(
                    f"{twin} and {path} differ only in letter case or Unicode form, so macOS or "
                    "Windows would take them for one file.",
                    "Rename one, if that folder goes to other machines.",
                )
            names = path.removeprefix(source.path + os.sep).split(os.sep)
            if source.patterns is None and not all(map(suits_windows, names)):
                yield warning(
                    f"Windows reserves or forbids a name in {path}.",
                    "Rename it, if that folder goes to other machines.",
                )
