"""What a model drafted after reading a topic. `suggest/tidy/` hands these in."""

from recollate.suggest.rule import Rule

RULE = Rule("tidy-up", "Drafted in a tidy-up", 3, None)
