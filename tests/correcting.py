"""One wrong claim, and correcting it as the owner."""

from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import correct, propose
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact, parse_mode
from recollate.curate.correct.record import Correcting
from tests.home import note, write

WRONG, RIGHT = "The API listens on port 8080", "The API listens on port 9090"


def plant(home, project="shop"):
    """In a memory's description and text, and in its pointer."""
    folder = home.auto_memory(project)
    write(folder / "api.md", note("api", WRONG, f"{WRONG}.\n\nIt needs a token.\n"))
    write(folder / "MEMORY.md", f"- [API](api.md) — {WRONG}\n")
    return folder


def wanted(home, wrong=WRONG, right=RIGHT, *, summary="", mode=None, everywhere=False):
    coverage = coverage_for(home.workspace, everywhere=everywhere, folder=str(home.project()))
    return Correcting(Fact(wrong, right, "the config", summary), coverage, parse_mode(mode))


def previewed(home, *texts, **options):
    return propose(home.workspace, wanted(home, *texts, **options), Choices())


def corrected(home, *texts, choices=None, **options):
    return home.do(correct, wanted(home, *texts, **options), choices or Choices()).outcome
