"""Mem0: what `get_all` answers, saved as JSON. A folder or zip may hold a file for each page."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recollate import limits
from recollate.errors import Invalid, Refusal
from recollate.files.document import Fields
from recollate.files.encoding import NotText, decode, text_of
from recollate.transfer.incoming import Finding, Incoming, Remark, Unusable
from recollate.transfer.parcel import Parcel
from recollate.transfer.readers.foreign_record import Record, as_json, description_from, name_from
from recollate.transfer.readers.markdown import markdown_names
from recollate.transfer.readers.reader import Reader

_DEFAULT_TOP_K = 20
_JSON_START = re.compile(r"\s*+[\[{]")
_COUNT = re.compile(r"[0-9]{1,18}")
_KEPT = ("user_id", "agent_id", "run_id", "expiration_date")


def _names(parcel: Parcel) -> list[str]:
    names = parcel.files.names
    return [n for n in names if parcel.is_one_file or (n.lower().endswith(".json") and n[0] != ".")]


def _recognises(parcel: Parcel) -> bool:
    """One file of any JSON is taken, so that it is told what is wrong with it."""
    if markdown_names(parcel) or not (names := _names(parcel)):
        return False
    try:
        with parcel.files.open(names[0]) as file:
            start = text_of(file.read(4096))
    except Refusal:
        return parcel.is_one_file
    if parcel.is_one_file:
        return names[0].lower().endswith(".json") or bool(_JSON_START.match(start))
    return '"memory"' in start.lower()


def _read(parcel: Parcel) -> Iterator[Finding]:
    seen: set[str] = set()
    users: set[str] = set()
    stated, has_next, number = 0, [], 0
    for name in _names(parcel):
        page, items = _page(parcel, name)
        has_next.append(bool(page.value("next")))
        stated = max(stated, int(count) if _COUNT.fullmatch(count := page.text("count")) else 0)
        if len(items) == _DEFAULT_TOP_K and page.value("count") is None:
            yield Remark(
                f"{name} holds exactly {_DEFAULT_TOP_K} memories, which is where get_all() stops "
                "unless top_k is raised. There may be more."
            )
        if page.value("relations"):
            yield Remark("Its graph of relations is left out.")
        for item in items:
            number += 1
            record = Record(item if isinstance(item, dict) else {}, f"item {number}")
            found = _memory(record)
            if isinstance(found, Unusable):
                yield found
            elif found.origin not in seen:  # pages may overlap
                seen.add(found.origin)
                users.add(record.text("user_id"))
                yield found
                yield from map(Remark, record.remarks)
    if stated > number or (has_next and all(has_next)):
        total = f" of its {stated:,}" if stated > number else ""
        yield Remark(f"Pages are missing: this holds {number:,}{total} memories.")
    if len(users - {""}) > 1:
        yield Remark(f"It is about {len(users - {''}):,} users, and all of it goes to one scope.")


def _page(parcel: Parcel, name: str) -> tuple[Record, list[Any]]:
    try:
        whole = json.loads(decode(parcel.files.read(name, limits.IMPORT_JSON_BYTES))[0])
    except NotText as error:
        raise Invalid(f"{name} is no JSON. {error}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Invalid(f"{name} is no valid JSON: {error.msg} ({place}).") from None
    except (RecursionError, ValueError):
        raise Invalid(f"{name} nests too deeply, or holds an endless number.") from None
    page = Record(whole if isinstance(whole, dict) else {"results": whole}, name)
    items = [whole] if page.text("memory") else page.value("results")
    items = page.value("memories") if items is None else items
    if not isinstance(items, list):
        raise Invalid(f"{name} is not from Mem0: it has no list of “results”.")
    return page, items


def _memory(record: Record) -> Incoming | Unusable:
    if not (text := record.text("memory")):
        return Unusable(record.label, "It has no text under “memory”.")
    more = {key: record.text(key) for key in _KEPT}
    more["tags"] = ", ".join(record.items("categories"))
    # Not as `metadata`, under which a type or a name would be taken for the memory's own.
    more["mem0_metadata"] = as_json(record.value("metadata")) if record.value("metadata") else ""
    name = name_from(text)
    return Incoming(
        f"mem0:{record.text('id') or text}",
        name,
        Fields(name, description_from(text), None, text),
        more=more | {"imported_from": "Mem0"},
        created=record.date("created_at"),
        updated=record.date("updated_at"),
        is_origin_unique=True,
        label=record.label,
    )


READER = Reader("mem0", "Mem0", _recognises, _read)
