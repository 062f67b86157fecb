"""What has been forgotten here, which no import brings back under any name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from sqlmodel import Session, col, select

from recollate.curate.claims import Claim, brings_back, claims_of, wording
from recollate.files.document import Document
from recollate.store.database import chunks
from recollate.store.history import Operation
from recollate.store.tables import Change, Touch

COMPARED_CHARACTERS = 50_000
_COMMON = 32  # a word that more forgotten memories hold leads to none in particular
_MOST_COMPARED = 6


def undone_imports(session: Session, forgotten_keys: Collection[int]) -> set[int]:
    """Those that went only because their import was taken back. They may come again."""
    changes: defaultdict[int, list[Change]] = defaultdict(list)
    query = select(Touch.memory_key, Change).join(Change).order_by(col(Change.id))
    for keys in chunks(forgotten_keys):
        for key, change in session.exec(query.where(col(Touch.memory_key).in_(keys))):
            changes[key].append(change)
    return {key for key, its_own in changes.items() if _is_undone(session, its_own)}


def _is_undone(session: Session, changes: list[Change]) -> bool:
    last: Change | None = changes[-1]
    while last and last.reverts:
        last = session.get(Change, last.reverts)
    if last and last.operation == Operation.RESTORE:
        operations = [change.operation for change in changes]
        was_wanted = {Operation.FORGET, Operation.FIX}.isdisjoint(operations)
        return operations[0] == Operation.IMPORT and was_wanted
    return last is not None and last.operation == Operation.IMPORT


class _Said:
    def __init__(self, document: Document) -> None:
        body = document.body[:COMPARED_CHARACTERS]
        self.text = f"{document.description}\n\n{body}"
        self.claims: list[Claim] = claims_of(document.description, body)
        self.words = {word for claim in self.claims for word in claim.gist}

    def repeats(self, old: "_Said") -> bool:
        return brings_back(self.text, self.claims, old.text, old.claims)


class ForgottenTexts:
    """Each text is compared only with the few that share its rarer words."""

    def __init__(self, forgotten: Iterable[tuple[str, Document]]) -> None:
        self._all = [(memory_id, _Said(document)) for memory_id, document in forgotten]
        self._answers: dict[tuple[str, str | None], list[str]] = {}
        self._by_wording: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        for position, (_, said) in enumerate(self._all):
            self._by_wording[wording(said.claims)].append(position)
            for word in said.words:
                self._by_word[word].append(position)

    def repeated_by(self, document: Document, before: Document | None) -> list[str]:
        """Their ids. `before` is the memory as it is here: what that says does not come back."""
        key = document.text, before.text if before else None
        if self._all and key not in self._answers:
            self._answers[key] = list(self._compared_with(document, before))
        return self._answers.get(key, [])

    def _compared_with(self, document: Document, before: Document | None) -> Iterator[str]:
        said, already = _Said(document), before and _Said(before)
        holders = [self._by_word[word] for word in sorted(said.words) if word in self._by_word]
        rare = [each for each in holders if len(each) <= _COMMON]
        shared = Counter(position for each in rare for position in each)
        likeliest = [position for position, _ in shared.most_common(_MOST_COMPARED)]
        for position in [*self._by_wording.get(wording(said.claims), ()), *likeliest]:
            memory_id, old = self._all[position]
            if said.repeats(old) and not (already and already.repeats(old)):
                yield memory_id
