"""Every text that a file has had, kept small.

A version is whole (zlib), or a difference (zstd, with its base as prefix) from an earlier version
of the same file, so that a purge never touches another's. Most differences are from the version
before. Every 16th skips back 16, every 256th skips back 256, and so on, which keeps the way back
to a whole version short however long the history gets.
"""

import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import func, select, update
from sqlmodel import Session, col

from recollate.store.database import chunks
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.tables import Version

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UNPACKING_ERRORS = zlib.error, zstd.ZstdError
SMALLEST_WORTH_IT = 4 * 1024
_SKIP = 16
_OPTIONS: Mapping[int, int] = {
    zstd.CompressionParameter.window_log: 24,  # the largest file, with its base
    zstd.CompressionParameter.enable_long_distance_matching: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
_COLUMNS = col(Version.id), col(Version.base_id), col(Version.depth), col(Version.packed)
_WORTH_KEEPING = 100_000  # bytes
_MOST_KEPT = 6
# A save reads a long index several times. The key is all that it was unpacked from.
_recent: dict[tuple[bytes, ...], bytes] = {}
_AHEAD = "versions_fetched_ahead"
_BACK = select(*_COLUMNS[:2]).where(col(Version.id).in_(listed("ids"))).cte(recursive=True)
_EARLIER = select(*_COLUMNS[:2]).join(_BACK, col(Version.id) == _BACK.c.base_id)
_WITH_CHAINS = KeptQuery(
    select(*_COLUMNS).where(col(Version.id).in_(select(_BACK.union(_EARLIER).c.id))),
    past_sight=True,
)


class _Row(NamedTuple):
    id: int
    base_id: int | None
    depth: int
    packed: bytes


class _Link(NamedTuple):
    id: int
    depth: int
    data: bytes


def pack(data: bytes) -> bytes:
    if len(data) > SMALLEST_WORTH_IT:
        return zlib.compress(data)
    # Setting up the usual window and tables takes longer than packing a short text.
    packer = zlib.compressobj(wbits=13, memLevel=5)
    return packer.compress(data) + packer.flush()


def difference(base: bytes, data: bytes) -> bytes:
    return zstd.compress(data, options=_OPTIONS, zstd_dict=_prefix(base))


def size_after(patch: bytes) -> int | None:
    """Of the text that a difference says it leads to. None if it is no difference."""
    try:
        return zstd.get_frame_info(patch).decompressed_size
    except zstd.ZstdError:
        return None


def patched(base: bytes, patch: bytes, most: int) -> bytes | None:
    """For a difference that anyone may have made. None if it is damaged, or leads past `most`."""
    try:
        unpacker = zstd.ZstdDecompressor(_prefix(base))
        data = unpacker.decompress(patch, most + 1)
    except (zstd.ZstdError, ValueError):
        return None
    return data if unpacker.eof and len(data) <= most else None


def packed_after(session: Session, previous_id: int | None, data: bytes) -> dict[str, Any]:
    """The columns that hold `data`, as the version that follows `previous_id`."""
    is_worth_it = previous_id is not None and len(data) >= SMALLEST_WORTH_IT
    rows = _chain_in(_with_chains(session, [previous_id] if is_worth_it else []), previous_id)
    if not rows:
        return _packed(None, 0, data)
    depth = rows[-1].depth + 1
    rows = [row for row in rows if row.depth <= _base_depth(depth)]
    columns = _packed(_Link(rows[-1].id, rows[-1].depth, _unpacked(rows)), depth, data)
    if columns["base_id"]:  # the next save starts from it
        _keep((*(row.packed for row in rows), columns["packed"]), data)
    return columns


def version_data(session: Session, version_id: int | None) -> bytes | None:
    ahead = session.info.get(_AHEAD, {})
    fetched = ahead if version_id in ahead else _with_chains(session, {version_id} - {None})
    return _unpacked(rows) if (rows := _chain_in(fetched, version_id)) else None


def versions_data(session: Session, ids: Collection[int | None]) -> dict[int | None, bytes]:
    ahead = session.info.get(_AHEAD, {})
    wanted = sorted({each for each in ids if each is not None})
    rows = ahead if all(each in ahead for each in wanted) else _with_chains(session, wanted)
    reader = _Reader(session, rows)
    return {each: reader.unpack(*rows[each]) for each in wanted if each in rows}


def fetch_ahead(session: Session, ids: Iterable[int | None]) -> None:
    """In one query, for a loop that will read them one by one. They are kept packed."""
    rows: dict[int, Any] = {}
    session.info[_AHEAD] = rows
    for some in chunks({each for each in ids if each is not None}):
        rows |= _with_chains(session, some)


def _with_chains(session: Session, ids: Collection[int | None]) -> dict[int, Any]:
    """Their rows, and those of the versions that they build on."""
    return {row[0]: _Row(*row) for row in _WITH_CHAINS.rows(session, ids=[*ids])} if ids else {}


def _chain_in(fetched: Mapping[Any, Any], version_id: int | None) -> list[Any]:
    """The rows from a whole version to this one."""
    rows, row = [], fetched.get(version_id)
    while row:
        rows.append(row)
        row = fetched.get(row.base_id)
    return rows[::-1]


def _unpacked(rows: list[Any]) -> bytes:
    key, known = tuple(row.packed for row in rows), dict(_recent)
    done = next((count for count in range(len(key), 0, -1) if key[:count] in known), 0)
    data = known[key[:done]] if done else zlib.decompress(key[0])
    for packed in key[done or 1 :]:
        data = zstd.decompress(packed, zstd_dict=_prefix(data))
    _keep(key, data)
    return data


def _keep(key: tuple[bytes, ...], data: bytes) -> None:
    if len(data) > _WORTH_KEEPING:
        _recent.pop(key, None)
        _recent[key] = data
        for oldest in list(_recent)[:-_MOST_KEPT]:
            _recent.pop(oldest, None)


def version_sizes(session: Session, ids: Collection[int | None]) -> dict[int | None, int]:
    """Unpacked. Those of the oldest are guessed."""
    size = func.coalesce(Version.size, 3 * func.length(Version.packed))
    query = select(col(Version.id), size).where(col(Version.id).in_(ids))
    return dict(session.execute(query).all()) if ids else {}


def each_version(session: Session, *conditions: Any) -> Iterator[tuple[int, int, bytes]]:
    """Id, memory key and bytes. File by file, and each one's oldest first."""
    reader, order = _Reader(session), (col(Version.memory_key), col(Version.id))
    query = select(*_COLUMNS, col(Version.memory_key)).where(*conditions)
    for *row, key in session.execute(query.order_by(*order).execution_options(yield_per=200)):
        yield row[0], key, reader.unpack(*row)


def rewrite_versions(session: Session, memory_key: int, texts: Mapping[int, bytes]) -> None:
    """Give some of a file's versions other bytes. All are packed anew, as they build on those."""
    chain: list[_Link] = []
    rows = {}
    for version_id, _, stored in each_version(session, Version.memory_key == memory_key):
        data = texts.get(version_id, stored)
        depth = chain[-1].depth + 1 if chain else 0
        base = next(link for link in chain if link.depth == _base_depth(depth)) if chain else None
        rows[version_id] = row = _packed(base, depth, data)
        chain = [*_up_to(chain, row["base_id"]), _Link(version_id, row["depth"], data)]
    for version_id, row in rows.items():
        _store(session, version_id, row)


def make_whole(session: Session, version_id: int) -> None:
    """Before the earlier ones are deleted."""
    _store(session, version_id, _packed(None, 0, version_data(session, version_id) or b""))


def _store(session: Session, version_id: int, row: Mapping[str, Any]) -> None:
    session.info.pop(_AHEAD, None)
    session.execute(update(Version).where(col(Version.id) == version_id).values(row))


def _base_depth(depth: int) -> int:
    skip = 1
    while depth % (skip * _SKIP) == 0:
        skip *= _SKIP
    return depth - skip


def _packed(base: _Link | None, depth: int, data: bytes) -> dict[str, Any]:
    if base and len(data) >= SMALLEST_WORTH_IT and len(base.data) >= SMALLEST_WORTH_IT // 2:
        packed = difference(base.data, data)
        return {"packed": packed, "base_id": base.id, "depth": depth, "size": len(data)}
    return {"packed": pack(data), "base_id": None, "depth": 0, "size": len(data)}


def _prefix(data: bytes) -> tuple[zstd.ZstdDict, int]:
    return zstd.ZstdDict(data, is_raw=True).as_prefix


def _up_to(chain: list[_Link], version_id: int | None) -> list[_Link]:
    ids = [link.id for link in chain]
    return chain[: ids.index(version_id) + 1] if version_id and version_id in ids else []


class _Reader:
    """Keeps the chain of the version that it read last, on which the next one mostly builds."""

    def __init__(self, session: Session, rows: Mapping[int, Any] | None = None) -> None:
        self._session = session
        self._chain: list[_Link] = []
        self._fetched = rows or {}

    def unpack(self, version_id: int, base_id: int | None, depth: int, packed: bytes) -> bytes:
        if base_id is None:
            chain, data = [], zlib.decompress(packed)
        else:
            chain = _up_to(self._chain, base_id) or self.chain(base_id)
            data = zstd.decompress(packed, zstd_dict=_prefix(chain[-1].data))
        self._chain = [*chain, _Link(version_id, depth, data)]
        return data

    def chain(self, version_id: int) -> list[_Link]:
        """From a whole version to this one. Empty if it is not stored yet."""
        if version_id not in self._fetched:
            self._fetched = _with_chains(self._session, [version_id])
        self._chain = []
        for row in _chain_in(self._fetched, version_id):
            self.unpack(*row)
        return self._chain
