"""What counts as a secret in this workspace.

That is what the scan finds, plus values that it found elsewhere, less false alarms. A password
that was labelled in one file is thus also hidden where another file, or an older version,
holds it bare.
"""

import hmac
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from sqlmodel import Session, select

from recollate.curate.known_secrets import KnownSecrets
from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.lines import plain
from recollate.secrets.mask import excerpt, mask
from recollate.secrets.scan import Finding, combine, find_values, scan
from recollate.store import settings
from recollate.store.kept_query import KeptQuery
from recollate.store.tables import FalseAlarm
from recollate.store.unchanged import kept_until_a_write

_MOST_SIGHTINGS = 50
_FALSE_ALARMS = KeptQuery(select(FalseAlarm.fingerprint), past_sight=True)


@dataclass(frozen=True)
class Sighting:
    """A finding as it may be shown."""

    kind: str
    line: int  # of the file
    place: str  # such as "the description" or "line 3 of the text"
    excerpt: str
    fingerprint: str


class SecretFound(Refusal):
    code = "secret"

    def __init__(self, sightings: Sequence[Sighting], advice: str) -> None:
        first, more = sightings[0], len(sightings) - 1
        others = f" (and {more} more)" if more else ""
        super().__init__(
            f"This looks like a secret: {first.kind}, in {first.place}{others}: "
            f"{first.excerpt} — {advice}"
        )
        self.sightings = sightings

    def details(self) -> Mapping[str, object]:
        return {"findings": [asdict(sighting) for sighting in self.sightings]}


class Guard:
    def __init__(self, session: Session, known: KnownSecrets) -> None:
        def read() -> tuple[dict[str, str], bytes, frozenset[str]]:
            false_alarms = frozenset(_FALSE_ALARMS.values(session))
            salt = settings.get_setting(session, settings.SALT).encode()
            return known.load(session), salt, false_alarms

        values, self._salt, self._false_alarms = kept_until_a_write(session, Guard, read)
        self.known = dict(values)

    def findings(self, text: str, scanned: Sequence[Finding] | None = None) -> list[Finding]:
        """`scanned` saves a second scan of the same text."""
        groups = (scan(text) if scanned is None else scanned), find_values(text, self.known)
        return combine(*(filter(self._is_real, group) for group in groups)) if any(groups) else []

    def masked(self, text: str) -> str:
        return mask(text, self.findings(text))

    def masked_text_of(self, data: bytes | None) -> str:
        return self.masked(text_of(data))

    def sightings(self, data: bytes | None, ignoring: Iterable[str] = ()) -> list[Sighting]:
        """One for each distinct secret in a file, other than the values in `ignoring`."""
        text = text_of(data)
        findings = self.findings(text)
        seen, sightings = set(ignoring), list[Sighting]()
        document = Document(text, "")
        for finding in findings:
            if finding.value not in seen and len(sightings) < _MOST_SIGHTINGS:
                seen.add(finding.value)
                shown = plain(excerpt(text, finding, findings))
                place = _place(document, finding.line)
                fingerprint = self.fingerprint(finding.value)
                sightings.append(Sighting(finding.kind, finding.line, place, shown, fingerprint))
        return sightings

    def values(self, data: bytes | None) -> set[str]:
        return {finding.value for finding in self.findings(text_of(data))}

    def agrees_with(self, other: "Guard") -> bool:
        return vars(self) == vars(other)

    def fingerprint(self, value: str) -> str:
        return hmac.new(self._salt, value.encode(errors="replace"), "sha256").hexdigest()[:32]

    def _is_real(self, finding: Finding) -> bool:
        return not self._false_alarms or self.fingerprint(finding.value) not in self._false_alarms


def _place(document: Document, line: int) -> str:
    if document.front is None:
        return f"line {line} of the text"
    if line >= document.body_line:
        return f"line {line - document.body_line + 1} of the text (line {line} of the file)"
    number = line - 1 - plain(document.front.opening).count("\n")
    keys = [entry.key for entry in document.front.entries if entry.first <= number < entry.last]
    return f"the {keys[-1] if keys else 'frontmatter'} (line {line} of the file)"
