import os

from playwright.sync_api import expect

from tests.home import TOKEN, note, write
from tests.transfer.importing import imported, sample_database


def choose(tab, button, path):
    with tab.page.expect_file_chooser() as chooser:
        tab.button(button).click()
    chooser.value.set_files(path)


def test_a_folder_is_previewed_by_outcome_and_then_imported(home, tab, tmp_path):
    home.project()
    folder, text = tmp_path / "notes", "Releases go out after the morning review.\n"
    imported(home, write(folder / "deploy.md", note("deploy", body=text)), scope="shop")
    write(folder / "deploy.md", note("deploy", body=f"{text}Only on Tuesdays.\n"))
    os.utime(write(folder / "topics" / "thé.md", "Green, at four.\n"), (1e9, 1e9))
    write(folder / "key.md", TOKEN)
    tab.visit("/import")
    choose(tab, "Choose a folder…", folder)
    result = tab.page.locator("#import-result")
    expect(result).to_contain_text("New: 2")
    tab.page.get_by_label("Scope").select_option(label="shop")
    expect(result.locator("[data-outcome=changed] .diff")).to_contain_text("Only on Tuesdays.")
    expect(result).to_contain_text("Secret: 1")
    assert TOKEN not in tab.page.content()
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.button("Import 2 memories").click()
    expect(result).to_contain_text("Imported 2 memories")
    assert home.memory("thé").updated == 1e9
    tab.link("See or revert the change").click()
    expect(tab.page.locator("main")).to_contain_text("thé")


def test_a_refusal_says_why_and_another_file_can_be_chosen(tab, tmp_path):
    tab.visit("/import")
    choose(tab, "Choose a file…", write(tmp_path / "mem0.json", '[{"memory"'))
    expect(tab.page.locator("#import-refusal")).to_contain_text("mem0.json is no valid JSON")
    choose(tab, "Choose a file…", write(tmp_path / "mem0.json", '[{"memory": "Likes tea"}]'))
    expect(tab.button("Import 1 memory")).to_be_visible()
    expect(tab.page.locator("#import-refusal")).to_be_hidden()


def test_what_is_marked_sensitive_is_taken_once_that_is_ticked(home, tab, tmp_path):
    tab.visit("/import")
    choose(tab, "Choose a file…", sample_database(tmp_path, "claude-mem.db"))
    expect(tab.button("Import 3 memories")).to_be_visible()
    tab.page.get_by_label("marks as sensitive").click()
    tab.button("Import 4 memories").click()
    expect(tab.page.locator("#import-result")).to_contain_text("Imported 4 memories")
