"""Every rule: each module under `rules/` has one, as `RULE`. The gravest comes first."""

from importlib import import_module
from pkgutil import iter_modules

from recollate.suggest import rules
from recollate.suggest.rule import Rule

_modules = (import_module(f"{rules.__name__}.{each.name}") for each in iter_modules(rules.__path__))
_found: list[Rule] = [module.RULE for module in _modules]

RULES = {rule.name: rule for rule in sorted(_found, key=lambda rule: (-rule.gravity, rule.name))}
