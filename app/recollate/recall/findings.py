"""Sure suggestions as reasons that agents see. They are worked out at each read, never stored."""

from collections.abc import Callable, Collection
from functools import partial

from sqlmodel import Session, col, select

from recollate.agents.tool_index import TOLD_IN_FULL, Finding
from recollate.curate.preferences import FINDINGS_AS_REASONS, get_preference
from recollate.store.memories import PRESENT
from recollate.store.tables import Memory
from recollate.store.unchanged import kept_until_a_write

_MOST_FINDINGS = 2  # on one memory: each is in every session's index
_REASONS_ALREADY = ("reported", "possibly-superseded")
_DRAFTED = "tidy-up"  # a model's word reaches no agent before a person has approved it


def findings_on(
    session: Session, scope_ids: Collection[str], can_read: Callable[[str], bool]
) -> dict[int, list[Finding]]:
    """By memory key, the worst first."""
    is_on = partial(get_preference, session, FINDINGS_AS_REASONS)
    if not kept_until_a_write(session, FINDINGS_AS_REASONS, is_on):
        return {}
    from recollate.store.suggestion_tables import Suggestion, is_pending

    query = (
        select(Suggestion, Memory.id, Memory.path)
        .join(Memory, col(Memory.key) == Suggestion.memory_key)
        .where(is_pending(), ~col(Suggestion.is_doubtful), Suggestion.message != "")
        .where(col(Suggestion.scope_id).in_(scope_ids))
        .where(col(Suggestion.rule).not_in([*_REASONS_ALREADY, _DRAFTED]))
        .order_by(col(Suggestion.weight).desc(), col(Suggestion.id))
    )
    if not (pending := session.exec(query).all()):
        return {}
    living = select(Memory.id, Memory.revision).where(col(Memory.scope_id).in_(scope_ids), PRESENT)
    revisions = dict(session.exec(living).all())
    findings: dict[int, list[Finding]] = {}
    for suggestion, memory_id, path in pending:
        cited = suggestion.revisions
        has_moved_on = not cited.items() <= revisions.items()
        is_of_its_index = suggestion.rule not in TOLD_IN_FULL and suggestion.paths[0] != path
        if has_moved_on or is_of_its_index:
            continue
        may_tell = suggestion.rule in TOLD_IN_FULL and all(map(can_read, cited))
        other = next((key for key in cited if key != memory_id and can_read(key)), None)
        finding = Finding(suggestion.rule, suggestion.message if may_tell else "", other)
        known = findings.setdefault(suggestion.memory_key, [])
        if len(known) < _MOST_FINDINGS and finding not in known:
            known.append(finding)
    return findings
