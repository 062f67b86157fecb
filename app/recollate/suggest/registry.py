"""Every rule: each module under `rules/` has one, as `RULE`. The gravest comes first."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from recollate.errors import Invalid
from recollate.suggest import rules
from recollate.suggest.rule import Rule

_modules = (import_module(f"{rules.__name__}.{each.name}") for each in iter_modules(rules.__path__))
_found: list[Rule] = [module.RULE for module in _modules]

RULES = {rule.name: rule for rule in sorted(_found, key=lambda rule: (-rule.gravity, rule.name))}


def chosen_rules(wanted: Sequence[str], skipped: Sequence[str] = ()) -> list[str] | None:
    """None when there is no choice, and all are meant. Names may be joined by commas."""
    take, skip = _names(wanted), _names(skipped)
    for name in (*take, *skip):
        if name not in RULES:
            raise Invalid(f"There is no rule “{name}”. There are: {', '.join(sorted(RULES))}.")
    if not (names := [name for name in take or RULES if name not in skip]):
        raise Invalid("That leaves no rule to run.")
    return names if take or skip else None


def _names(given: Sequence[str]) -> list[str]:
    return [name.strip() for each in given for name in each.split(",")]
