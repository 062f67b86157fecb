"""Where a YAML parser, as agents use, reads frontmatter differently from a person."""

from recollate.files.frontmatter import COLOUR, Entry, Frontmatter
from recollate.files.lines import storable
from recollate.files.scalars import is_safe_plain

_MOST_BRACKETS = 200  # YAML parsers slow down steeply with nesting
_TEXT_KEYS = ("name", "description")


def yaml_fault(front: Frontmatter) -> str | None:
    """Why an agent would misread this block, in a clause."""
    if COLOUR.search(front.text):
        return "its frontmatter holds a terminal's colour codes"
    if front.fences:
        return "its keys stand in a code fence"
    if not front.opening.startswith("---"):
        return "blank lines stand above its frontmatter"
    if all(map(_is_simple, front.entries)) and _is_aligned(front):
        return None
    for entry in front.entries:
        if cause := _entry_fault(front, entry):
            return f"its {entry.key} {cause}"
    return None if _parses("".join(front.lines)) else "its frontmatter is not valid YAML"


def mend_yaml(front: Frontmatter) -> str:
    """The block with each misread value quoted, its keys lined up, and no colours or fences."""
    fences = front.fences
    lines = ["" if n in fences else COLOUR.sub("", line) for n, line in enumerate(front.lines)]
    is_aligned = _is_aligned(front)
    for entry in sorted(front.entries, key=lambda entry: -entry.first):
        if _entry_fault(front, entry) and not entry.holds_map:  # in quotes, its keys would be lost
            lines[entry.first : entry.last] = [front.line_with(entry, entry.value)]
        if not is_aligned:
            indent = "  " if entry.nested else ""
            lines[entry.first] = indent + lines[entry.first].lstrip()
    lines = [line.replace("\t", "  ", len(line) - len(line.lstrip("\t"))) for line in lines]
    return COLOUR.sub("", front.opening.lstrip() + "".join(lines) + front.closing)


def _is_aligned(front: Frontmatter) -> bool:
    levels = {(entry.nested, entry.indent) for entry in front.entries}
    return len(levels) == len({nested for nested, _ in levels})


def _is_simple(entry: Entry) -> bool:
    if not entry.lead.isprintable():
        return False
    if entry.opens_map or not entry.written.strip():
        return entry.opens_map or entry.last == entry.first + 1
    return (
        entry.last == entry.first + 1
        and entry.written.startswith(" ")
        and is_safe_plain(entry.written.strip())
    )


def _entry_fault(front: Frontmatter, entry: Entry) -> str | None:
    if entry.opens_map or _is_simple(entry):
        return None
    if entry.written[:1].strip():
        return "has no space after the colon"
    written = entry.written.strip()
    if not written and entry.key in _TEXT_KEYS:  # the value starts on the next line
        written = "".join(front.lines[entry.first + 1 : entry.last]).strip()
    if not written:
        return None
    if not _parses("".join(front.lines[entry.first : entry.last]).lstrip()):
        return "is not valid YAML without quotes"
    if entry.key in _TEXT_KEYS and written[0] not in "\"'|>":
        if " #" in f" {entry.value}":
            return "is cut off at “ #”, which YAML takes for a comment"
        if written[0] in "[{&*!":
            return f"starts with “{written[0]}”, so YAML does not read it as text"
        if not entry.written.strip() and not is_safe_plain(entry.value):
            return "is not read as text without quotes"
    return None


def _parses(text: str) -> bool:
    import yaml  # slow to load, and few files need it

    if text.count("[") + text.count("{") > _MOST_BRACKETS:
        return True
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        for _event in yaml.parse(storable(text), loader):  # events alone: no alias is expanded
            pass
    except (yaml.YAMLError, ValueError, OverflowError):
        return False
    return True
