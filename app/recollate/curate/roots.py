"""The folders in which a team's sources may lie. Only the server's operator sets them."""

import os

from sqlmodel import Session

from recollate.errors import Invalid
from recollate.files.paths import is_storable
from recollate.store.scopes import has_team
from recollate.store.settings import get_setting

ROOTS = "sources.roots"
_VARIABLE = "RECOLLATE_ROOTS"
_PLACEHOLDER = "{workspace}"


def parse_roots(written: str) -> str:
    folders = [os.path.expanduser(each.strip()) for each in written.split(os.pathsep)]
    for folder in filter(None, folders):
        if "\0" in folder or not is_storable(folder) or not os.path.isabs(folder):
            raise Invalid(f"A root is a folder's full path. Part several with “{os.pathsep}”.")
    return os.pathsep.join(os.path.normpath(folder) for folder in folders if folder)


def roots_from_environment(name: str, *, is_default: bool) -> str | None:
    """A root without the placeholder is the default workspace's alone, so that none is shared."""
    if (written := os.environ.get(_VARIABLE)) is None:
        return None
    ours = [each for each in written.split(os.pathsep) if is_default or _PLACEHOLDER in each]
    try:
        return parse_roots(os.pathsep.join(ours).replace(_PLACEHOLDER, name))
    except Invalid as fault:
        raise Invalid(f"{_VARIABLE} cannot be used. {fault}") from None


def roots_in(session: Session) -> tuple[str, ...] | None:
    """Real paths. None for one person's workspace, whose sources may lie anywhere."""
    if not has_team(session):
        return None
    folders = get_setting(session, ROOTS, "").split(os.pathsep)
    return tuple(os.path.realpath(folder) for folder in folders if folder)
