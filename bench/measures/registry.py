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
    idle,
    long_log,
    outside_edit,
    pages,
    rules,
    search,
)
from bench.rows import Row

MEASURES: dict[str, Callable[[Lab], Iterator[Row]]] = {
    "peer-index": against_peer.measure_first_index,
    "peer-tools": against_peer.measure_tools,
    "peer-size": against_peer.measure_size,
    "index": first_index.measure,
    "command": commands.measure_command,
    "hook": commands.measure_hook,
    "rules": rules.measure,
    "search": search.measure,
    "idle": idle.measure,
    "busy": busy.measure,
    "crowd": crowd.measure,
    "pages": pages.measure,
    "outside-edit": outside_edit.measure,
    "checkout": checkout.measure,
    "log": long_log.measure,
}
