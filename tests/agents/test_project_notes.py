from recollate.agents.agent import Machine, Project
from recollate.agents.project_notes import NOTES, ProjectNotes
from recollate.files.document import Fields


def test_notes_lie_in_the_project_and_may_not_lead_out_of_it(tmp_path):
    (tmp_path / ".git").mkdir()
    places = ProjectNotes().places(Machine(str(tmp_path)), [Project.at(str(tmp_path))])
    assert {place.path: place.boundary for place in places} == {
        str(tmp_path / name): str(tmp_path) for name in ("docs/project_notes", "memory-bank")
    }


def test_a_new_note_has_a_heading_and_no_frontmatter():
    assert (
        NOTES.compose(Fields("Bugs", "Known ones", "x", "- a")) == b"# Bugs\n\nKnown ones\n\n- a\n"
    )
