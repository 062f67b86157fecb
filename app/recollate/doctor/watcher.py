"""Linux's limits on file events, which all of a user's programs share: see inotify(7)."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient

PROC = Path("/proc")
_LOOKOUTS = 10  # folders in which a new source would show, beside one for each source


def check(patient: Patient) -> Iterator[Finding]:
    if not (PROC / "sys/fs/inotify").is_dir():
        yield fine("This system has no inotify, and so none of its limits.")
        return
    folders = {folder for _, listing in patient.sources for folder in listing.folders}
    needs = {"watches": len(folders) + len(patient.sources) + _LOOKOUTS, "instances": 1}
    in_use = _in_use()
    # A running console's own are among those in use.
    is_running = os.path.exists(patient.console_file)
    for kind, need in needs.items():
        limit, used = min(_limits(kind)), in_use[kind]
        figures = f"inotify {kind}: up to {need:,} needed, {used:,} of {limit:,} in use."
        if used + need <= limit:
            yield fine(figures)
            continue
        finding = warning if is_running and need <= limit else fault
        yield finding(
            f"{figures} Without them the console polls, which is slower.",
            f"On the host, run `sudo sysctl fs.inotify.max_user_{kind}={2 * (used + need)}`, "
            "and keep that in /etc/sysctl.d. Then start the console again.",
        )


def _limits(kind: str) -> Iterator[int]:
    """The machine's, and that of a container's own user namespace."""
    yield int((PROC / f"sys/fs/inotify/max_user_{kind}").read_text())
    with suppress(OSError):
        yield int((PROC / f"sys/user/max_inotify_{kind}").read_text())


def _in_use() -> dict[str, int]:
    """By those of this user's processes that can be seen from here."""
    watches = instances = 0
    for process in PROC.glob("[0-9]*"):
        with suppress(OSError):
            is_ours = process.stat().st_uid == os.getuid()
            for descriptor in (process / "fd").iterdir() if is_ours else ():
                with suppress(OSError):
                    if os.readlink(descriptor) == "anon_inode:inotify":
                        details = (process / "fdinfo" / descriptor.name).read_text()
                        watches += details.count("inotify wd:")
                        instances += 1
    return {"watches": watches, "instances": instances}
