"""The options of a menu of scopes. A thousand would take a template longer than all the rest."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup
from sqlmodel import Session

from recollate.files.visible import reveal
from recollate.store.scopes import scope_names, title_of

_OPTION = Markup('<option id="scope-{id}" value="{id}"{selected}>{title}{count}</option>')


def scope_options(
    session: Session, chosen: str | None, counts: Mapping[str, int] | None = None
) -> Markup:
    options = (
        _option(id_, kind, name, id_ == chosen, None if counts is None else counts.get(id_, 0))
        for id_, kind, name in scope_names(session)
    )
    return Markup("\n".join(options))


@lru_cache(maxsize=10_000)
def _option(id_: str, kind: str, name: str, is_chosen: bool, count: int | None) -> Markup:
    return _OPTION.format(
        id=id_,
        selected=" selected" if is_chosen else "",
        title=reveal(title_of(kind, name)),
        count="" if count is None else f" ({count})",
    )
