"""Templates. Every string is escaped, and its invisible characters are spelled out."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from recollate import limits
from recollate.files.lines import plain
from recollate.files.paths import shorten_home
from recollate.files.visible import reveal
from recollate.plurals import counted
from recollate.store.reasons import status_of
from recollate.store.scopes import scope_title
from recollate.web import wording
from recollate.web.address import url, workspace_path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package, a checkout at its top.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]
STATIC = _ROOT / "static"
_SVG_CONTENT = re.compile(r"<svg[^>]*>(.*)</svg>", re.DOTALL)


def render(template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(context), status)


class _Root:
    """A global, so that imported macros have it too, whose value is the request's."""

    def __str__(self) -> str:
        return url("")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_ROOT / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        age=wording.age,
        ago=wording.ago,
        clock=wording.clock,
        counted=counted,
        exact=_exact,
        iso=wording.iso,
        moment=wording.moment,
        scope_title=scope_title,
        short_path=shorten_home,
        status=status_of,
        verb=wording.verb,
    )
    environment.globals.update(
        invisible_characters=wording.invisible_characters,
        root=_Root(),
        workspace_path=workspace_path,
        shortest_password=limits.SHORTEST_PASSWORD,
        icon_sprite=_icon_sprite(),
        stylesheets=sorted(path.name for path in (STATIC / "css").glob("*.css")),
    )
    return environment


def _visible(value: object) -> object:
    if value is None:
        return ""
    return value if isinstance(value, Markup | int) else reveal(str(value))


def _exact(value: object) -> Markup:
    """For a form's value, which must come back as it went out."""
    return escape(plain(str(value if value is not None else "")))


def _icon_sprite() -> Markup:
    symbols = (
        f'<symbol id="icon-{path.stem}" viewBox="0 0 24 24">{" ".join(content[1].split())}</symbol>'
        for path in sorted((STATIC / "vendor" / "lucide").glob("*.svg"))
        if (content := _SVG_CONTENT.search(path.read_text(encoding="utf-8")))
    )
    return Markup(f'<svg class="sprite" aria-hidden="true">{"".join(symbols)}</svg>')
