"""What an owner can do about a withheld memory: redact it, or call a finding a false alarm."""

import time
from collections.abc import Collection, Sequence

from sqlmodel import Session, col, select

from recollate.curate.authors import Author
from recollate.curate.guard import Guard
from recollate.curate.indexes import indexes_for
from recollate.curate.workspace import Workspace
from recollate.curate.writing.catalogue import describe_again, may_hold
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Invalid, NotFound
from recollate.files.strict_yaml import mend_yaml, yaml_fault
from recollate.secrets.mask import redact as without_secrets
from recollate.secrets.scan import combine, find_values
from recollate.store.history import Operation
from recollate.store.memories import PRESENT, WITHHELD
from recollate.store.settings import announce
from recollate.store.sight import seeing_everything
from recollate.store.tables import FalseAlarm, Memory, Version
from recollate.store.versions import each_version

_FINGERPRINT_LENGTH = 32
_LONGEST_KIND = 100


def withheld_files(session: Session, scope_id: str | None = None) -> Sequence[Memory]:
    """Index files too."""
    in_scope = [Memory.scope_id == scope_id] if scope_id else []
    query = select(Memory).where(PRESENT, WITHHELD, *in_scope)
    return session.exec(query.order_by(col(Memory.path))).all()


def has_secret_past(session: Session, guard: Guard, memory: Memory) -> bool:
    tripping = each_version(session, Version.memory_key == memory.key, col(Version.secret))
    return any(guard.values(data) for _, _, data in tripping)


def redact(workspace: Workspace, author: Author, memory_id: str) -> Outcome:
    """Replace each secret with "[redacted]", in the memory and in the indexes that point to it."""

    def build(plan: Plan) -> None:
        step = plan.subject(memory_id)
        require_present([step])
        found = plan.guard.findings(step.document.text)
        values = {finding.value: finding.kind for finding in found}
        _redact(step, without_secrets(step.document.text, found))
        for index_step in [] if step.is_index else indexes_for(plan, [step]):
            text = index_step.document.text
            same = [finding for finding in plan.guard.findings(text) if finding.value in values]
            known = {value: kind for value, kind in values.items() if value in plan.guard.known}
            _redact(index_step, without_secrets(text, combine(same, find_values(text, known))))
        if step.changes:
            plan.warnings.append(
                "The secret is still in the history. Purge it, and replace the secret."
            )

    return perform(workspace, author, Operation.REDACT, build)


def mark_false_alarm(workspace: Workspace, author: Author, fingerprint: str, kind: str) -> None:
    """From now on that one value is no secret, wherever it stands in this workspace."""
    workspace.require_writable()
    if len(fingerprint) != _FINGERPRINT_LENGTH or not fingerprint.isalnum():
        raise Invalid("That is not a finding's fingerprint.")
    with workspace.writing() as session:
        kind = kind[:_LONGEST_KIND]
        session.merge(
            FalseAlarm(fingerprint=fingerprint, kind=kind, author=author.name, time=time.time())
        )
        judge_again(workspace, session)


def withdraw_false_alarm(workspace: Workspace, fingerprint: str) -> None:
    workspace.require_writable()
    with workspace.writing() as session:
        alarm = session.get(FalseAlarm, fingerprint)
        if alarm is None:
            raise NotFound("There is no such false alarm.")
        session.delete(alarm)
        judge_again(workspace, session)


def false_alarms(session: Session) -> Sequence[FalseAlarm]:
    return session.exec(select(FalseAlarm).order_by(col(FalseAlarm.time).desc())).all()


def judge_again(workspace: Workspace, session: Session, masked: Collection[str] = ()) -> None:
    """Decide anew which files are withheld, after what counts as a secret has changed.

    Every text is searched for each secret, but for those that are `masked` everywhere already.
    """
    guard = workspace.guard(session)
    with seeing_everything(session):
        keys = set(session.exec(select(Memory.key).where(WITHHELD)))
        keys.update(session.exec(select(Version.memory_key).where(col(Version.secret))))
        keys.update(may_hold(session, guard.known.keys() - masked))
        describe_again(session, guard, keys)
    announce(session)


def _redact(step: Step, text: str) -> None:
    """A value that now starts with "[redacted]" needs quotes to stay valid YAML."""
    old = step.document
    new = old.with_text(text)
    if old.front and new.front and yaml_fault(new.front) and not yaml_fault(old.front):
        new = new.with_frontmatter(mend_yaml(new.front))
    step.document = new
