"""Settings: one's own password and sign-ins."""

from fastapi import APIRouter, Depends, Request, Response

from recollate.team import sign_in
from recollate.team.accounts import change_password
from recollate.team.digests import digest_of
from recollate.web.access import CurrentVisitor, CurrentWorkspace, require_account, sign_in_cookie
from recollate.web.browsers import browser_of, keep_entry
from recollate.web.forms import Posted
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame

router = APIRouter(prefix="/settings/account", dependencies=[Depends(require_account)])


@router.get("")
def account_page(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor
) -> Response:
    with workspace.reading() as session:
        return render(
            "settings/account.html",
            frame=frame(request, session, "account"),
            sign_ins=sign_in.sign_ins_of(session, visitor.person.id),
            this_one=digest_of(sign_in_cookie(request, workspace)),
            may_change=not workspace.whole.read_only,
        )


@router.get("/password")
def ask_for_passwords(visitor: CurrentVisitor) -> Response:
    return dialog("password.html", name=visitor.person.name)


@router.post("/password")
def set_password(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor, form: Posted
) -> Response:
    current, new = form.text("current"), form.text("password")
    browser, cookie = browser_of(request, workspace), sign_in_cookie(request, workspace)
    entry = change_password(workspace, visitor.person, current, new, browser, cookie)
    response = finished("Your password is changed, and your other browsers are signed out.")
    return keep_entry(request, response, workspace, entry)


@router.post("/sign-ins/revoke")
def revoke(workspace: CurrentWorkspace, visitor: CurrentVisitor, form: Posted) -> Response:
    sign_in.revoke_sign_in(workspace, visitor.person.id, form.text("sign_in"))
    return finished("That browser is signed out.")


@router.post("/sign-ins/revoke-others")
def revoke_others(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor
) -> Response:
    cookie = sign_in_cookie(request, workspace)
    with workspace.writing() as session:
        sign_in.end_sign_ins(session, visitor.person.id, but_cookie=cookie)
    return finished("Your other browsers are signed out.")
