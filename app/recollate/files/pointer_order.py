"""Where a pointer stands in its index: lifted to the top, or put back where it was."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate, takewhile

from recollate.files.align import align
from recollate.files.lines import line_end
from recollate.files.pointers import LIST_ITEM, Index, Pointer, pointer_line

OlderVersions = Callable[[], Iterable[Index]]
_Order = dict[str, int]

# Placing a line reads the whole index again. Further pointers to one memory go to the end.
_MOST_LINES_PLACED = 8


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
    found = index.find(paths)
    if not found or (found[0].owns_lines and found[0].first == index.top_line()):
        return index
    text = index.text_of(found[0]).lstrip()
    if text.startswith(("|", "#")):  # a table's row or a heading means nothing up there
        text = pointer_line(index.folder, found[0].path, found[0].title, found[0].hook)
    elif not LIST_ITEM.match(text):
        text = f"- {text}"
    rest = index.without(paths) if len(found) == 1 else index
    return _ended_like(rest.inserted(rest.top_line(), text), rest.text, [index])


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
    is_moving, standing = bool(index.find(paths)), index
    index = index.without(paths)
    is_unchanged = index.text == earlier.without(paths).text
    if is_unchanged and not is_moving:
        return earlier
    versions = [*older(), earlier]
    orders = [_order(version) for version in versions]
    pinned = set(pinned) - set(paths)
    if is_moving and (rejoined := _rejoined(standing, versions, paths, pinned)):
        return rejoined
    lowered = _lowered_since(earlier, index, orders, pinned) - set(paths)
    # Going back whole must neither pin again what was unpinned nor push a pinned pointer down.
    if is_unchanged and not lowered and _at_top(index, pinned) == _at_top(earlier, pinned):
        return earlier
    remains = index.text
    pointers = list({(each.first, each.path): each for each in earlier.find(paths)}.values())
    for pointer in pointers[:_MOST_LINES_PLACED]:
        shared = _on_shared_line(index, versions, pointer, pinned)
        if shared is not None:
            index = shared
        else:
            number = _position(index, earlier, pointer, orders, pinned, lowered)
            index = index.inserted(number, _alone(earlier, pointer))
    if rest := pointers[_MOST_LINES_PLACED:]:
        index = index.appended("\n".join(map(earlier.text_of, rest)))
    return _ended_like(index, remains, versions)


def _rejoined(
    index: Index, versions: Sequence[Index], paths: Collection[str], pinned: Collection[str]
) -> Index | None:
    """As before a row of lifts that took a shared line apart, if nothing else has happened.

    The last of `versions` knows only what those lifts had left of the line.
    """
    still_up = [path for path in _at_top(index, {*pinned, *paths}) if path not in paths]
    for version, moved in reversed(_before_lifts(versions)):
        wanted, free = version, {*paths, *moved}.difference(pinned)
        for path in reversed(still_up):
            wanted = lifted(wanted, {path})
        if (
            wanted.without(free).text == index.without(free).text
            and _words(wanted, free) == _words(index, free)
            and _others(wanted, paths) == _others(index, paths)
        ):
            return wanted
    return None


def _before_lifts(versions: Sequence[Index]) -> list[tuple[Index, set[str]]]:
    """Newest first: those that lifts alone, one from a shared line, have made into the last."""
    *older, later = versions
    texts = [version.text for version in older]
    if later.text in texts:
        del older[len(texts) - texts[::-1].index(later.text) - 1 :]
    moved: set[str] = set()
    starts: list[tuple[Index, set[str]]] = []
    for version in reversed(older if any(map(_has_shared_line, older)) else []):
        top = {pointer.path for pointer in later.pointers[:1]}
        if not (found := version.find(top)) or lifted(version, top).text != later.text:
            break
        moved, later = moved | top, version
        if starts or not found[0].owns_lines:
            starts.append((version, moved))
    return starts


def _others(index: Index, paths: Collection[str]) -> list[str]:
    return [path for _, path in index.targets if path not in paths]


def _has_shared_line(index: Index) -> bool:
    return len({line for line, _ in index.targets}) < len(index.targets)


def _words(index: Index, paths: Collection[str]) -> set[tuple[str, str, str]]:
    return {(pointer.path, pointer.title, pointer.hook) for pointer in index.find(paths)}


def _ended_like(index: Index, remains: str, versions: Sequence[Index]) -> Index:
    """With the line ends of `versions`, where the text that `remains` of them does not tell."""
    text = index.text
    if "\n" not in remains and "\r" not in remains:
        text = text.replace(line_end(text), line_end("".join(each.text for each in versions)))
    unended = text.removesuffix("\n").removesuffix("\r")
    whole = (each.text for each in versions if each.text in (text, unended))
    return Index(next(whole, text), index.folder)


def _at_top(index: Index, pinned: Collection[str]) -> list[str]:
    return list(takewhile(pinned.__contains__, (pointer.path for pointer in index.pointers)))


def _lowered_since(
    earlier: Index, index: Index, orders: Sequence[_Order], pinned: Collection[str]
) -> set[str]:
    """The pointers that stood lifted in `earlier`, and have since gone back to their places."""
    keys, now = _keys(earlier), _order(index)
    lowered = set()
    for pointer in earlier.pointers[: len(pinned) + len(orders) - 1]:
        if pointer.path in pinned or pointer.path not in now:
            continue
        passed = [key for key in keys[pointer.last :] if _came_first(key, pointer.path, orders)]
        # One that is still above all that it passed was moved for good, as agents do.
        witnesses = [now[key] for key in passed if key in now and key not in pinned]
        if passed and min(witnesses, default=-1) < now[pointer.path]:
            lowered.add(pointer.path)
    return lowered


def _alone(earlier: Index, pointer: Pointer) -> str:
    """The pointer's line without its neighbours, if that is still a line of its own."""
    if not pointer.owns_lines and LIST_ITEM.match(text := earlier.lines[pointer.first]):
        line = Index(text, earlier.folder)
        others = {other.path for other in line.pointers} - {pointer.path}
        if others:
            return line.without(others).text
    return earlier.text_of(pointer)


def _on_shared_line(
    index: Index, versions: Sequence[Index], pointer: Pointer, pinned: Collection[str]
) -> Index | None:
    """With the pointer back in what remains of a line that it did not have to itself."""
    for version in versions:
        for then in [pointer] if version is versions[-1] else version.find({pointer.path})[:1]:
            if then.owns_lines or (then.title, then.hook) != (pointer.title, pointer.hook):
                continue
            line = Index(version.lines[then.first], version.folder)
            others = {other.path for other in line.pointers} - {pointer.path}
            movable = others.difference(pinned)
            standing = ({p.path for p in on_line} & movable for on_line in index.by_line.values())
            for present in (max(standing, key=len, default=set()), set()):
                wanted = line.without(others - present)
                remains = wanted.without({pointer.path}).text.rstrip("\r\n")
                for number, text in enumerate(index.lines):
                    if remains and text.rstrip("\r\n") == remains:
                        return index.with_line(number, wanted.text)
    return None


def _order(index: Index) -> _Order:
    """Where in the text each line and each pointer first stands."""
    starts = zip(_keys(index), accumulate(map(len, index.lines), initial=0), strict=False)
    order = dict(reversed(list(starts)))
    return order | {pointer.path: pointer.link.start for pointer in reversed(index.pointers)}


def _keys(index: Index) -> list[str]:
    """A line is known by its pointer, so that a reworded hook still marks its place."""
    keys = [line.rstrip("\r\n") for line in index.lines]
    for first, *_ in index.by_line.values():
        keys[first.first : first.last] = [first.path] * (first.last - first.first)
    return keys


def _position(
    index: Index,
    earlier: Index,
    pointer: Pointer,
    orders: Sequence[_Order],
    pinned: Collection[str],
    lowered: Collection[str],
) -> int:
    then, now = _keys(earlier), _keys(index)
    landmarks = [f"\0{key}" if key in pinned or key in lowered else key for key in then]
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
    position = low
    for number in range(low, high):
        if now[number] in pinned or _came_first(now[number], pointer.path, orders):
            position = number + 1
    for other in index.pointers[: len(_at_top(index, pinned))]:
        position = max(position, other.last)
    # Never between the lines of a hook that wraps.
    return next((p.last for p in index.pointers if p.first < position < p.last), position)


def _came_first(key: str, path: str, orders: Sequence[_Order]) -> bool:
    for order in orders:
        if key.strip() and key in order and path in order:
            return order[key] < order[path]
    return False
