"""Entries that have a key in common, such as a sentence's frame, and what comes of each group."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Generic, TypeVar

from recollate.suggest.note import Note
from recollate.suggest.pairs.entries import Entries, Entry
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.turns import in_turns
from recollate.suggest.workings import Follower

Result = TypeVar("Result")
Keys = Callable[[Entry, Statement], Iterable[int]]  # of an entry, when it says that


class Groups(Follower, Generic[Result]):
    def __init__(
        self, scope: ScopeView, keys_of: Keys, judge: Callable[[int, Set[Entry]], Result | None]
    ) -> None:
        """`judge` gets each key that two or more have, with those."""
        self._entries, self._keys_of, self._judge = scope.lasting(Entries), keys_of, judge
        self._single: dict[int, Entry] = {}
        self._shared: dict[int, set[Entry]] = {}
        self._results: dict[int, Result] = {}
        for entry in in_turns(self._entries.all):
            self._add(entry)
        self._judge_again(self._shared)

    def results(self) -> Iterable[Result]:
        return self._results.values()

    def follow(self, scope: ScopeView, edited: Sequence[Note]) -> bool:
        changed: set[int] = set()
        for entry, said in self._entries.reworded:
            self._remove(entry, said)
            self._add(entry)
            changed.update(self._keys_of(entry, said), self._keys_of(entry, entry.statement))
        self._judge_again(changed)
        return True

    def _judge_again(self, keys: Iterable[int]) -> None:
        for key in keys:
            if key in self._shared and (result := self._judge(key, self._shared[key])):
                self._results[key] = result
            else:
                self._results.pop(key, None)

    def _add(self, entry: Entry) -> None:
        for key in self._keys_of(entry, entry.statement):
            if key in self._shared:
                self._shared[key].add(entry)
            elif key in self._single:
                self._shared[key] = {self._single.pop(key), entry}
            else:
                self._single[key] = entry

    def _remove(self, entry: Entry, said: Statement) -> None:
        for key in self._keys_of(entry, said):
            if self._single.pop(key, None) is None:
                self._shared[key].remove(entry)
                if len(self._shared[key]) == 1:
                    [self._single[key]] = self._shared.pop(key)
