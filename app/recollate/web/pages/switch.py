"""Going to a workspace by its name. The answer is the same whether or not there is one."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from recollate.curate.workspace_folders import checked_name
from recollate.web.views.switcher import home_of

router = APIRouter()


@router.get("/switch")
def switch(to: str = "") -> Response:
    return RedirectResponse(home_of(checked_name(to)), 303)
