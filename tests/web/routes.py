"""The application's routes, so that a test of all of them also covers the next one added."""

import re

from fastapi.routing import iter_route_contexts

from recollate.web.app import create_app

OPEN_TO_ALL = ("/healthz", "/sign-in", "/sign-out", "/password", "/join", "/api/v1/openapi.json")


def routes(home, *methods):
    """Method and path pattern of each route that wants a sign-in."""
    found = [
        (method, route.path)
        for route in iter_route_contexts(create_app(home.workspace).routes)
        for method in route.methods or ()
        if route.path not in OPEN_TO_ALL and (method in methods or not methods)
    ]
    assert len(found) > 10
    return found


def filled(pattern, memory_id, number=1):
    pattern = re.sub(r"\{(memory_id|ref:path|ref)\}", lambda _: memory_id, pattern)
    return re.sub(r"\{[^}]+\}", lambda _: str(number), pattern)
