"""Settings: the people, their roles, and invitations."""

from fastapi import APIRouter, Depends, Request, Response

from recollate import limits
from recollate.curate.notes import note_mask
from recollate.store.tables import Role
from recollate.team import accounts, invitations, people
from recollate.web.access import CurrentVisitor, CurrentWorkspace, require_account
from recollate.web.address import url
from recollate.web.browsers import link_to
from recollate.web.forms import Posted
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame

router = APIRouter(prefix="/settings", dependencies=[Depends(require_account)])


@router.get("/people")
def people_page(request: Request, workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        return render(
            "settings/people.html",
            frame=frame(request, session, "settings"),
            people={person.id: person for person in people.all_people(session)},
            invitations=invitations.open_invitations(session),
            mask=note_mask(session),
        )


@router.get("/people/{person_id}/role")
def ask_for_role(workspace: CurrentWorkspace, person_id: str) -> Response:
    with workspace.reading() as session:
        return dialog("role.html", person=people.present_person(session, person_id))


@router.post("/people/{person_id}/role")
def set_role(
    workspace: CurrentWorkspace, visitor: CurrentVisitor, person_id: str, form: Posted
) -> Response:
    person = people.set_role(workspace, person_id, form.choice("role", Role))
    response = finished(f"{person.name} now has the role {person.role}.")
    if person.id == visitor.person.id and person.role != Role.OWNER:
        response.headers["HX-Redirect"] = url("/settings/account")
    return response


@router.get("/people/{person_id}/reset")
def ask_to_reset(workspace: CurrentWorkspace, person_id: str) -> Response:
    with workspace.reading() as session:
        return dialog("reset.html", person=people.present_person(session, person_id))


@router.post("/people/{person_id}/reset")
def reset(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor, person_id: str
) -> Response:
    with workspace.reading() as session:
        person = people.present_person(session, person_id)
    code = accounts.reset_password(workspace, person_id, by=visitor.person.id)
    link = link_to(request, f"/password?code={code}")
    return dialog("link.html", link=link, whom=person.name, days=accounts.PASSWORD_LINK_DAYS)


@router.get("/people/{person_id}/remove")
def ask_to_remove(workspace: CurrentWorkspace, person_id: str) -> Response:
    with workspace.reading() as session:
        person = people.present_person(session, person_id)
        kept = people.count_own_memories(session, person_id)
    return dialog("remove_person.html", person=person, kept=kept)


@router.post("/people/{person_id}/remove")
def remove(workspace: CurrentWorkspace, person_id: str) -> Response:
    return finished(f"Removed {people.remove_person(workspace, person_id).name}.")


@router.get("/invitations")
def ask_whom_to_invite() -> Response:
    return dialog("invite.html", usual=invitations.USUAL_DAYS, longest=limits.INVITATION_DAYS)


@router.post("/invitations")
def invite(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor, form: Posted
) -> Response:
    role, days = form.choice("role", Role), form.number("days")
    days = invitations.USUAL_DAYS if days is None else days
    code = invitations.invite(workspace, visitor.person.id, role, days, form.text("label"))
    link = link_to(request, f"/join?code={code}")
    return dialog("link.html", link=link, whom=f"the new {role}", days=days)


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(workspace: CurrentWorkspace, invitation_id: str) -> Response:
    invitations.revoke_invitation(workspace, invitation_id)
    return finished("That link no longer works.")
