"""Importing: read a parcel, judge what it holds, and store that as one change."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.catching_up.catch_up import catch_up_sources
from recollate.curate.catching_up.discovery import discover
from recollate.curate.empty_projects import end_trial, put_on_trial
from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.errors import Invalid, TooLarge
from recollate.files.disk import digest
from recollate.store.history import Operation
from recollate.store.tables import Alias, Scope
from recollate.transfer.candidates import Haul, gather
from recollate.transfer.destinations import Destination, Destinations
from recollate.transfer.groundwork import Groundwork
from recollate.transfer.holdings import Holdings
from recollate.transfer.import_plan import ImportPlan, NotAsPreviewed
from recollate.transfer.incoming import Finding, Unusable
from recollate.transfer.judging import Fate, Judge, Verdict
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.reader import Reader
from recollate.transfer.readers.registry import reader_for


@dataclass(frozen=True)
class Proposal:
    verdicts: list[Verdict]

    @cached_property
    def mark(self) -> str:
        """Changes whenever the import would do anything else."""
        return digest("\n".join(map(_effect, self.verdicts)).encode(errors="replace"))[:16]

    @cached_property
    def new_projects(self) -> list[Destination]:
        used = (each.destination for each in self.verdicts if each.fate == Fate.NEW)
        return [destination for destination in dict.fromkeys(used) if destination.is_new]


class Import:
    """A parcel, read once. `guard` masks the secrets in it too."""

    def __init__(
        self,
        workspace: Workspace,
        parcel: Parcel,
        format_key: str | None = None,
        scope: str | None = None,
        *,
        with_sensitive: bool = False,
    ) -> None:
        self._workspace = workspace
        self._scope = scope
        self._holdings: Holdings | None = None
        self.reader: Reader = reader_for(parcel, format_key)
        with workspace.reading() as session:
            self.guard: Guard = workspace.guard(session)
        self.haul: Haul = gather(self._findings(parcel), self.guard, with_sensitive=with_sensitive)
        if not (self.haul.candidates or self.haul.unusable):
            said = [f"{parcel.name} holds no memories, read as {self.reader.title}."]
            raise Invalid(self.guard.masked(" ".join(said + self.haul.warnings[:3])))

    def propose(self) -> Proposal:
        with self._workspace.reading() as session:
            destinations = Destinations(session, self._scope, is_team=self._workspace.is_team)
            chosen = destinations.chosen.scope if destinations.chosen else None
            holdings = self._holdings = Holdings(session, chosen, self._holdings)
            proposal = Proposal(Judge(holdings, destinations).judge(self.haul.candidates))
        if len(proposal.new_projects) > limits.IMPORT_PROJECTS:
            raise TooLarge(
                f"It would add {len(proposal.new_projects):,} projects; the limit is "
                f"{limits.IMPORT_PROJECTS:,}. Name one scope for all of it."
            )
        return proposal

    def carry_out(self, author: Author, previewed: str | None = None) -> tuple[Proposal, Outcome]:
        """`previewed` is the mark of the proposal that was agreed to."""
        workspace = self._workspace
        workspace.require_writable()
        catch_up_sources(workspace, None)
        with workspace.reading() as session:
            guard = workspace.guard(session)
        groundwork = Groundwork(guard, self._agreed(previewed).verdicts)
        with workspace.locked():
            catch_up_sources(workspace, None)
            proposal = self._agreed(previewed)  # others may have written meanwhile

            def build(plan: Plan) -> None:
                plan.reason = f"From {self.reader.title}"
                ImportPlan(plan, author, proposal.verdicts).build(groundwork)

            try:
                self._add_projects(proposal.new_projects)
                return proposal, perform(workspace, author, Operation.IMPORT, build)
            finally:
                with workspace.whole.reading() as session:
                    end_trial(session)

    def _agreed(self, previewed: str | None) -> Proposal:
        proposal = self.propose()
        if previewed and previewed != proposal.mark:
            raise NotAsPreviewed
        return proposal

    def _findings(self, parcel: Parcel) -> Iterable[Finding]:
        yield from self.reader.read(parcel)
        for folder, cause in parcel.unreadable:
            yield Unusable(folder, f"It cannot be read: {cause}.")

    def _add_projects(self, destinations: list[Destination]) -> None:
        if destinations:
            with self._workspace.whole.writing() as session:
                for each in destinations:
                    session.add(Scope(**each.scope.model_dump()))
                    session.add_all(Alias(value=a, scope_id=each.scope.id) for a in each.aliases)
                put_on_trial(session, [each.scope.id for each in destinations])
        discover(self._workspace)  # which gives each scope its shared store


def _effect(verdict: Verdict) -> str:
    incoming, memory = verdict.candidate.incoming, verdict.memory
    effect: list[object] = [verdict.fate, incoming.origin]
    if verdict.fate in (Fate.NEW, Fate.CHANGED):
        effect += [verdict.destination.scope.name, digest(verdict.data), memory and memory.digest]
        effect += [incoming.pinned, incoming.quiet, incoming.status, incoming.doubts]
    return repr(effect)
