import pytest

from recollate.curate.pin import pin
from recollate.errors import Conflict
from tests.home import read, write
from tests.suggest.stores import found, jot

RULE = "restates-instructions"
ORDERS = "# Shop\n\n- Run `make lint` before every commit.\n- Never push to the main branch.\n"
REPEAT = "Always run make lint before you commit."


def test_a_memory_that_only_repeats_an_instruction_is_forgotten(home):
    orders = write(home.project() / "CLAUDE.md", ORDERS)
    memory = jot(home, "lint", REPEAT)
    [suggestion] = found(home, RULE, doubtful=False)
    assert suggestion.paths == [str(memory), str(orders)]
    assert suggestion.quotes[1]["line"] == 3

    home.approve(suggestion)

    assert not memory.exists()
    assert read(orders) == ORDERS


def test_the_users_own_instructions_count_in_every_project(home):
    write(home.path / ".claude" / "CLAUDE.md", ORDERS)
    jot(home, "lint", REPEAT)

    assert len(found(home, RULE, doubtful=False)) == 1


@pytest.mark.parametrize(
    "body",
    [
        f"{REPEAT}\n\n**Why:** The hook is broken on Windows.",
        "Don't run make lint before you commit.",
        "Run make lint after every commit.",
        "Push to the main branch.",
    ],
)
def test_a_memory_that_says_more_or_the_opposite_stays(home, body):
    write(home.project() / "CLAUDE.md", ORDERS)
    jot(home, "lint", body)

    assert found(home, RULE) == []


@pytest.mark.parametrize(
    ("name", "head"),
    [("GEMINI.md", ""), (".claude/rules/api.md", "---\npaths: src/api/**\n---\n")],
)
def test_a_file_that_its_agent_may_not_load_is_no_sure_ground(home, name, head):
    write(home.project() / name, head + ORDERS)
    jot(home, "lint", REPEAT)

    assert found(home, RULE, doubtful=False) == []


def test_a_pinned_memory_stays(home):
    write(home.project() / "CLAUDE.md", ORDERS)
    jot(home, "lint", REPEAT)
    home.catch_up()
    home.do(pin, home.ids("lint"))

    assert found(home, RULE) == []


def test_the_fix_is_refused_once_the_instruction_has_gone(home):
    orders = write(home.project() / "CLAUDE.md", ORDERS)
    memory = jot(home, "lint", REPEAT)
    [suggestion] = found(home, RULE)
    write(orders, "# Shop\n")
    home.catch_up()

    with pytest.raises(Conflict):
        home.approve(suggestion)

    assert memory.exists()
