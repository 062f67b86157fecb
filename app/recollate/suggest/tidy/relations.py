"""Which passages are worth reading together. The cost grows with them, not with their pairs."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from operator import itemgetter

from recollate.files.links import loose_key
from recollate.suggest import likeness
from recollate.suggest.tidy.passages import Passage

# For each passage by its place: the places of its relatives, and how much each pair is worth.
Relations = list[dict[int, float]]

_NEIGHBOURS = 16
_MANY_PASSAGES = 1_000  # past this the search takes half the trouble, since an agent waits for it
_LEAST_LIKENESS = 0.03
_FEW_SUBJECTS = 40  # up to here, comparing each with every passage is the cheaper way
_MOST_HOLDERS = 4  # of an identifier that counts as rare
_MOST_LINKS = 20  # a passage with more is a table of contents
_LINK, _FINDING, _RARE_NAME, _SAME_FILE = 0.15, 1.0, 0.02, 0.2
_MOST_FOR_NAMES = 0.1
_TOKEN = re.compile(r"[\w#][\w./#-]*+")
_IS_IDENTIFIER = re.compile(r"[a-z][A-Z]|\w[_./-]\w|[^\W\d]\d|#\d")
_LINKED = re.compile(r"\[\[([^\[\]|#\n]{1,200})|(?<![\w-])([\w-]{1,200}+)\.md\b")


def relate(
    passages: Sequence[Passage], subjects: Collection[int], cited_together: Iterable[Sequence[str]]
) -> Relations:
    """Only pairs with one of the `subjects`. `cited_together` has each finding's memory ids."""
    texts = [f"{p.note.memory.name}\n{p.note.memory.description}\n{p.text}" for p in passages]
    names = [_identifiers(text) for text in texts]
    vectors = likeness.vectors(
        [[*likeness.terms(text), *own] for text, own in zip(texts, names, strict=True)]
    )
    parts: dict[str, list[int]] = defaultdict(list)
    for place, passage in enumerate(passages):
        parts[passage.note.memory.id].append(place)

    def nearest_part(place: int, memory_id: str) -> int:
        return max(
            parts[memory_id][:64], key=lambda each: likeness.cosine(vectors[place], vectors[each])
        )

    pairs = [*_alike(vectors, subjects), *_sharing_rare_names(names)]
    pairs += ((a, nearest_part(a, linked), _LINK) for a, linked in _links(passages))
    for cited in cited_together:
        known = [memory_id for memory_id in cited if memory_id in parts]
        for other in known[1:]:
            first = nearest_part(parts[other][0], known[0])
            pairs.append((first, nearest_part(first, other), _FINDING))
    relations: Relations = [{} for _ in passages]
    for a, b, worth in pairs:
        if a != b and (a in subjects or b in subjects):
            share = _SAME_FILE if passages[a].note is passages[b].note else 1
            relations[a][b] = relations[b][a] = relations[a].get(b, 0) + worth * share
    return relations


def _identifiers(text: str) -> list[str]:
    tokens = (token.rstrip("./-") for token in _TOKEN.findall(text))
    return [token.casefold() for token in tokens if _IS_IDENTIFIER.search(token)]


def _alike(
    vectors: Sequence[likeness.Vector], subjects: Collection[int]
) -> Iterator[tuple[int, int, float]]:
    if len(subjects) > _FEW_SUBJECTS:
        effort = 1 if len(vectors) <= _MANY_PASSAGES else 0.5
        found = likeness.neighbours(vectors, round(_NEIGHBOURS * effort), effort=effort)
        nearest = dict(enumerate(found))
    else:
        nearest = {place: _nearest_of_all(vectors, place) for place in sorted(subjects)}
    for place, others in nearest.items():
        for rank, (other, cosine) in enumerate(others):
            if cosine >= _LEAST_LIKENESS:
                yield place, other, cosine * 4 / (4 + rank)


def _nearest_of_all(vectors: Sequence[likeness.Vector], place: int) -> list[tuple[int, float]]:
    own = vectors[place]
    others = ((at, likeness.cosine(own, each)) for at, each in enumerate(vectors) if at != place)
    return heapq.nlargest(_NEIGHBOURS, others, key=itemgetter(1))


def _sharing_rare_names(names: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, float]]:
    holders: dict[str, list[int]] = defaultdict(list)
    for place, own in enumerate(names):
        for name in dict.fromkeys(own):
            holders[name].append(place)
    shared: dict[tuple[int, int], float] = defaultdict(float)
    for places in holders.values():
        if len(places) <= _MOST_HOLDERS:
            for pair in combinations(places, 2):
                shared[pair] += _RARE_NAME
    return ((a, b, min(worth, _MOST_FOR_NAMES)) for (a, b), worth in shared.items())


def _links(passages: Sequence[Passage]) -> Iterator[tuple[int, str]]:
    """A passage's place, and the id of a memory that it names in a [[link]] or by its file."""
    ids: dict[str, dict[str, None]] = defaultdict(dict)
    for passage in passages:
        memory = passage.note.memory
        ids[memory.name_key][memory.id] = ids[memory.stem_key][memory.id] = None
    for place, passage in enumerate(passages):
        keys = dict.fromkeys(
            loose_key(link or stem) for link, stem in _LINKED.findall(passage.text)
        )
        named = [key for key in keys if 0 < len(ids.get(key, ())) <= _MOST_HOLDERS]
        if len(named) <= _MOST_LINKS:
            yield from ((place, memory_id) for key in named for memory_id in ids[key])
