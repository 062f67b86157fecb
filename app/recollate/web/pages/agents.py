"""Settings for agents: the switch, connections, and the index as an agent gets it."""

import shlex

from fastapi import APIRouter, Request, Response

from recollate.connect import connections
from recollate.connect.registry import CONNECTORS
from recollate.curate import preferences
from recollate.curate.authors import mcp_client
from recollate.curate.preferences import AGENTS_ENABLED, HOLD, INDEX_BUDGET
from recollate.files.addresses import is_loopback
from recollate.next_session.server_only import switch_back_on
from recollate.recall.caller import Caller, last_calls
from recollate.recall.index import build_index
from recollate.recall.reach import Reach
from recollate.store.scopes import all_scopes, find_scope
from recollate.web.access import CurrentWorkspace
from recollate.web.browsers import link_to
from recollate.web.forms import Number, Posted
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame

router = APIRouter(prefix="/settings")


@router.get("/agents")
def agents_page(
    request: Request, workspace: CurrentWorkspace, scope: str = "", agent: str = "codex"
) -> Response:
    server_url = link_to(request, "")
    server_options = ["--server", server_url]
    if server_url.startswith("http:") and not is_loopback(server_url):
        server_options.append("--allow-http")
    with workspace.reading() as session:
        scopes = all_scopes(session)
        chosen = find_scope(session, scope) if scope else scopes[min(1, len(scopes) - 1)]
        caller = Caller.in_scope(session, mcp_client(agent), agent, chosen, chosen.path)
        return render(
            "settings/agents.html",
            frame=frame(request, session, "settings"),
            is_enabled=preferences.agents_enabled(session),
            hold=preferences.get_preference(session, HOLD),
            connections=CONNECTORS if workspace.is_team else connections.connections(workspace),
            server_url=server_url,
            server_options=shlex.join(server_options),
            last_calls=last_calls(session),
            scopes=scopes,
            scope_id=chosen.id,
            agent=agent,
            index=build_index(Reach(session, workspace.guard(session), caller)),
        )


@router.post("/agents/switch")
def switch(workspace: CurrentWorkspace, form: Posted) -> Response:
    is_on = preferences.set_preference(workspace, AGENTS_ENABLED, form.text("on"))
    return finished("Agents can use the memory." if is_on else "Agents' tools and hooks are off.")


@router.post("/agents/budget")
def set_budget(workspace: CurrentWorkspace, form: Posted) -> Response:
    budget = preferences.set_preference(workspace, INDEX_BUDGET, form.text("budget"))
    return finished(f"Described lines now fill {budget:,} bytes.")


@router.post("/agents/hold")
def set_hold(workspace: CurrentWorkspace, form: Posted) -> Response:
    hold = preferences.set_preference(workspace, HOLD, form.text("hold"))
    if hold == preferences.Hold.OFF:
        return finished("Saves are shared at once. Any that are held still wait in To review.")
    return finished(f"{str(hold).capitalize()} saves now wait for approval.")


@router.get("/agents/{kind}/connect")
def connect_dialog(workspace: CurrentWorkspace, kind: str) -> Response:
    with workspace.reading() as session:
        is_enabled = preferences.agents_enabled(session)
    return dialog(
        "connect.html", connection=connections.connection(workspace, kind), is_enabled=is_enabled
    )


@router.post("/agents/{kind}/connect")
def connect(workspace: CurrentWorkspace, kind: str, form: Posted) -> Response:
    connections.connect(workspace, kind, connections.login_in(workspace, kind))
    if form.text("enable"):
        preferences.set_preference(workspace, AGENTS_ENABLED, "true")
    return finished("Connected. A session that is running needs a restart.")


@router.post("/agents/{kind}/disconnect")
def disconnect(workspace: CurrentWorkspace, kind: str) -> Response:
    connections.disconnect(workspace, kind)
    switch_back_on(workspace, kind)
    return finished("Disconnected. The rest of its config is as it was.")


@router.post("/sources/{source_id}/share")
def share(workspace: CurrentWorkspace, source_id: Number, form: Posted) -> Response:
    source = preferences.share_source(
        workspace, source_id, preferences.parse_switch(form.text("on"))
    )
    return finished(
        f"Agents' tools {'reach' if source.is_shared else 'no longer reach'} that folder."
    )
