import pytest

from recollate.agents.loading.context import Remedy
from recollate.curate.revert import revert
from recollate.errors import Conflict, Invalid
from recollate.next_session.foresee import foresee
from recollate.next_session.remedies import apply_remedy
from tests.home import note, read, write


def skipped(home, agent, folder, path):
    found = foresee(home.workspace, agent, str(folder)).skipped
    return next((each for each in found if each.path == str(path)), None)


def mend(home, agent, folder, path, remedy=None):
    """Takes the fix that is on offer, and returns how to check that it reverts."""
    home.catch_up()
    before, remedy = home.files(), remedy or skipped(home, agent, folder, path).remedy
    outcome = home.do(apply_remedy, agent, str(folder), remedy, [str(path)])

    def reverts():
        home.do(revert, outcome.change_id)
        return home.files() == before

    return reverts


def loaded(home, agent, folder):
    return "\n".join(each.text for each in foresee(home.workspace, agent, str(folder)).loaded)


@pytest.mark.parametrize("fillers", [0, 200])
def test_a_new_pointer_goes_where_it_loads(home, shop, fillers):
    folder = home.remember("a")
    write(folder / "MEMORY.md", "- [a](a.md)\n" + "- filler\n" * fillers)
    stray = write(folder / "stray.md", note("stray"))
    reverts = mend(home, "claude", shop, stray)
    assert skipped(home, "claude", shop, stray).fate == "on demand"
    assert reverts()


@pytest.mark.parametrize("remedy", [Remedy.LIFT, Remedy.PIN])
def test_a_pointer_past_the_cut_moves_above_it(home, shop, remedy):
    folder = home.remember("a", "late")
    write(folder / "MEMORY.md", "- [a](a.md)\n" + "- filler\n" * 200 + "- [late](late.md)\n")
    reverts = mend(home, "claude", shop, folder / "late.md", remedy)
    assert skipped(home, "claude", shop, folder / "late.md").pointer_line == 1
    assert home.memory("late").pinned == (remedy == Remedy.PIN)
    assert reverts()


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_agents_md_is_imported_and_a_missing_importer_is_made(home, shop, agent):
    write(shop / "CLAUDE.md", b"Ours.\r\nMore.")
    reverts = mend(home, agent, shop, write(shop / "AGENTS.md", "Use pnpm.\n"))
    assert "Use pnpm." in loaded(home, agent, shop)
    written = {"claude": b"Ours.\r\nMore.\r\n\r\n@AGENTS.md\r\n", "gemini": b"@AGENTS.md\n"}
    assert (shop / f"{agent.upper()}.md").read_bytes() == written[agent]
    assert reverts()


def test_an_import_that_would_not_load_is_refused(home, shop):
    write(shop / "CLAUDE.md", "```\nnever closed\n")
    with pytest.raises(Invalid, match="would not load"):
        mend(home, "claude", shop, write(shop / "AGENTS.md", "Use pnpm.\n"))


def test_shadowed_text_is_copied_into_the_override_once(home, shop):
    override = write(shop / "AGENTS.override.md", "Mine.\n")
    for _ in range(2):
        mend(home, "codex", shop, write(shop / "AGENTS.md", "Ours.\n"))
    assert read(override) == "Mine.\n\nOurs.\n"


def test_geminis_older_file_moves_into_its_index(home, shop, gemini):
    write(gemini / "MEMORY.md", "New.\n")
    reverts = mend(home, "gemini", shop, legacy := write(gemini / "GEMINI.md", "Old.\n"))
    assert (loaded(home, "gemini", shop), legacy.exists()) == ("New.\n\nOld.", False)
    assert reverts()


def test_memory_that_a_moved_project_left_behind_is_taken_along(home, shop):
    folder = home.indexed("a")
    moved = home.path / "elsewhere" / "shop"
    moved.parent.mkdir()
    shop.rename(moved)
    reverts = mend(home, "claude", moved, folder / "a.md")
    assert "About a" in loaded(home, "claude", moved)
    assert reverts()


def test_a_fix_that_is_not_on_offer_is_refused(home, shop):
    folder = home.indexed("a")
    with pytest.raises(Conflict, match="no longer applies"):
        mend(home, "claude", shop, folder / "a.md", Remedy.MOVE_TEXT)
