"""Each note's nearest others by words and ideas. In a large scope only what changed is sought."""

from collections.abc import Sequence
from operator import itemgetter

from recollate.suggest.caches import text_cache
from recollate.suggest.likeness import Finder, Rarity, cosine
from recollate.suggest.pairs.ideas import ideas_of
from recollate.suggest.pairs.statement import Statement, forget_words

Near = list[list[tuple[int, float]]]  # for each text, places and cosines, the nearest first

_NEIGHBOURS = 3
_MANY, _LARGE = 500, 1_000  # texts
_EFFORT_IF_LARGE = 0.25
_MOST_CHANGED = 0.1  # of the texts; after that, what is rare is counted anew
_TERMS_READ = 400


class Neighbourhood:
    def __init__(self, statements: Sequence[Statement]) -> None:
        distinct = list(dict.fromkeys(statements))
        texts = list(map(_terms, distinct))
        if len(texts) > _MANY:
            forget_words()  # all are read by now, and the vectors can use the room
        self._rarity = Rarity(texts)
        vectors = [self._rarity.vector(texts.pop()) for _ in distinct][::-1]  # and theirs
        self._finder = Finder(vectors, _EFFORT_IF_LARGE if len(distinct) > _LARGE else 1)
        self._places = {statement: place for place, statement in enumerate(distinct)}
        self._near = {at: self._finder.nearest(at, _NEIGHBOURS) for at in range(len(distinct))}
        self._changes_left = _MOST_CHANGED * len(distinct)

    def near(self, statements: Sequence[Statement]) -> Near:
        """By their places in `statements`, which are those that it holds."""
        places = [self._places[statement] for statement in statements]
        asked = {place: at for at, place in enumerate(places)}
        return [[(asked[other], value) for other, value in self._near[place]] for place in places]

    def cosine(self, a: Statement, b: Statement) -> float:
        return cosine(*(self._finder.vectors[self._places[each]] for each in (a, b)))

    def cosine_of_headings(self, a: Statement, b: Statement) -> float:
        """Of their names and summaries."""
        return cosine(*(self._rarity.vector([*s.named, *s.claims[0].terms]) for s in (a, b)))

    def follow(self, statements: Sequence[Statement]) -> bool:
        """Takes in what has changed. False, and of no more use, if that is too much."""
        now = dict.fromkeys(statements)
        new = [each for each in now if each not in self._places]
        gone = {self._places.pop(each) for each in self._places.keys() - now.keys()}
        self._changes_left -= len(new) + len(gone)
        if self._changes_left < 0:
            return False
        for place in gone:
            self._finder.remove(place)
            del self._near[place]
        bereft = {at: None for at, near in self._near.items() for n, _ in near if n in gone}
        for statement in new:
            self._places[statement] = self._finder.add(self._rarity.vector(_terms(statement)))
        added = [self._places[statement] for statement in new]
        for place in (*bereft, *added):
            self._near[place] = self._finder.nearest(place, _NEIGHBOURS)
        for place in added:
            for other, value in self._near[place]:
                near = (dict(self._near[other]) | {place: value}).items()
                self._near[other] = sorted(near, key=itemgetter(1), reverse=True)[:_NEIGHBOURS]
        return True


def neighbourhood_of(scope_id: str, statements: Sequence[Statement]) -> Neighbourhood:
    if len(statements) <= _LARGE:
        return Neighbourhood(statements)
    # It is taken out while it changes, so a run that is stopped leaves none half changed.
    kept = _kept(scope_id)
    found = kept.pop() if kept else None
    if found is None or not found.follow(statements):
        del found  # or there would be two for a while
        found = Neighbourhood(statements)
    kept[:] = [found]
    return found


@text_cache
def _kept(scope_id: str) -> list[Neighbourhood]:
    """Room for the last one of a large scope."""
    return []


def _terms(statement: Statement) -> list[str]:
    """A long note touches so many ideas that they would make it like every other."""
    mentions = ideas_of(statement).all if statement.is_brief else ()
    ideas = (idea for mention in mentions for idea, _ in mention.senses)
    return [*statement.named, *statement.words[:_TERMS_READ], *ideas]
