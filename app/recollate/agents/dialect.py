"""How the files of a source are written, and what their reader loads."""

from dataclasses import dataclass

from recollate.files.document import Document, Fields
from recollate.files.frontmatter import empty_frontmatter

INDEX_NAME = "MEMORY.md"


@dataclass(frozen=True)
class Cut:
    line: int  # the first line of the index file that does not load, from 0
    cause: str  # the limit, as in "past its limit of …"


class Dialect:
    """Markdown with frontmatter. Agents' dialects refine it."""

    key: str
    agent: str | None = None  # who is known to write there
    agent_kind: str | None = None
    reader = "An agent"  # the subject of a sentence on what loads
    has_index = False
    # The agent writes a missing index itself, so one that we create must list everything.
    generates_index = False
    parses_yaml = False
    nests_type = False
    holds_many_facts = False
    counts_uses = False
    has_links = True  # [[name]] leads to a memory
    is_instructions = False  # its files load whole, by themselves
    read_only: str | None = None  # why its files cannot be changed, as a sentence

    def compose(self, fields: Fields) -> bytes:
        """A new memory's file."""
        document = Document(empty_frontmatter("\n").text + "\n", "")
        document = document.with_value("name", fields.name or "")
        if fields.description:
            document = document.with_value("description", fields.description)
        if fields.type:
            document = document.with_value("type", fields.type, nest_new=self.nests_type)
        return document.edited(Fields(text=_with_final_newline(fields.text or ""))).to_bytes()

    def cut(self, index_text: str) -> Cut | None:
        """Where the agent stops reading an index."""
        return None

    def excess_lines(self, index_text: str) -> int:
        """How many lines an index has too many."""
        return 0


class SharedStore(Dialect):
    """Recollate's own source."""

    key = "shared"
    counts_uses = True


def _with_final_newline(text: str) -> str:
    return text if not text or text.endswith(("\n", "\r")) else text + "\n"
