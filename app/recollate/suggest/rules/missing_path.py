"""A file or folder that the project once had, and that a note still sends agents to."""

from recollate.suggest.code.faults import LostNames
from recollate.suggest.code.paths import GonePaths, path_mentions
from recollate.suggest.rule import Rule

_PATHS = LostNames(path_mentions, GonePaths)

RULE = Rule("missing-path", "Path that is gone", 3, _PATHS.find, _PATHS.mend)
