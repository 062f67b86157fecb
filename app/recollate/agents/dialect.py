"""How the files of a source are written, and what their reader loads."""

from dataclasses import dataclass
from typing import NamedTuple

from recollate.files.document import Document, Fields
from recollate.files.frontmatter import empty_frontmatter

INDEX_NAME = "MEMORY.md"


@dataclass(frozen=True)
class Cut:
    line: int  # the first line of the index file that does not load, from 0
    cause: str  # the limit, as in "past its limit of …"


@dataclass(frozen=True)
class Writer:
    name: str
    is_person: bool
    chose_type: bool  # else the file brought its type along


class Load(NamedTuple):
    used: int
    limit: int
    unit: str


class Dialect:
    """Markdown with frontmatter. Agents' dialects refine it."""

    key: str
    agent: str | None = None  # who is known to write there
    agent_kind: str | None = None
    reader = "An agent"  # the subject of a sentence on what loads
    counts_uses = False

    # Its files
    endings: tuple[str, ...] = (".md",)
    reads_dot_files = False
    new_folder = ""  # below the source's, for new files
    is_instructions = False  # they load whole, by themselves
    holds_many_facts = False
    has_fields = True  # a name, a description and a type that can be edited
    name_key = "name"
    parses_yaml = False
    nests_type = False
    has_links = True  # [[name]] leads to a memory
    links_by_path = False  # as [[folder/file]], so a new name leaves the file where it is

    # Its index
    has_index_files = True  # a MEMORY.md is one, and no memory
    has_index = False  # which the agent loads
    needs_index = False  # so we make one where there is none
    generates_index = False  # the agent writes a missing one itself when it starts
    rebuilds_index = False  # the agent writes it anew from the descriptions
    legacy_index: str | None = None  # a file that loads only while there is no index

    # Its actions
    pin_folder: str | None = None  # the agent's own mark of a pin
    pin_key: str | None = None
    stub: bytes | None = None  # stands in place of a file that is taken away
    fixed: str | None = None  # why a file cannot be pinned, moved or given a status
    read_only: str | None = None  # why it cannot be changed
    is_discardable = False  # though it is read-only
    notes_folder: str | None = None  # where changes to what is read-only are asked for

    def holds(self, relative: str) -> bool:
        """Whether a file under the source's folder is one of its memories."""
        return self.reads_dot_files or "/." not in f"/{relative}"

    def renews_index_at_start(self, folder: str) -> bool:
        """Whether the agent writes this folder's index anew, with every memory, as it starts."""
        return False

    def is_stub(self, data: bytes) -> bool:
        return False

    def name_of(self, relative: str, written: str) -> str:
        return written

    def type_of(self, written: str) -> str:
        return written

    def conformed(self, document: Document, earlier: Document | None, writer: Writer) -> Document:
        """A text that is about to be written, as the agent needs it."""
        return document

    def compose(self, fields: Fields) -> bytes:
        """A new memory's file."""
        document = Document(empty_frontmatter("\n").text + "\n", "")
        document = document.with_value(self.name_key, fields.name or "")
        if fields.description:
            document = document.with_value("description", fields.description)
        if fields.type:
            document = document.with_value("type", fields.type, nest_new=self.nests_type)
        return document.edited(Fields(text=_with_final_newline(fields.text or ""))).to_bytes()

    def cut(self, index_text: str) -> Cut | None:
        """Where the agent stops reading an index."""
        return None

    def loads(self, index_text: str) -> list[Load]:
        """An index against each limit that `cut` goes by."""
        return []

    def excess_lines(self, index_text: str) -> int:
        """How many lines an index has too many."""
        return 0


class SharedStore(Dialect):
    """Recollate's own source."""

    key = "shared"
    counts_uses = True


def _with_final_newline(text: str) -> str:
    return text if not text or text.endswith(("\n", "\r")) else text + "\n"
