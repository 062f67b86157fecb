"""Signing in and out, and the links that let a new person in. Opening those uses nothing up."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from recollate import limits
from recollate.errors import Refusal
from recollate.team import accounts, invitations, sign_in
from recollate.team.people import present_person
from recollate.web.access import (
    NotSignedIn,
    WholeWorkspace,
    cookie_name,
    sign_in_cookie,
    sign_ins,
    visitor_in_browser,
)
from recollate.web.address import url
from recollate.web.browsers import browser_of, keep_cookie, keep_entry
from recollate.web.forms import Posted
from recollate.web.refusals import form_again
from recollate.web.rendering import render
from recollate.web.views.switcher import signed_in_elsewhere

router = APIRouter()

# Browsers take a second slash, or a backslash, for the start of another host.
_OUR_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]{0,8000}")
_HOME = "/memories"


@router.get("/sign-in")
def follow_link(
    request: Request, workspace: WholeWorkspace, code: str = "", next: str = ""
) -> Response:
    response = _onward(next)
    if cookie := sign_in.trade_link_code(workspace, code, browser_of(request, workspace).device):
        keep_cookie(request, response, cookie_name(workspace), cookie, sign_in.COOKIE_SECONDS)
    elif not visitor_in_browser(request, workspace):
        if workspace.is_team and not code:
            return render("entry/sign_in.html", next=next)
        raise NotSignedIn(
            "This link was used, or has expired, as it does when the clock is set back. "
            "`recollate link` prints a fresh one."
        )
    return response


@router.post("/sign-in")
def give_password(request: Request, workspace: WholeWorkspace, form: Posted) -> Response:
    if not workspace.is_team:
        raise NotSignedIn("There are no passwords here. `recollate link` prints a sign-in link.")
    name, onward, browser = form.text("name"), form.text("next"), browser_of(request, workspace)
    try:
        entry = accounts.sign_in_with_password(workspace, name, form.text("password"), browser)
    except Refusal as refusal:
        typed = name[: limits.NAME_CHARACTERS]
        return form_again("entry/sign_in.html", refusal, name=typed, next=onward)
    return keep_entry(request, _onward(onward), workspace, entry)


@router.post("/sign-out")
def sign_out(request: Request, workspace: WholeWorkspace) -> Response:
    response = _onward()
    for granting, _ in list(sign_ins(request, workspace)):
        sign_in.sign_out(granting, sign_in_cookie(request, granting))
    keep_cookie(request, response, cookie_name(workspace), "", 0)
    if not signed_in_elsewhere(request):  # else the page's script drops this workspace's alone
        response.headers["Clear-Site-Data"] = '"storage"'  # drafts
    return response


@router.get("/password")
def ask_for_password(workspace: WholeWorkspace, code: str = "") -> Response:
    with workspace.reading() as session:
        person = accounts.person_for_link(session, code)
    return render("entry/password.html", code=code, name=person.name)


@router.post("/password")
def set_password(request: Request, workspace: WholeWorkspace, form: Posted) -> Response:
    code, browser = form.text("code"), browser_of(request, workspace)
    with workspace.reading() as session:
        person = accounts.person_for_link(session, code)
    try:
        entry = accounts.set_password_by_link(workspace, code, form.text("password"), browser)
    except Refusal as refusal:
        return form_again("entry/password.html", refusal, code=code, name=person.name)
    return keep_entry(request, _onward(), workspace, entry)


@router.get("/join")
def show_invitation(workspace: WholeWorkspace, code: str = "") -> Response:
    return render("entry/join.html", **_invitation(workspace, code))


@router.post("/join")
def join(request: Request, workspace: WholeWorkspace, form: Posted) -> Response:
    code, name, browser = form.text("code"), form.text("name"), browser_of(request, workspace)
    shown = _invitation(workspace, code)
    try:
        entry = invitations.accept(workspace, code, name, form.text("password"), browser)
    except Refusal as refusal:
        return form_again("entry/join.html", refusal, name=name[: limits.NAME_CHARACTERS], **shown)
    return keep_entry(request, _onward(), workspace, entry)


def _invitation(workspace: WholeWorkspace, code: str) -> dict[str, Any]:
    with workspace.reading() as session:
        invitation = invitations.invitation_for(session, code)
        host = present_person(session, invitation.person_id)
    return {"code": code, "role": invitation.role, "host": host.name}


def _onward(path: str = "") -> Response:
    return RedirectResponse(url(path if _OUR_PATH.fullmatch(path) else _HOME), 303)
