"""From what a reader finds to files that could be stored: checked, and scanned for secrets."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from recollate import limits
from recollate.agents.registry import SHARED
from recollate.curate.fields import checked
from recollate.curate.guard import Guard
from recollate.curate.known_secrets import distinctive_values
from recollate.errors import Invalid, Refusal, TooLarge
from recollate.files.disk import digest
from recollate.files.document import Document, Fields, one_line
from recollate.files.lines import plain
from recollate.files.paths import stem_for
from recollate.files.scalars import write_scalar
from recollate.files.walk import SKIPPED_FOLDERS
from recollate.secrets.scan import scan
from recollate.store.origins import mark_of
from recollate.store.tables import RETIRED
from recollate.transfer.incoming import Finding, Incoming, Remark, Unusable

_PORTABLE = re.compile(r"\w[\w ().,+-]{0,59}(?<![ .])")
_SENSITIVE = "Its own store marks it as sensitive."
_DEEPEST = 6  # folders; paths have their limits


@dataclass(eq=False)
class Candidate:
    incoming: Incoming
    data: bytes = field(repr=False)
    secret: str | None = None  # its kind

    @cached_property
    def document(self) -> Document:
        return Document.from_bytes(self.data, posixpath.basename(self.incoming.name))

    @property
    def is_record(self) -> bool:
        """Its name is one that we made up, and no sign of which memory it is."""
        return isinstance(self.incoming.content, Fields)

    @property
    def is_retired(self) -> bool:
        return self.incoming.status in RETIRED

    @cached_property
    def place(self) -> list[str]:
        """The folders and the stem that it would like to have in a shared store."""
        if self.is_record:
            return [stem_for(self.document.name)]
        return [_portable(part) for part in self.incoming.name.split("/")[-_DEEPEST:]]

    @cached_property
    def twin_key(self) -> str:
        return twin_key_of(self.document)

    @cached_property
    def marks(self) -> list[str]:
        """Under which it is entered among the origins. The surest comes first."""
        origins = filter(None, (self.incoming.exact_origin, self.incoming.origin))
        return [mark_of(origin) for origin in dict.fromkeys(origins)]

    @cached_property
    def original(self) -> str:
        """Another encoding, or other line ends, make no other original."""
        text = unicodedata.normalize("NFC", plain(self.document.text).strip())
        return digest(f"{self.is_retired}\n{text}".encode())


@dataclass
class Haul:
    candidates: list[Candidate] = field(default_factory=list)
    unusable: list[Unusable] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sensitive: int = 0  # by their own store's word, whether they were asked for or not


def twin_key_of(document: Document) -> str:
    """The same for the same words. A few, such as "Always.", say nothing without their name."""
    words = unicodedata.normalize("NFC", f"{document.description} \0 {document.body}").split()
    if len(words) < 5:
        words.insert(0, document.name)
    return digest(" ".join(words).encode(errors="replace"))


def gather(findings: Iterable[Finding], guard: Guard, *, with_sensitive: bool) -> Haul:
    """`guard` learns the secrets among them, so it must not be a plan's."""
    haul, size = Haul(), 0
    seen: Counter[str] = Counter()
    for finding in findings:
        if isinstance(finding, Remark):
            haul.warnings.append(finding.text)
        elif isinstance(finding, Unusable):
            haul.unusable.append(finding)
        elif finding.is_sensitive and not with_sensitive:
            haul.sensitive += 1
            haul.unusable.append(Unusable(finding.label, _SENSITIVE, is_secret=True))
        else:
            haul.sensitive += finding.is_sensitive
            seen[finding.origin] += 1
            count = seen[finding.origin]
            once = replace(finding, origin=f"{finding.origin}\0{count}") if count > 1 else finding
            try:
                haul.candidates.append(_candidate(once))
                size += len(haul.candidates[-1].data)
            except Refusal as refusal:
                haul.unusable.append(Unusable(finding.label or finding.name, str(refusal)))
        if len(haul.candidates) + len(haul.unusable) > limits.IMPORT_MEMORIES:
            raise TooLarge(f"It holds more than {limits.IMPORT_MEMORIES:,} memories, the limit.")
        if size > limits.ARCHIVE_BYTES:
            raise TooLarge("Its memories have more than 1 GiB of text, the limit.")
    _mark_secrets(haul.candidates, guard)
    return haul


def _candidate(incoming: Incoming) -> Candidate:
    content = incoming.content
    data = content if isinstance(content, bytes) else _composed(incoming, content)
    if len(data) > limits.FILE_BYTES:
        raise TooLarge("It is larger than 4 MiB, the limit for a memory file.")
    candidate = Candidate(incoming, data)
    # Our own export has every right to a memory that is only a name.
    if not (candidate.document.text.strip() or incoming.memory_id):
        raise Invalid("It is empty.")
    return candidate


def _composed(incoming: Incoming, fields: Fields) -> bytes:
    fields = checked(replace(fields, name=fields.name or incoming.name))
    dates = {"created": incoming.created, "updated": incoming.updated}
    stated = {
        key: datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
        for key, seconds in dates.items()
        if seconds
    }
    values = {key: one_line(value) for key, value in {**incoming.more, **stated}.items()}
    lines = (
        f"{key}: {write_scalar(value[: limits.DESCRIPTION_CHARACTERS])}\n"
        for key, value in values.items()
        if value
    )
    # All at once: `with_value` would parse the block again for each.
    head, closing, rest = SHARED.compose(fields).partition(b"\n---\n")
    return head + f"\n{''.join(lines)}".encode(errors="surrogateescape") + closing[1:] + rest


def _mark_secrets(candidates: list[Candidate], guard: Guard) -> None:
    """A password that one of them labels is also found where another holds it bare."""
    texts = [text for each in candidates for text in (each.document.text, _beside(each.incoming))]
    scans = [scan(text) for text in texts]
    guard.known = guard.known | distinctive_values([found for each in scans for found in each])
    for position, (text, scanned) in enumerate(zip(texts, scans, strict=True)):
        candidate = candidates[position // 2]
        if not candidate.secret and (findings := guard.findings(text, scanned)):
            candidate.secret = findings[0].kind


def _beside(incoming: Incoming) -> str:
    """What is stored of it outside its file."""
    return "\n\n".join([incoming.name, *incoming.doubts, incoming.scope.name, incoming.scope.path])


def _portable(part: str) -> str:
    """A file keeps its name where every platform takes it, so that links to it still work."""
    if part.lower().endswith(".md") or part in SKIPPED_FOLDERS:
        return stem_for(re.sub("[._]", " ", part))
    is_reserved = stem_for(part).startswith("note-") and not part.lower().startswith("note")
    return part if _PORTABLE.fullmatch(part) and not is_reserved else stem_for(part)
