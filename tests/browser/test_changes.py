from playwright.sync_api import expect

from recollate.curate.pin import pin
from tests.home import append, note, read, write


def test_changes_are_filtered_load_older_and_follow_the_disk(home, tab):
    home.remember("b", project="blog")
    folder = home.indexed("a")
    for number in range(26):
        home.edit("a", text=f"Retry {number} times.\n")
    home.do(pin, home.ids("b"))
    tab.visit("/changes")
    expect(tab.find(".plot")).to_contain_text("27 changes")
    expect(tab.changes).to_have_count(25)
    tab.button("Load older changes").click()
    expect(tab.changes.last).to_contain_text("Found")
    expect(tab.find(".day")).to_have_count(1)

    append(folder / "a.md", "From the agent.\n")
    expect(tab.changes.first).to_contain_text("From the agent.")
    assert tab.changes.count() > 25
    for name, label, words in [
        ("author", "Outside edit (Claude Code)", "From the agent."),
        ("operation", "Pinned", "Pinned b"),
    ]:
        tab.find(f"#{name}").select_option(label=label)
        expect(tab.changes).to_have_count(1)
        expect(tab.changes).to_contain_text(words)
        tab.page.go_back()
        expect(tab.changes).to_have_count(25)
        expect(tab.find(f"#{name}")).to_have_value("")
    tab.find("#scope").select_option(label="blog")
    expect(tab.changes.locator(".operation")).to_have_text(["Pinned", "Found"])
    tab.find("#until").fill("2001-01-01")
    tab.link("Clear the filters").click()
    expect(tab.changes).to_have_count(25)


def test_the_newest_change_reverts_at_once_and_an_older_one_asks(home, tab):
    path = write(home.remember("a") / "a.md", note("a", body="One.\n\nTwo.\n\nThree.\n"))
    home.catch_up()
    for old, new in [("One", "Eins"), ("Three", "Drei"), ("Two", "Zwei")]:
        write(path, read(path).replace(old, new))
        home.catch_up()
    third, second, first = (tab.find(f"#change-{change.id}") for change in home.changes()[:3])
    tab.visit("/changes")

    tab.button("Revert this change", third).click()
    expect(tab.link("reverted", third)).to_be_visible()
    assert read(path).endswith("Eins.\n\nTwo.\n\nDrei.\n")
    tab.button("Revert this change", first).click()
    tab.answer("Undo this change alone")
    expect(tab.link("reverted", first)).to_be_visible()
    assert read(path).endswith("One.\n\nTwo.\n\nDrei.\n")
    tab.button("Revert this change", second).click()
    tab.answer("Restore the version before it")
    expect(tab.link("reverted", second)).to_be_visible()
    assert read(path).endswith("Eins.\n\nTwo.\n\nThree.\n")
