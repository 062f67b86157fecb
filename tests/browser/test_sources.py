from playwright.sync_api import expect

from tests.home import read, write


def test_an_instruction_file_has_only_its_text_to_edit(home, tab):
    path = write(home.project() / "CLAUDE.md", "Use tabs.\n")
    tab.visit()
    tab.open("CLAUDE.md")
    expect(tab.detail).to_contain_text("no pin and no status")
    expect(tab.button("Pin", tab.detail)).to_have_count(0)
    tab.link("Edit", tab.detail).click()
    tab.field("Text").fill("Use spaces.\n")
    expect(tab.field("Name")).to_have_count(0)
    tab.button("Save").click()
    tab.says("Saved")
    assert read(path) == "Use spaces.\n"


def test_codex_is_asked_to_forget_a_passage(home, tab):
    store = write(home.path / ".codex/memories/memory_summary.md", "The port is 80.\n").parent
    tab.visit()
    tab.open("memory_summary.md")
    expect(tab.link("Edit", tab.detail)).to_have_count(0)
    tab.more("Forget this file…")
    tab.dialog.get_by_label("Forget only this passage").fill("The port is 80.")
    tab.answer("Forget")
    tab.says("next consolidation")
    [note] = (store / "extensions/ad_hoc/notes").iterdir()
    assert "> The port is 80." in read(note)


def test_stranded_memory_is_taken_along_from_settings(home, tab):
    home.indexed("a")
    new = home.project().rename(home.path / "moved")
    tab.visit("/settings")
    tab.button("Move it to the project…").click()
    tab.dialog.get_by_label("The project's folder").fill(str(new))
    tab.answer("Move")
    tab.says("Moved")
    assert home.memory("a").scope_id == home.scope("moved").id
