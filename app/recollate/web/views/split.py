"""The Memories page: the list beside a pane. A script may ask for either half alone."""

from typing import Any

from fastapi import Request, Response
from sqlmodel import Session

from recollate.web.rendering import render
from recollate.web.views import welcome
from recollate.web.views.frame import frame
from recollate.web.views.listing import ListQuery, choices, listing, resolved


def wants(request: Request, element_id: str) -> bool:
    return request.headers.get("hx-target", "").endswith(f"#{element_id}")


def split_page(
    request: Request,
    session: Session,
    query: ListQuery,
    pane: str,
    status: int = 200,
    **context: Any,
) -> Response:
    query = resolved(session, query)
    context |= {"query": query, "pane": pane, "frame": frame(request, session, "memories")}
    context.setdefault("open_id", None)
    if wants(request, "detail"):
        return _reply(f"memories/{pane}.html", "innerMorph", status, context)
    context |= {
        "listing": listing(session, query),
        "choices": choices(session, query),
        "looked": welcome.where_we_looked(session, request.state.workspace),
        "troubled": welcome.troubled_sources(session),
        "discovery_problems": welcome.discovery_problems(session),
    }
    if wants(request, "list-pane"):
        return _reply("memories/list_pane.html", "innerMorph", status, context)
    return _reply("memories/page.html", "outerMorph", status, context)


def _reply(template: str, swap: str, status: int, context: dict[str, Any]) -> Response:
    response = render(template, status=status, **context)
    if status >= 400:
        response.headers["HX-Reswap"] = swap  # tells it from an error page that is not ours
    return response
