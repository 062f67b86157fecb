"""When a person last found a line still true."""

from recollate.curate.line_checks import line_checks
from recollate.store.tables import Memory
from recollate.suggest.scope_view import ScopeView


def checks_in(scope: ScopeView) -> dict[tuple[int, str], float]:
    """By memory key and the line's digest."""
    checks = line_checks(scope.session, Memory.scope_id == scope.scope.id)
    return {key: check.time for key, check in checks.items()}
