"""Where the workspace that is being asked lies on the server."""

from contextvars import ContextVar

from starlette.types import Scope

# A proxy's prefix and `/w/NAME`, or nothing. Templates have it as `root`.
current_root: ContextVar[str] = ContextVar("root", default="")
current_prefix: ContextVar[str] = ContextVar("prefix", default="")  # the proxy's alone


def url(path: str) -> str:
    """For every address that goes to a browser."""
    return current_root.get() + path


def workspace_path() -> str:
    """`/w/NAME` as it was typed, whether or not there is such a workspace."""
    return current_root.get().removeprefix(current_prefix.get())


def inner_path(scope: Scope) -> str:
    """What was asked for, as the routes spell it."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))
