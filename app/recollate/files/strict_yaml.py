"""Where a YAML parser, as agents use, reads frontmatter differently from a person."""

from recollate.files.frontmatter import Entry, Frontmatter
from recollate.files.scalars import is_safe_plain

_MOST_BRACKETS = 200  # YAML parsers slow down steeply with nesting


def yaml_fault(front: Frontmatter) -> str | None:
    """Why an agent would misread this block, in a clause."""
    if not front.opening.startswith("---"):
        return "blank lines stand above its frontmatter"
    if all(_is_simple(entry) for entry in front.entries):
        return None
    for entry in front.entries:
        if cause := _entry_fault(front, entry):
            return f"its {entry.key} {cause}"
    return None if _parses("".join(front.lines)) else "its frontmatter is not valid YAML"


def mend_yaml(front: Frontmatter) -> str:
    """The block with each misread value quoted, and spaces for tabs in indents."""
    lines = list(front.lines)
    for entry in sorted(front.entries, key=lambda entry: -entry.first):
        if _entry_fault(front, entry):
            lines[entry.first : entry.last] = [front.line_with(entry, entry.value)]
    lines = [line.replace("\t", "  ", len(line) - len(line.lstrip("\t"))) for line in lines]
    return front.opening.lstrip() + "".join(lines) + front.closing


def _is_simple(entry: Entry) -> bool:
    if "\t" in entry.lead:
        return False
    if not entry.written.strip():
        return entry.key == "metadata" or entry.last == entry.first + 1
    return (
        entry.last == entry.first + 1
        and entry.written.startswith(" ")
        and is_safe_plain(entry.written.strip())
    )


def _entry_fault(front: Frontmatter, entry: Entry) -> str | None:
    written = entry.written.strip()
    if not written or _is_simple(entry):
        return None
    if not entry.written[0].isspace():
        return "has no space after the colon"
    if not _parses("".join(front.lines[entry.first : entry.last]).lstrip()):
        return "is not valid YAML without quotes"
    if entry.key in ("name", "description") and written[0] not in "\"'|>":
        if " #" in f" {entry.value}":
            return "is cut off at “ #”, which YAML takes for a comment"
        if written[0] in "[{&*!":
            return f"starts with “{written[0]}”, so YAML does not read it as text"
    return None


def _parses(text: str) -> bool:
    import yaml  # slow to load, and few files need it

    if text.count("[") + text.count("{") > _MOST_BRACKETS:
        return True
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        for _event in yaml.parse(text, loader):  # events alone: no alias is expanded
            pass
    except (yaml.YAMLError, ValueError, OverflowError):
        return False
    return True
