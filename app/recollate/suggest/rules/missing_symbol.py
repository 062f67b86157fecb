"""A name that the project's code once defined, and that now stands nowhere in it."""

from recollate.suggest.code.faults import LostNames
from recollate.suggest.code.symbols import GoneSymbols, symbol_mentions
from recollate.suggest.rule import Rule

_SYMBOLS = LostNames(symbol_mentions, GoneSymbols)

RULE = Rule("missing-symbol", "Code name that is gone", 3, _SYMBOLS.find, _SYMBOLS.mend)
