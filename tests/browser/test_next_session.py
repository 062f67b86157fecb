from playwright.sync_api import expect

from tests.home import write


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
