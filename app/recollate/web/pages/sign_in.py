"""Signing in and out."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from recollate.team import sign_in
from recollate.web.access import NotSignedIn, WholeWorkspace, cookie_name
from recollate.web.address import url

router = APIRouter()


@router.get("/sign-in")
def follow_link(request: Request, workspace: WholeWorkspace, code: str = "") -> Response:
    name, response = cookie_name(workspace), RedirectResponse(url("/memories"), 303)
    if cookie := sign_in.trade_link_code(workspace, code):
        is_https = request.url.scheme == "https"
        response.set_cookie(name, cookie, sign_in.COOKIE_SECONDS, httponly=True, secure=is_https)
    elif not sign_in.visitor_for_cookie(workspace, request.cookies.get(name, "")):
        raise NotSignedIn(
            "This link was used, or has expired. `recollate link` prints a fresh one."
        )
    return response


@router.post("/sign-out")
def sign_out(request: Request, workspace: WholeWorkspace) -> Response:
    name, response = cookie_name(workspace), RedirectResponse(url("/memories"), 303)
    if sign_in.visitor_for_cookie(workspace, cookie := request.cookies.get(name, "")):
        sign_in.sign_out(workspace, cookie)
    response.delete_cookie(name)
    response.headers["Clear-Site-Data"] = '"storage"'  # drafts
    return response
