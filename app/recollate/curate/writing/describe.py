"""What the database keeps about a file's text. All of it comes from the masked text."""

import os
import unicodedata
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

from recollate.agents.kinds import parse_kinds
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.files.dates import UnclearDate, parse_date
from recollate.files.document import Document
from recollate.files.encoding import NotText, decode, legible
from recollate.files.lines import plain
from recollate.files.links import file_links, loose_key, wiki_links
from recollate.files.paths import is_within, relative_link, shorten_home, stem_of
from recollate.files.pointers import Index
from recollate.files.strict_yaml import yaml_fault
from recollate.secrets.mask import mask
from recollate.secrets.scan import Finding, scan
from recollate.store.tables import Source

_SECRET_NAME = "It is withheld because its file's name looks secret. Rename the file."
_SECRET_BYTES = "It is withheld because its bytes hold what looks secret. Save it as UTF-8 text."
# No search lists an index file, and this one's terms would all be stored anew for each pointer.
_LONGEST_SEARCHED_INDEX = 100_000  # characters
_DATE_KEYS = ("modified", "updated", "last_updated", "updated_at", "date", "created")


@dataclass(frozen=True)
class Description:
    columns: dict[str, Any]  # of `Memory`
    body: str  # as far as it is searched
    links: set[tuple[str, bool]]  # target, and whether it is a [[link]]
    pointer_paths: Set[str]
    scanned: list[Finding] = field(repr=False)  # false alarms included


def describe(
    data: bytes | None, path: str, is_index: bool, source: Source, guard: Guard
) -> Description:
    dialect = DIALECTS[source.dialect]
    problem = secret_note = None
    try:
        text = decode(data or b"")[0]
    except NotText as error:
        text, problem = "", str(error)
        secret_note = _SECRET_BYTES if guard.findings(legible(data or b"")) else None
    scanned = scan(text)
    findings = guard.findings(text, scanned)
    stem = guard.masked(stem_of(path))
    secret_note = _SECRET_NAME if stem != stem_of(path) else secret_note
    document = Document(mask(text, findings) if findings else text, stem)
    name = os.path.basename(path) if is_index else document.name
    if not dialect.has_fields or dialect.links_by_path:
        relative = guard.masked(_relative(path, source))
        name, stem = dialect.name_of(relative, name), relative.removesuffix(".md")
    stated_date, date_note = _date(document, _DATE_KEYS)
    valid_from, validity_note = _date(document, ("valid_from", "valid-from"))
    kinds = parse_kinds(document.value("kinds"))
    columns = {
        "name": name,
        "description": document.description,
        "type": dialect.type_of(document.type),
        "kind": _keyword(document.value("kind")),
        "kinds": f",{','.join(kinds)}," if kinds else "",
        "valid_from": valid_from,
        "name_key": loose_key(name),
        "stem_key": loose_key(stem),
        "withheld": bool(findings or secret_note),
        "problem": problem,
        "note": secret_note or document.note or validity_note or date_note,
        "yaml_fault": document.front and yaml_fault(document.front),
        "stated_date": stated_date,
    }
    shown = plain(document.text)
    links = {(link.target, True) for link in (wiki_links(shown) if dialect.has_links else ())}
    pointer_paths: Set[str] = frozenset()
    if is_index:
        paths = Index(shown, os.path.dirname(path)).outline.paths
        is_plain = plain(together := "".join(paths)) == together  # thousands at one go
        pointer_paths = paths if is_plain else frozenset(map(plain, paths))
    else:
        links |= {(plain(link.target), False) for link in file_links(shown)}
    is_left_out = pointer_paths and len(shown) > _LONGEST_SEARCHED_INDEX
    return Description(columns, "" if is_left_out else document.body, links, pointer_paths, scanned)


def _relative(path: str, source: Source) -> str:
    """The user's own instructions may import a file from anywhere."""
    return relative_link(source.path, path) if is_within(path, source.path) else shorten_home(path)


def _keyword(written: str) -> str:
    return unicodedata.normalize("NFKC", written).partition(" #")[0].strip(" .\"'").lower()


def _date(document: Document, keys: tuple[str, ...]) -> tuple[float | None, str | None]:
    """The date in the frontmatter, or a note on why it was not used."""
    for key in keys:
        if written := document.value(key):
            try:
                return parse_date(written), None
            except UnclearDate as unclear:
                return None, f"Its {key} date “{written[:40]}” {unclear}; write it as YYYY-MM-DD."
    return None, None
