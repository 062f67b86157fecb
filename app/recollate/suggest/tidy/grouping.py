"""Covering the worthiest pairs with groups of a bounded size, which may overlap."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from recollate.suggest.tidy.relations import Relations

MOST_MEMBERS = 40


def group(
    sizes: Sequence[int],
    relations: Relations,
    subjects: Collection[int],
    room: int,
    budget: float,
    seats: float,
) -> list[list[int]]:
    """Every subject gets into a group, and no group is larger than `room`.

    Beyond that, the groups hold at most `budget` bytes and `seats` members between them.
    `relations` is used up.
    """
    unseated = set(subjects)
    budget -= sum(sizes[place] for place in unseated)
    seats -= len(unseated)
    usual_size = sum(sizes) / max(len(sizes), 1)

    def grow(seed: int) -> list[int]:
        nonlocal budget, seats
        members, left, gains = list[int](), room, defaultdict[int, float](float, {seed: 1})
        while len(members) < MOST_MEMBERS:
            most = min(left, budget) if seats >= 1 else 0
            fitting = (p for p in gains if sizes[p] <= (left if p in unseated else most))
            best = max(fitting, key=lambda p: gains[p] / (sizes[p] + usual_size), default=None)
            if best is None:
                break
            members.append(best)
            del gains[best]
            left -= sizes[best]
            if best not in unseated:
                budget, seats = budget - sizes[best], seats - 1
            for other, worth in relations[best].items():
                if other not in members:
                    gains[other] += worth
        return members

    groups = []
    pairs = [(worth, a, b) for a, own in enumerate(relations) for b, worth in own.items() if a < b]
    for _, a, b in sorted(pairs, reverse=True):
        if b not in relations[a]:
            continue  # a group holds both already
        before = budget, seats
        members = grow(b if b in unseated else a)
        if len(members) < 2:
            budget, seats = before
            continue
        groups.append(members)
        unseated.difference_update(members)
        for first, second in combinations(members, 2):
            relations[first].pop(second, None)
            relations[second].pop(first, None)
    return _with_the_rest(groups, sorted(unseated), sizes, room)


def _with_the_rest(
    groups: list[list[int]], rest: Sequence[int], sizes: Sequence[int], room: int
) -> list[list[int]]:
    """A passage with no relative can still be at odds with itself."""
    for place in rest:
        last = groups[-1] if groups else []
        if 0 < len(last) < MOST_MEMBERS and sum(sizes[p] for p in [*last, place]) <= room:
            last.append(place)
        else:
            groups.append([place])
    return groups
