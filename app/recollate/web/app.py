"""The web application: pages, the JSON API and assets, behind one gate."""

import mimetypes
from collections.abc import Collection
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import Route

from recollate.curate.catching_up.watcher import Watcher
from recollate.curate.workspace import Workspace
from recollate.recall.tidy import endpoint_reach
from recollate.suggest.background import Checker
from recollate.suggest.tidy.schedule import Scheduler
from recollate.web import api, laptops, live, refusals
from recollate.web.access import admit, note_rules
from recollate.web.gate import LOOPBACK, Gate
from recollate.web.mcp_endpoint import McpEndpoint
from recollate.web.pages import (
    account,
    actions,
    agents,
    audit,
    changes,
    checkpoints,
    correct,
    draft_check,
    editor,
    export,
    health,
    held,
    imports,
    memories,
    next_session,
    people,
    purge,
    recovery,
    review,
    settings,
    sign_in,
    standing,
    suggestions,
    sweep,
    switch,
    tidy,
    tokens,
    withheld,
)
from recollate.web.public import PublicUrl
from recollate.web.rendering import STATIC
from recollate.web.request_log import RequestLog

# Those with fixed paths under /memories/ come before the one that takes an id there.
_PAGES = (
    imports,
    switch,
    tidy,
    recovery,
    audit,
    held,
    sweep,
    correct,
    export,
    account,
    people,
    tokens,
    live,
    editor,
    draft_check,
    withheld,
    actions,
    standing,
    purge,
    memories,
    review,
    changes,
    checkpoints,
    health,
    suggestions,
    next_session,
    settings,
    agents,
)


def create_app(
    workspace: Workspace,
    watcher: Watcher | None = None,
    hosts: Collection[str] = LOOPBACK,
    checker: Checker | None = None,
    public: PublicUrl | None = None,
) -> FastAPI:
    tools = McpEndpoint(workspace)
    app = FastAPI(
        lifespan=tools.lifespan,
        dependencies=[Depends(admit)],
        title="Recollate",
        version=version("recollate"),
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # these two load their scripts from a CDN
        redoc_url=None,
        # An OTEL_* variable meant for an agent must not send our addresses anywhere.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.unrecordable = set()  # files that the Next session tab lists, but no source takes
    app.state.workspace = workspace
    app.state.reception = tools.reception
    app.state.neighbours = lambda: [workspace]  # all that the server serves
    app.state.public = public
    app.state.watcher = watcher
    app.state.checker = checker
    app.state.tidy = Scheduler(workspace, endpoint_reach)
    app.state.pulse = live.Pulse(workspace)
    app.state.is_stopping = False
    app.add_middleware(Gate, hosts=hosts, public=public)
    app.add_middleware(RequestLog, console=app)
    refusals.install(app)
    app.include_router(api.router)
    for page in (laptops, sign_in, *_PAGES):
        app.include_router(page.router, include_in_schema=False)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    app.mount("/static", StaticFiles(directory=STATIC))
    app.router.routes.append(Route("/mcp", tools))
    app.add_api_route("/healthz", _health, include_in_schema=False)
    note_rules(app)
    return app


async def _health() -> PlainTextResponse:
    return PlainTextResponse("ok")
