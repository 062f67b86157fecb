"""How a rule gets the models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from recollate.curate.preferences import MODELS_FOLDER, get_preference
from recollate.errors import Unavailable
from recollate.store.model_results import ModelResults
from recollate.store.wiping.wipe import is_wipe_pending
from recollate.suggest.models.shelf import find_models
from recollate.suggest.scope_view import ScopeView

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Judge


def judge_of(scope: ScopeView) -> Judge | None:
    """None while the models are off. Refuses if they are on and cannot be had."""
    return scope.once(_judge) if scope.uses_models else None


def _judge(scope: ScopeView) -> Judge:
    shelf = find_models(get_preference(scope.session, MODELS_FOLDER))

    from recollate.suggest.models.judge import Judge

    def between_batches() -> None:
        """A first run can take minutes, for which neither a stop nor a purge may wait."""
        scope.pulse()
        with scope.workspace.reading() as now:
            if is_wipe_pending(now):
                raise Unavailable("The models gave way to a purge. Try again when it is done.")

    return Judge(shelf, ModelResults(scope.workspace.folder), between_batches)
