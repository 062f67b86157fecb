"""Settings: one's own tokens. An owner sees and revokes everybody's."""

from fastapi import APIRouter, Depends, Request, Response

from recollate.curate.notes import note_mask
from recollate.store.scopes import all_scopes
from recollate.store.tables import ScopeKind
from recollate.store.team_tables import TokenKind
from recollate.team import tokens
from recollate.team.visitor import Visitor
from recollate.web.access import CurrentVisitor, CurrentWorkspace, require_account
from recollate.web.browsers import link_to
from recollate.web.forms import Posted
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame

router = APIRouter(prefix="/settings/tokens", dependencies=[Depends(require_account)])


@router.get("")
def tokens_page(request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor) -> Response:
    with workspace.reading() as session:
        return render(
            "settings/tokens.html",
            frame=frame(request, session, "settings"),
            tokens=tokens.live_tokens(session, _only_of(visitor)),
            projects=tokens.project_names(session),
            mask=note_mask(session),
            may_change=not workspace.whole.read_only,
        )


@router.get("/new")
def ask_what_for(workspace: CurrentWorkspace, visitor: CurrentVisitor) -> Response:
    with workspace.reading() as session:
        projects = [scope for scope in all_scopes(session) if scope.kind == ScopeKind.PROJECT]
    return dialog("new_token.html", projects=projects, role=visitor.role)


@router.post("/new")
def create(
    request: Request, workspace: CurrentWorkspace, visitor: CurrentVisitor, form: Posted
) -> Response:
    token, secret = tokens.create_token(
        workspace,
        visitor.person.id,
        form.text("label"),
        kind=form.choice("kind", TokenKind),
        read_only=bool(form.text("read_only")),
        project_ids=form.all("project") or None,
    )
    return dialog("token.html", token=token, secret=secret, server=link_to(request, ""))


@router.get("/{token_id}/revoke")
def ask_to_revoke(workspace: CurrentWorkspace, visitor: CurrentVisitor, token_id: str) -> Response:
    with workspace.reading() as session:
        token = tokens.find_token(session, token_id, only_of=_only_of(visitor))
        return dialog("revoke_token.html", token=token, label=note_mask(session)(token.label))


@router.post("/{token_id}/revoke")
def revoke(workspace: CurrentWorkspace, visitor: CurrentVisitor, token_id: str) -> Response:
    tokens.revoke_token(workspace, token_id, only_of=_only_of(visitor))
    return finished("The token is revoked.")


def _only_of(visitor: Visitor) -> str | None:
    return None if visitor.is_owner else visitor.person.id
