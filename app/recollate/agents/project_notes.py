"""Notes that teams keep in a repository for any agent: many facts a file, no frontmatter."""

from collections.abc import Iterator, Sequence

from recollate.agents.agent import Agent, Machine, Place, Project, in_project
from recollate.agents.dialect import Dialect
from recollate.files.document import Fields, one_line
from recollate.files.encoding import Encoding
from recollate.files.lines import bare_lines

_AUDIENCE = "Any agent reads these when the project's instruction files tell it to."


class Notes(Dialect):
    key = "notes"
    holds_many_facts = True

    def compose(self, fields: Fields) -> bytes:
        title = one_line(fields.name or "")
        parts = [f"# {title}", fields.description, (fields.text or "").rstrip("\r\n")]
        return Encoding().encode("\n".join(bare_lines("\n\n".join(filter(None, parts)))) + "\n")


NOTES = Notes()


class ProjectNotes(Agent):
    dialects = (NOTES,)

    def places(self, machine: Machine, projects: Sequence[Project]) -> Iterator[Place]:
        for project in projects:
            yield in_project(project, "docs/project_notes", NOTES, "Project notes", _AUDIENCE)
            yield in_project(project, "memory-bank", NOTES, "Memory bank", _AUDIENCE)
