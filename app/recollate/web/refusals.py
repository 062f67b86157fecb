"""A refusal as JSON, as a toast or as a page, whichever the request can show."""

from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from recollate import logs
from recollate.errors import Invalid, NotFound, Refusal, TooLarge
from recollate.files.faults import as_refusal
from recollate.files.lines import plain
from recollate.team.throttle import TooOften
from recollate.web.access import NeedsPassword
from recollate.web.address import inner_path
from recollate.web.rendering import render
from recollate.web.replies import toast
from recollate.web.status import http_status

_BY_STATUS: dict[int, type[Refusal]] = {404: NotFound, 413: TooLarge}


def install(app: FastAPI) -> None:
    app.exception_handler(Refusal)(refuse)
    app.exception_handler(OSError)(lambda request, error: refuse(request, as_refusal(error)))
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    app.exception_handler(HTTPException)(_refuse_unroutable)


def form_again(template: str, refusal: Refusal, **context: Any) -> Response:
    """For the forms of those who are not signed in, whose pages have no script."""
    logs.note(refusal=refusal.code)
    page = render(template, status=http_status(refusal), error=str(refusal), **context)
    page.headers.update(_when_to_retry(refusal))
    return page


def refuse(request: Request, refusal: Refusal, status: int | None = None) -> Response:
    status = status or http_status(refusal)
    logs.note(refusal=refusal.code)
    if inner_path(request.scope).startswith(("/api/", "/mcp")):
        challenge = _challenge(request) if status == 401 else {}
        return JSONResponse(refusal.as_json(), status, challenge | _when_to_retry(refusal))
    if isinstance(refusal, NeedsPassword):
        return _ask_for_password(request)
    if "hx-request" in request.headers:
        return toast(str(refusal), status=status)
    return render("refusal.html", status=status, refusal=refusal)


def _challenge(request: Request) -> dict[str, str]:
    """RFC 6750 names an error only if a token was sent."""
    was_sent = request.headers.get("authorization", "").lower().startswith("bearer ")
    error = ', error="invalid_token"' if was_sent else ""
    return {"WWW-Authenticate": f'Bearer realm="Recollate"{error}'}


def _ask_for_password(request: Request) -> Response:
    """At the address that was asked for, to which the form then leads back."""
    if "hx-request" in request.headers:
        return Response(status_code=401, headers={"HX-Refresh": "true"})
    query = request.scope["query_string"].decode("latin-1")
    path = quote(inner_path(request.scope))
    asked = f"{path}?{query}" if query else path
    return render("entry/sign_in.html", status=401, next=asked if request.method == "GET" else "")


def _when_to_retry(refusal: Refusal) -> dict[str, str]:
    return {"Retry-After": str(refusal.retry_after)} if isinstance(refusal, TooOften) else {}


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """Names the field, and never echoes its value, which may be a secret."""
    faults = (
        f"{'.'.join(map(str, fault['loc'][1:])) or 'body'}: {fault['msg']}"
        for fault in error.errors()[:5]
    )
    return refuse(request, Invalid(plain("; ".join(faults)) + "."))


def _refuse_unroutable(request: Request, error: HTTPException) -> Response:
    message = "There is nothing at this address." if error.status_code == 404 else error.detail
    refusal = _BY_STATUS.get(error.status_code, Invalid)(message)
    response = refuse(request, refusal, error.status_code)
    response.headers.update(error.headers or {})
    return response
