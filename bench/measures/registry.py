"""The measures, in the order in which a whole run reuses most."""

from collections.abc import Callable, Iterator

from bench.lab import Lab
from bench.measures import (
    against_peer,
    busy,
    checkout,
    commands,
    crowd,
    first_index,
    growth,
    idle,
    long_log,
    outside_edit,
    pages,
    rules,
    search,
)
from bench.rows import Row

MEASURES: dict[str, Callable[[Lab], Iterator[Row]]] = {
    "index": first_index.measure,
    "peer-index": against_peer.measure_first_index,
    "peer-size": against_peer.measure_size,
    "log": long_log.measure,
    "rules": rules.measure,
    "growth": growth.measure,
    "peer-tools": against_peer.measure_tools,
    "command": commands.measure_command,
    "hook": commands.measure_hook,
    "search": search.measure,
    "idle": idle.measure,
    "busy": busy.measure,
    "crowd": crowd.measure,
    "pages": pages.measure,
    "outside-edit": outside_edit.measure,
    "checkout": checkout.measure,
}
# A whole run does this long job in a second process. Only measures that keep to one core, on both
# their sides, are taken beside it.
AHEAD = {"rules": rules.run_on_large}
ON_ONE_CORE = ("peer-index", "peer-size", "log", "rules", "growth")
