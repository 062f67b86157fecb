import json
import re

from playwright.sync_api import expect

from tests.agent import Agent, listed
from tests.home import append, read, write


def set_status(tab, status, reason=None, successor=None):
    tab.more("Set status…")
    tab.dialog.get_by_role("radio", name=status).check()
    if successor:
        tab.dialog.get_by_role("combobox").select_option(label=successor)
    if reason:
        tab.dialog.get_by_role("textbox", name="Reason").fill(reason)
    tab.answer("Set status")
    tab.says(f"Now {status.lower()}")


def test_a_person_settles_what_an_agent_reports_and_decides_what_agents_get(home, tab):
    index = home.indexed("a", "b") / "MEMORY.md"
    original, agent = read(index), Agent(home)
    tab.visit_memory("a")
    agent.feedback("a", "stale", "The port <b>moved</b>")
    expect(tab.detail).to_contain_text("Reported stale by codex-mcp-client")
    expect(tab.detail).to_contain_text("The port <b>moved</b>")
    tab.button("Clear", tab.detail).click()
    tab.says("Cleared")
    assert "suspect" not in agent.index()

    tab.field("Reason for your rating").fill("Saved an hour")
    tab.button("Useful").click()
    expect(tab.detail).to_contain_text("confidence is 67%")
    expect(tab.detail).to_contain_text("Saved an hour")
    tab.button("Still true").click()
    expect(tab.detail).to_contain_text("was confirmed today")

    set_status(tab, "Quiet")
    assert "- [a](a.md)\n" in read(index)
    set_status(tab, "Superseded", "Merged", successor="b")
    expect(tab.detail).to_contain_text("Superseded by b")
    assert "successor: b" in agent.read("a")
    assert listed(agent.index()) == ["b"]
    tab.to_list()
    tab.find("#status").select_option("superseded")
    expect(tab.names).to_have_text(["a"])
    tab.open("a")
    tab.button("Bring back").click()
    tab.says("Now normal")
    assert read(index) == original


def test_a_checkpoint_is_compared_restored_and_the_restore_undone(home, tab):
    folder = home.indexed("a")
    blog = home.indexed("c", project="blog")
    then = home.files()
    tab.visit("/checkpoints")
    tab.page.get_by_label("Label").fill("Clean")
    tab.button("Save a checkpoint").click()
    tab.says("Saved the checkpoint")
    append(folder / "a.md", "A wrong turn.\n")
    append(blog / "c.md", "Another.\n")
    home.indexed("b")
    now = home.files()

    tab.link("Compare with now").click()
    expect(tab.changes.filter(has_text="Change a")).to_contain_text("A wrong turn.")
    tab.button("Restore everything").click()
    expect(tab.find("main .empty")).to_contain_text("No difference")
    assert home.files() == then
    tab.undo()
    assert home.files() == now
    tab.find("#scope").select_option(label="blog")
    tab.button("Restore blog").click()
    tab.says("Restored")
    assert "Another." not in read(blog / "c.md")
    assert "A wrong turn." in read(folder / "a.md")

    tab.link("On a date").click()
    expect(tab.find(".then summary")).to_have_text("c blog · About c")
    tab.find("#date").fill("2020-01-01")
    expect(tab.find("main .empty")).to_contain_text("history begins later")
    tab.find("#date").fill("2999-01-01")
    tab.find("#scope").select_option("")
    tab.find(".then summary").filter(has_text="About a").click()
    expect(tab.page.get_by_text("A wrong turn.")).to_be_visible()


def test_settings_connects_an_agent_and_shows_the_index_that_it_gets(home, tab):
    home.indexed(*"abcdefgh")
    config = write(home.path / ".gemini" / "settings.json", '{\n  "theme": "dark"\n}\n')
    row = tab.find("#agent-gemini")
    tab.visit("/settings/agents")
    tab.button("Connect…", row).click()
    expect(tab.dialog).to_contain_text("mcpServers")
    tab.answer("Connect")
    expect(tab.page.get_by_text("Memory for agents is on")).to_be_visible()
    assert "recollate" in json.loads(read(config))["mcpServers"]
    expect(row).to_contain_text("It has never called")
    agent = Agent(home, "gemini-cli-mcp-client")
    agent.index()
    expect(row).to_contain_text("Last called just now")

    tab.find("#budget").fill("256")
    tab.button("Set the budget").click()
    expect(tab.find(".gauge")).to_contain_text(re.compile(r"of 256 bytes\s+\d described, [1-7] by"))
    expect(tab.find(".index-text")).to_have_text(agent.index())
    tab.button("Disconnect", row).click()
    tab.says("Disconnected")
    assert read(config) == '{\n  "theme": "dark"\n}\n'

    tab.link("Sources").click()
    tab.button("Hide from agents' tools").click()
    tab.says("no longer reach")
    assert listed(agent.index()) == []
