from playwright.sync_api import expect

from tests.console import eventually
from tests.home import TOKEN, note, read, write

LEAK = f"Pull with {TOKEN} today.\n"


def test_a_draft_is_stored_only_while_it_holds_no_secret(home, tab):
    def lasting():
        return tab.page.evaluate("JSON.stringify(localStorage)")

    home.remember("a")
    tab.visit_memory("a", "/edit")
    with tab.holding("**/draft-check") as until_handled:
        tab.field("Text").fill(LEAK)
        until_handled()
        assert TOKEN not in lasting()
    expect(tab.find("[data-holds-secret]")).to_be_visible()
    tab.field("Description").fill("Typed afterwards")
    assert TOKEN not in tab.storage()
    tab.field("Text").fill("Pull with the token in the vault.\n")
    eventually(lambda: "vault" in lasting())
    expect(tab.find("[data-holds-secret]")).to_be_hidden()


def test_a_secret_is_refused_and_its_draft_stays_on_the_page_only(home, tab):
    folder = home.remember("a")
    tab.visit()
    tab.open("a")
    tab.link("Edit").click()
    tab.field("Text").fill(LEAK)
    tab.button("Save").click()
    expect(tab.find(".editor-notice")).to_contain_text("GitHub token, in line 1")
    expect(tab.find(".editor-notice")).not_to_contain_text(TOKEN[4:])
    tab.field("Description").fill("Typed afterwards")
    assert TOKEN not in tab.storage() + read(folder / "a.md")

    with tab.page.expect_event("dialog") as question:
        tab.page.evaluate("history.back()")
    question.value.dismiss()
    tab.page.wait_for_url("**/edit")
    expect(tab.field("Text")).to_have_value(LEAK)

    tab.button("False alarm, save anyway").click()
    expect(tab.find(".prose")).to_contain_text(TOKEN)
    tab.link("Settings").click()
    tab.button("Treat as secret").click()
    tab.says("counts as a secret again")
    tab.link("Memories").click()
    expect(tab.find("#withheld")).to_contain_text("1 withheld")


def test_a_withheld_memory_is_counted_then_redacted_and_purged(home, tab):
    folder = home.remember("a", "leak")
    write(folder / "leak.md", note("leak", body=LEAK))
    tab.visit()
    expect(tab.names).to_have_text(["a"])
    tab.link("1 withheld: it looks secret").click()
    expect(tab.detail).to_contain_text("still loads them")
    assert TOKEN[4:] not in tab.page.content()
    tab.button("Redact").click()
    expect(tab.find(".prose")).to_have_text("Pull with [redacted] today.")
    expect(tab.find("#withheld")).to_have_count(0)
    expect(tab.detail).to_contain_text("Its history holds what looks like a secret")

    tab.more("Purge history…")
    for words in ("will be deleted", "GitHub token", "In no other memory", "your own backups"):
        expect(tab.dialog).to_contain_text(words)
    assert TOKEN[4:] not in tab.page.content()
    tab.dialog.get_by_role("textbox").fill("lea")
    expect(tab.button("Purge history", tab.dialog)).to_be_disabled()
    tab.dialog.get_by_role("textbox").fill("leak")
    tab.answer("Purge history")
    expect(tab.changes.locator(".operation")).to_have_text(["Purged"])
    expect(tab.button("Revert this change")).to_have_count(0)
    assert "[redacted]" in read(folder / "leak.md")


def test_a_forgotten_secret_comes_back_only_by_a_revert_that_asks(home, tab):
    path = write(home.remember("a", "leak") / "leak.md", note("leak", body=LEAK))
    tab.visit("/memories/withheld")
    tab.button("Forget this memory").click()
    expect(tab.detail).to_contain_text("Its history holds what looks like a secret")
    tab.button("Unforget", tab.detail).click()
    tab.answer("Revert that change…")
    expect(tab.dialog).to_contain_text("Put a secret back on disk?")
    assert TOKEN[4:] not in tab.page.content()
    assert not path.exists()
    tab.answer("Revert anyway")
    expect(tab.detail).to_contain_text("Withheld: it looks secret")
    assert read(path) == note("leak", body=LEAK)

    tab.more("Forget this memory")
    expect(tab.detail).to_contain_text("No agent loads it")
    tab.to_list()
    tab.chip("Forgotten")
    tab.button("Purge history…", tab.row("leak")).click()
    expect(tab.dialog).to_contain_text("Nothing will remain to unforget")
    expect(tab.dialog).to_contain_text("MEMORY.md")
    tab.dialog.get_by_role("textbox").fill("leak")
    tab.press("Enter")
    expect(tab.find("#results")).to_contain_text("Nothing is forgotten")
    expect(tab.heading).to_have_count(0)
