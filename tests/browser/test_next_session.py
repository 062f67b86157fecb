from playwright.sync_api import expect

from tests.home import note, read, write

_NOTE_IF_EMPTIED = """line => new MutationObserver(() => {
  window.wasEmptied ||= !line.isConnected || !line.textContent.trim();
}).observe(document.body, {childList: true, subtree: true})"""


def test_the_tab_shows_what_loads_where_it_is_cut_and_who_sees_a_phrase(home, tab):
    write(home.project() / "AGENTS.md", "Use <b>pnpm</b>.\n")
    write(home.project() / "api" / "CLAUDE.md", "Only here.\n")
    folder = home.remember("late")
    write(folder / "MEMORY.md", "- filler\n" * 200 + "- [late](late.md) — Too far down\n")
    tab.visit()
    tab.link("Next session").click()
    expect(tab.find("#loads")).to_contain_text("Use <b>pnpm</b>.")
    expect(tab.find(".gauges")).to_contain_text("201 of 200 lines")
    expect(tab.find(".lost")).to_contain_text("Too far down")
    expect(tab.find("#not-loaded")).to_contain_text("past the index's cut")

    tab.find("#phrase").fill("use <b>PNPM")
    tab.press("Enter")
    expect(tab.find("#sight-codex .tag")).to_have_text("loads")
    expect(tab.find("#sight-gemini .tag")).to_have_text("never")
    tab.find("#below").fill("api")
    tab.press("Enter")
    expect(tab.find("#loads")).to_contain_text("Only here.")
    expect(tab.find("#sight-claude")).to_contain_text("only when there is no Claude file")
    tab.find("#below").fill("../..")
    tab.press("Enter")
    expect(tab.find("main")).to_contain_text("not a folder in a known project")


def test_a_cause_is_fixed_with_a_click_and_the_page_follows_the_disk(home, tab):
    agents = write(home.project() / "AGENTS.md", "Use pnpm.\n")
    write(home.project() / "CLAUDE.md", "Ours.\n")
    folder = home.remember("a")
    for name in ("b", "c"):
        write(folder / f"{name}.md", note(name))
    tab.visit("/next-session")
    tab.button("See why 3 files do not load").click()
    expect(tab.find("#not-loaded")).to_be_focused()
    tab.button("Import it").click()
    expect(tab.find("#loads")).to_contain_text("Use pnpm.")
    write(agents, "Use bun.\n")
    expect(tab.find("#loads")).to_contain_text("Use bun.")
    tab.button("Add 2 pointers").click()
    expect(tab.find("#loads")).to_contain_text("(c.md)")
    tab.button("Switch off for this project").click()
    expect(tab.find("#not-loaded")).to_contain_text("switched off")
    tab.button("Switch on").first.click()
    expect(tab.find("#loads")).to_contain_text("(c.md)")
    tab.find("#loads a").filter(has_text="AGENTS.md").click()
    expect(tab.find(".audience")).to_contain_text("Claude Code, Codex")


def test_a_details_line_stands_through_updates_and_a_save_past_the_cut_asks(home, tab):
    folder = home.indexed("a", "b")
    tab.visit_memory("b")
    expect(tab.find(".audience")).to_contain_text("pointer loads, line 2 of 200")
    tab.find(".audience").evaluate(_NOTE_IF_EMPTIED)
    write(folder / "MEMORY.md", f"- [a](a.md) — A\n{'x' * 24_900}\n- [b](b.md) — B\n")
    expect(tab.find(".audience")).to_contain_text("line 3 of 200")
    assert not tab.page.evaluate("window.wasEmptied")

    tab.visit_memory("a", "/edit")
    tab.field("Pointer hook").fill("long " * 30)
    tab.button("Save").first.click()
    expect(tab.find(".editor-notice")).to_contain_text("The pointer to b.md will not load")
    assert "long" not in read(folder / "MEMORY.md")
    tab.button("Save anyway").click()
    tab.says("Saved")
    assert "long" in read(folder / "MEMORY.md")
