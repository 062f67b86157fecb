"""The rules that could not run. Without a word of them, an empty list would look like health."""

from collections.abc import Collection

from sqlmodel import Session

from recollate.store.settings import announce, get_setting, put_setting

_FAILURES = "rule_failures"  # by scope id and rule, the cause


def note_failures(
    session: Session, scope_id: str, tried: Collection[str], failures: dict[str, str]
) -> None:
    known = get_setting(session, _FAILURES, {})
    before = known.get(scope_id, {})
    now = {rule: cause for rule, cause in before.items() if rule not in tried} | failures
    if now != before:
        put_setting(session, _FAILURES, known | {scope_id: now})
        announce(session)


def rule_failures(
    session: Session, scope_id: str | None = None, rules: Collection[str] = ()
) -> list[str]:
    """A sentence for each cause."""
    by_cause: dict[str, set[str]] = {}
    for scope, failures in get_setting(session, _FAILURES, {}).items():
        for rule, cause in failures.items():
            if scope_id in (None, scope) and (not rules or rule in rules):
                by_cause.setdefault(cause, set()).add(rule)
    return [
        f"{', '.join(sorted(names))} could not run: {cause}" for cause, names in by_cause.items()
    ]
