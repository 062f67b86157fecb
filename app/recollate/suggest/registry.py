"""Every rule, gravest first. A new one is a module under `rules/` and a line here."""

from recollate.suggest.rules import (
    bad_frontmatter,
    broken_link,
    dead_pointer,
    index_limit,
    no_pointer,
    pin_not_on_top,
    possibly_superseded,
)

RULES = {
    rule.name: rule
    for rule in (
        index_limit.RULE,
        pin_not_on_top.RULE,
        possibly_superseded.RULE,
        dead_pointer.RULE,
        no_pointer.RULE,
        bad_frontmatter.RULE,
        broken_link.RULE,
    )
}
