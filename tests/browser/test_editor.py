from playwright.sync_api import expect

from tests.home import append, note, read, write

LINES = "One.\n\nTwo.\n\nThree.\n"


def test_a_new_memory_goes_to_the_chosen_scope_and_gets_a_pointer(home, tab):
    home.remember("a")
    home.project("blog")
    tab.visit("/memories?scope=shop")
    tab.link("New memory").click()
    scope = tab.detail.get_by_role("combobox", name="Scope")
    expect(scope).to_have_value(home.scope("shop").id)
    expect(tab.find(".homes")).to_contain_text("Claude Code loads")
    tab.field("Name").fill("a")
    tab.field("Description").fill("Indent with tabs")
    tab.field("Text").fill("Always.\n")
    tab.button("Save").click()
    expect(tab.find(".editor-notice")).to_contain_text("Not saved")

    tab.field("Name").fill("tabs")
    scope.select_option(label="blog")
    tab.page.reload()
    expect(scope).to_have_value(home.scope("blog").id)
    tab.button("Save").click()
    expect(tab.heading).to_have_text("tabs")
    assert read(home.auto_memory("blog") / "tabs.md").endswith("\nAlways.\n")
    assert "(tabs.md) — Indent with tabs" in read(home.auto_memory("blog") / "MEMORY.md")
    assert "Always" not in tab.storage()


def test_an_edit_changes_only_what_was_typed_and_a_rename_keeps_links(home, tab):
    folder = home.remember("a", "b")
    before = note("a", "About a", LINES).replace("metadata:", "kinds: [x]  # mine\nmetadata:")
    write(folder / "a.md", before := before.replace("\n", "\r\n"))
    write(folder / "b.md", note("b", body="See [[a]].\n"))
    tab.visit()
    tab.open("a")
    tab.link("Edit").click()
    tab.field("Text").fill(LINES.replace("Two", "Zwei"))
    tab.field("Description").fill("Counting")
    expect(tab.field("Pointer hook")).to_have_value("Counting")
    tab.field("Pointer hook").fill("How to count")
    tab.press("Control+s")
    expect(tab.find(".prose")).to_contain_text("Zwei")
    assert read(folder / "a.md") == before.replace("Two", "Zwei").replace("About a", "Counting")
    assert "(a.md) — How to count" in read(folder / "MEMORY.md")

    tab.link("Edit").click()
    tab.field("Name").fill("numbers")
    tab.button("Save").click()
    expect(tab.heading).to_have_text("numbers")
    expect(tab.changes).to_have_count(3)
    expect(tab.find(".backlinks")).to_have_text("b")
    expect(tab.find(".pointer")).to_contain_text("How to count")
    tab.page.go_back()
    expect(tab.heading).to_have_count(0)


def test_a_conflict_shows_both_versions_and_merges_them(home, tab):
    path = write(home.remember("a") / "a.md", note("a", body=LINES))

    def save_after_the_agent(mine, theirs):
        tab.link("Edit").click()
        tab.field("Text").fill(tab.field("Text").input_value().replace(*mine))
        write(path, read(path).replace(*theirs))
        expect(tab.find("[data-moved-on]")).to_be_visible()
        tab.button("Save").click()
        for word in (mine[1], theirs[1]):
            expect(tab.find(".editor-notice .diff")).to_contain_text(word)

    tab.visit_memory("a")
    save_after_the_agent(("One", "Eins"), ("Three", "Trois"))
    tab.button("Merge and save").click()
    expect(tab.find(".prose")).to_have_text("Eins. Two. Trois.")

    save_after_the_agent(("Two", "Zwei"), ("Two", "Deux"))
    tab.button("Merge into my draft").click()
    assert all(word in tab.field("Text").input_value() for word in ("<<<<<<<", "Zwei", "Deux"))
    tab.button("Save").click()
    expect(tab.find(".editor-notice")).to_contain_text("still has a clash")
    tab.field("Text").fill("Settled.\n")
    tab.button("Save").click()
    expect(tab.find(".prose")).to_have_text("Settled.")
    assert read(path) == note("a", body="Settled.\n")


def test_a_draft_survives_an_update_a_refusal_a_reload_and_a_lost_connection(home, tab):
    folder = home.remember("a", "b")
    tab.visit_memory("a", "/edit")
    text = tab.field("Text")
    text.fill("My draft")
    write(folder / "c.md", note("c"))
    append(folder / "b.md", "More.\n")
    expect(tab.names).to_have_count(3)
    tab.page.keyboard.type(" goes on")
    expect(text).to_have_value("My draft goes on")

    tab.field("Name").fill("b")
    tab.button("Save").click()
    expect(tab.find(".editor-notice")).to_contain_text("Not saved")
    tab.field("Name").fill("a")
    tab.page.reload()
    expect(tab.find("[data-restored]")).to_be_visible()
    expect(text).to_have_value("My draft goes on")

    tab.page.route("**/*", lambda route: route.abort())
    tab.button("Save").click()
    tab.says("did not answer")
    tab.page.unroute("**/*")
    tab.visit_memory("a")
    tab.link("Go on editing").click()
    expect(text).to_have_value("My draft goes on")
    tab.button("Save").click()
    expect(tab.find(".prose")).to_have_text("My draft goes on")
    assert "My draft" in read(folder / "a.md")
    assert "My draft" not in tab.storage()


def test_what_was_opened_while_the_connection_was_down_shows_once_it_is_back(home, tab):
    home.remember("a")
    tab.page.route("**/events", lambda route: route.abort())
    tab.visit()
    expect(tab.find("#offline")).to_be_visible()
    tab.page.route("**/memories/*", lambda route: route.abort(), times=1)
    with tab.page.expect_event("requestfailed", lambda request: "/memories/" in request.url):
        tab.row("a").get_by_role("link").click()
    tab.page.unroute("**/events")
    expect(tab.heading).to_have_text("a")
    expect(tab.find("#offline")).to_be_hidden()


def test_the_editor_names_invisible_characters_and_takes_them_out(home, tab):
    path = write(home.auto_memory() / "a.md", note("a", body="One ⚠\ufe0f\nT\u202ewo\n"))
    tab.visit_memory("a", "/edit")
    notice = tab.find("[data-invisible]")
    expect(notice).to_contain_text("1 invisible character here: U+202E in line 2 of the text.")
    tab.field("Description").fill("Pas\u200bted")
    expect(notice).to_contain_text("U+200B in the description")
    tab.button("Take them out").click()
    expect(notice).to_be_hidden()
    tab.button("Save").click()
    tab.says("Saved")
    assert read(path) == note("a", "Pasted", "One ⚠\ufe0f\nTwo\n")


def test_an_answer_that_is_not_ours_is_reported_and_replaces_nothing(home, tab):
    def answer(pattern, **response):
        tab.page.route(pattern, lambda route: route.fulfill(**response), times=1)

    folder = home.remember("a")
    tab.visit_memory("a", "/edit")
    answer("**/edit", status=413, json={"error": {"message": "The request is too large."}})
    tab.button("Save").click()
    tab.says("The request is too large.")
    answer("**/edit", status=429, body="<h1>A proxy's page</h1>")
    tab.button("Save").click()
    tab.says("other than Recollate answered (429)")
    answer("**/edit?*", body="<h1>A proxy's page</h1>")
    write(folder / "b.md", note("b"))
    tab.says("other than Recollate answered (200)")
    expect(tab.field("Text")).to_be_visible()
    expect(tab.find("body")).not_to_contain_text("A proxy's page")
