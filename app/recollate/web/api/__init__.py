"""The JSON API: the commands' shapes over HTTP.

It has no purge and no false alarm, which need a person in a browser, and it adds no folders.
The server's watcher keeps up with the disk, so no request waits for that.
"""

from fastapi import APIRouter

from recollate.shapes.refusals import Refused
from recollate.web.api import (
    actions,
    changes,
    checkpoints,
    context,
    corrections,
    export,
    held,
    imports,
    memories,
    review,
    suggestions,
    sweep,
)

router = APIRouter(
    prefix="/api/v1",
    responses={"4XX": {"model": Refused, "description": "Refused. Nothing was changed."}},
)
for _part in (
    memories,
    actions,
    changes,
    review,
    checkpoints,
    context,
    corrections,
    suggestions,
    held,
    sweep,
    export,
    imports,
):
    router.include_router(_part.router)
