"""What the rules work out of a scope, each kept for as long as it holds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from recollate.store.tables import Memory
from recollate.suggest.note import Note
from recollate.suggest.turns import in_turns

Result = TypeVar("Result")
Item = TypeVar("Item", Note, Memory)


class Follower(ABC):
    """Something lasting that goes by the notes' texts, and so keeps up with their edits."""

    @abstractmethod
    def follow(self, scope: Any, edited: Sequence[Note]) -> bool:
        """False if it cannot. Those that it was built from have followed already."""


@dataclass(frozen=True)
class _Sieve:
    items: Sequence[Any]
    places: dict[int, int]  # by memory key
    more: tuple[object, ...]
    found: dict[int, Any]  # by place


class Workings:
    def __init__(self) -> None:
        self._of_this_run: dict[Callable[..., Any], Any] = {}
        self._lasting: dict[Callable[..., Any], Any] = {}
        self._sieves: dict[Callable[..., Any], _Sieve] = {}
        self._places: dict[int, dict[int, int]] = {}  # by the id of a lasting list

    def once(self, work_out: Callable[[Self], Result]) -> Result:
        """Once a run, for what several rules need."""
        return self._kept_in(self._of_this_run, work_out)

    def lasting(self, work_out: Callable[[Self], Result]) -> Result:
        """Once for as long as memories are only edited in place.

        Unless it gives a `Follower`, it may go by nothing that such an edit changes.
        """
        return self._kept_in(self._lasting, work_out)

    def sifted(
        self, items: Sequence[Item], test: Callable[..., Result], *more: object
    ) -> list[tuple[Item, Result]]:
        """In order, those of which `test(scope, item, *more)` makes something, each with that.

        After an edit only the edited are tested again. So `items` must be lasting, and always the
        same for one `test`, which may go by nothing but its item, `more` and what is lasting.
        """
        sieve = self._sieves.get(test)
        if sieve is None or sieve.more != more:
            results = ((at, test(self, item, *more)) for at, item in enumerate(in_turns(items)))
            found = {at: result for at, result in results if result}
            sieve = self._sieves[test] = _Sieve(items, self._places_in(items), more, found)
        assert sieve.items is items
        return [(items[at], sieve.found[at]) for at in sorted(sieve.found)]

    def _pass_on(self, edited: Sequence[Note]) -> bool:
        followers = [each for each in self._lasting.values() if isinstance(each, Follower)]
        if not all(follower.follow(self, edited) for follower in followers):
            return False
        for test, sieve in list(self._sieves.items()):
            for note in edited:
                if (at := sieve.places.get(note.memory.key)) is None:
                    continue
                sieve.found.pop(at, None)
                if result := test(self, sieve.items[at], *sieve.more):
                    sieve.found[at] = result
        return True

    def _kept_in(self, kept: dict[Any, Any], work_out: Callable[[Self], Result]) -> Result:
        if work_out not in kept:
            kept[work_out] = work_out(self)
        result: Result = kept[work_out]
        return result

    def _places_in(self, items: Sequence[Note | Memory]) -> dict[int, int]:
        if id(items) not in self._places:
            keys = (each.memory.key if isinstance(each, Note) else each.key for each in items)
            self._places[id(items)] = {key: at for at, key in enumerate(keys)}
        return self._places[id(items)]
