"""What belongs together through any chain of links."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def clusters(items: Collection[Item], links: Iterable[tuple[Item, Item]]) -> list[list[Item]]:
    """Each in the order of `items`."""
    leaders = {item: item for item in items}

    def leader_of(item: Item) -> Item:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for a, b in links:
        leaders[leader_of(b)] = leader_of(a)
    found: defaultdict[Item, list[Item]] = defaultdict(list)
    for item in items:
        found[leader_of(item)].append(item)
    return list(found.values())
