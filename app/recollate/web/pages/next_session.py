"""The Next session tab."""

from typing import Any

from fastapi import APIRouter, Request, Response
from sqlmodel import col, select

from recollate.agents.loading.context import Skipped
from recollate.agents.loading.registry import LOADERS, loader_for
from recollate.errors import Invalid, NotFound
from recollate.next_session.folders import folder_within, known_folders
from recollate.next_session.foresee import foresee
from recollate.next_session.sees import who_sees
from recollate.store.database import chunks
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory
from recollate.web.access import CurrentWorkspace
from recollate.web.rendering import render
from recollate.web.views.frame import frame

router = APIRouter()


@router.get("/next-session")
def next_session_page(
    request: Request,
    workspace: CurrentWorkspace,
    project: str = "",
    below: str = "",
    agent: str = "claude",
    phrase: str = "",
) -> Response:
    with workspace.reading() as session:
        folders = known_folders(session)
    project = project or next(iter(folders), "")
    shown: dict[str, Any] = {"foresight": None, "sights": [], "fault": None}
    paths: list[str] = []
    try:
        if folders:
            cwd = folder_within(folders, project, below)
            shown["foresight"] = foresight = foresee(workspace, loader_for(agent).kind, cwd)
            shown["groups"] = _by_cause(foresight.skipped)
            paths = [each.path for each in foresight.loaded] + [
                each.path for each in foresight.skipped
            ]
            shown["sights"] = who_sees(workspace, cwd, phrase) if phrase.strip() else []
    except (Invalid, NotFound) as refusal:
        shown["fault"] = str(refusal)  # beside the form, in which it can be put right
    with workspace.reading() as session:
        known = select(Memory.path, Memory.id).where(PRESENT)
        ids = {
            p: i
            for some in chunks(paths)
            for p, i in session.exec(known.where(col(Memory.path).in_(some)))
        }
        return render(
            "next_session/page.html",
            frame=frame(request, session, "next-session"),
            asked={"project": project, "below": below, "agent": agent, "phrase": phrase},
            folders=folders,
            loaders=LOADERS.values(),
            ids=ids,
            **shown,
        )


def _by_cause(skipped: list[Skipped]) -> list[list[Skipped]]:
    """What can be mended first, and what waits to be asked for last."""
    groups: dict[str, list[Skipped]] = {}
    for each in sorted(skipped, key=lambda each: (each.fate == "on demand", not each.fix)):
        groups.setdefault(each.cause, []).append(each)
    return list(groups.values())
