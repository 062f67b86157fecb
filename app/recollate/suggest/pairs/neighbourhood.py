"""Each note's nearest others by words and ideas. In a large scope only what changed is sought."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from recollate.suggest.likeness import Finder, Rarity, cosine
from recollate.suggest.pairs.ideas import ideas_of
from recollate.suggest.pairs.statement import Statement, forget_words
from recollate.suggest.turns import in_turns

Near = list[list[tuple[int, float]]]  # for each text, places and cosines, the nearest first

_NEIGHBOURS = 3
CLOSE, CLOSE_IF_BRIEF = 0.3, 0.1  # cosines; long notes of one project share many words
_MANY, LARGE = 500, 1_000  # texts
_EFFORT_IF_LARGE = 0.25
_MOST_CHANGED = 0.1  # of the texts; after that, what is rare is counted anew
_TERMS_READ = 400


class Neighbourhood:
    def __init__(self, statements: Sequence[Statement]) -> None:
        distinct = list(dict.fromkeys(statements))
        texts = list(map(_terms, in_turns(distinct)))
        if len(texts) > _MANY:
            forget_words()  # all are read by now, and the vectors can use the room
        self._rarity = Rarity(texts)
        vectors = [self._rarity.vector(texts.pop()) for _ in in_turns(distinct)][::-1]  # and theirs
        self._finder = Finder(in_turns(vectors), _EFFORT_IF_LARGE if len(distinct) > LARGE else 1)
        self._places = {statement: place for place, statement in enumerate(distinct)}
        self._statements = dict(enumerate(distinct))
        self._near: dict[int, list[tuple[int, float]]] = {}
        self._near_to: dict[int, list[int]] = {}  # the same, the other way round
        self._close: set[int] = set()
        for place in in_turns(self._statements):
            self._set_near(place, self._finder.nearest(place, _NEIGHBOURS))
        self._changes_left = _MOST_CHANGED * len(distinct)

    def near(self, statements: Sequence[Statement]) -> Near:
        """By their places in `statements`, which it must hold. Other neighbours are left out."""
        places = [self._places[statement] for statement in statements]
        asked = {place: at for at, place in enumerate(places)}
        return [[(asked[n], value) for n, value in self._near[at] if n in asked] for at in places]

    def cosine(self, a: Statement, b: Statement) -> float:
        return cosine(*(self._finder.vectors[self._places[each]] for each in (a, b)))

    def cosine_of_headings(self, a: Statement, b: Statement) -> float:
        """Of their names and summaries."""
        return cosine(*(self._rarity.vector([*s.named, *s.claims[0].terms]) for s in (a, b)))

    def close_ones(self) -> set[Statement]:
        """Those that have a close neighbour, and all the neighbours of those."""
        places = {other for place in self._close for other, _ in self._near[place]} | self._close
        return {self._statements[place] for place in places}

    def follow(self, statements: Sequence[Statement]) -> bool:
        """As `replace`, so that it then holds just these."""
        now = dict.fromkeys(statements)
        new = [each for each in now if each not in self._places]
        return self.replace([each for each in self._places if each not in now], new)

    def replace(self, old: Sequence[Statement], new: Sequence[Statement]) -> bool:
        """False, and of no more use, if too much has changed by now."""
        self._changes_left -= len(old) + len(new)
        if self._changes_left < 0:
            return False
        gone = {self._places.pop(each) for each in old}
        for place in gone:
            self._finder.remove(place)
            self._set_near(place, [])
            del self._near[place], self._statements[place]
        bereft = {at for place in gone for at in self._near_to.pop(place, ())}
        for statement in new:
            place = self._finder.add(self._rarity.vector(_terms(statement)))
            self._places[statement], self._statements[place] = place, statement
        added = [self._places[statement] for statement in new]
        for place in (*bereft, *added):
            self._set_near(place, self._finder.nearest(place, _NEIGHBOURS))
        for place in added:
            for other, value in self._near[place]:
                near = (dict(self._near[other]) | {place: value}).items()
                self._set_near(other, sorted(near, key=itemgetter(1), reverse=True)[:_NEIGHBOURS])
        return True

    def _set_near(self, place: int, near: list[tuple[int, float]]) -> None:
        for other, _ in self._near.get(place, ()):
            if other in self._near_to:
                self._near_to[other].remove(place)
        for other, _ in near:
            self._near_to.setdefault(other, []).append(place)
        self._near[place] = near
        if near and near[0][1] >= (CLOSE_IF_BRIEF if self._statements[place].is_brief else CLOSE):
            self._close.add(place)
        else:
            self._close.discard(place)


def neighbourhood_of(statements: Sequence[Statement], kept: dict[type, Any]) -> Neighbourhood:
    """That of a large scope is left in `kept`, for the next time."""
    found: Neighbourhood | None = kept.pop(Neighbourhood, None)
    if len(statements) <= LARGE:
        return Neighbourhood(statements)
    if found is None or not found.follow(statements):
        del found  # or there would be two for a while
        found = Neighbourhood(statements)
    kept[Neighbourhood] = found
    return found


def _terms(statement: Statement) -> list[str]:
    """A long note touches so many ideas that they would make it like every other."""
    mentions = ideas_of(statement).all if statement.is_brief else ()
    ideas = (idea for mention in mentions for idea, _ in mention.senses)
    return [*statement.named, *statement.words[:_TERMS_READ], *ideas]
