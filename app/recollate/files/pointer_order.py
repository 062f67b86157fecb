"""Where a pointer stands in its index: lifted to the top, or put back where it was."""

from collections.abc import Callable, Collection, Iterable

from recollate.files.lines import align
from recollate.files.pointers import LIST_ITEM, Index, Pointer

OlderVersions = Callable[[], Iterable[Index]]


def is_at_top(index: Index, paths: Collection[str], pinned: Collection[str]) -> bool:
    """Whether only pinned pointers stand above the first pointer to `paths`."""
    for pointer in index.pointers:
        if pointer.path in paths:
            return True
        if pointer.path not in pinned:
            return False
    return False


def lifted(index: Index, paths: Collection[str]) -> Index:
    """With the first pointer to `paths` above every other."""
    pointer = index.find(paths)[0]
    if pointer.owns_lines and pointer.first == index.top_line():
        return index
    text = index.text_of(pointer).lstrip()
    if not LIST_ITEM.match(text):
        text = f"- {text.strip('| ')}"
    rest = index.without(paths) if len(index.find(paths)) == 1 else index
    return rest.inserted(rest.top_line(), text)


def put_back(
    index: Index,
    earlier: Index,
    paths: Collection[str],
    older: OlderVersions = tuple,
    pinned: Collection[str] = (),
) -> Index:
    """With the pointers to `paths` as and where `earlier` had them, and all later work kept.

    `older` gives versions from before `earlier`, oldest first. They settle the order among
    pointers that were taken out one by one. `pinned` pointers are out of their own place, so
    they mark no position.
    """
    index = index.without(paths)
    if index.text == earlier.without(paths).text:
        return earlier
    for pointer in {pointer.first: pointer for pointer in earlier.find(paths)}.values():
        shared = None if pointer.owns_lines else _on_shared_line(index, earlier, pointer)
        if shared is not None:
            index = shared
        else:
            number = _position(index, earlier, pointer, older, pinned)
            index = index.inserted(number, earlier.text_of(pointer))
    return index


def _on_shared_line(index: Index, earlier: Index, pointer: Pointer) -> Index | None:
    present = {other.path for other in index.pointers} | {pointer.path}
    line = Index(earlier.lines[pointer.first], earlier.folder)
    wanted = line.without({other.path for other in line.pointers} - present)
    remains = wanted.without({pointer.path}).text.rstrip("\r\n")
    for number, text in enumerate(index.lines):
        if remains and text.rstrip("\r\n") == remains:
            return index.with_line(number, wanted.text)
    return None


def _keys(index: Index) -> list[str]:
    """A line is known by its pointer, so that a reworded hook still marks its place."""
    return [
        index.by_line[number][0].path if number in index.by_line else line.rstrip("\r\n")
        for number, line in enumerate(index.lines)
    ]


def _position(
    index: Index, earlier: Index, pointer: Pointer, older: OlderVersions, pinned: Collection[str]
) -> int:
    then, now = _keys(earlier), _keys(index)
    landmarks = [f"\0{key}" if key in pinned else key for key in then]
    low, high = 0, len(now)
    for tag, start, stop, now_start, _ in align(landmarks, now):
        if tag != "equal":
            continue
        if start < pointer.first:
            low = now_start + min(stop, pointer.first) - start
        if stop > pointer.last:
            high = now_start + max(start, pointer.last) - start
            break
    low = max(low, min(index.top_line(), high)) if pointer.first >= earlier.top_line() else low
    if low >= high:
        return low
    orders = [{key: at for at, key in enumerate(_keys(each))} for each in (*older(), earlier)]
    position = low
    for number in range(low, high):
        if now[number] in pinned or _came_first(now[number], pointer.path, orders):
            position = index.by_line[number][0].last if number in index.by_line else number + 1
    return position


def _came_first(key: str, path: str, orders: list[dict[str, int]]) -> bool:
    for order in orders:
        if key.strip() and key in order and path in order:
            return order[key] < order[path]
    return False
