"""Which answers take a place in the page: all of ours, and nobody else's."""

from playwright.sync_api import expect

from recollate.curate.forget import forget
from recollate.curate.purging.purge import purge

SIGN_IN_PAGE = "<!doctype html><html><body><h1>Sign in to the proxy</h1></body></html>"


def purge_elsewhere(home, name):
    memory_id = home.memory(name).id
    forget(home.workspace, home.author, [memory_id])
    purge(home.workspace, home.author, memory_id, name)


def test_an_open_memory_leaves_the_screen_when_it_is_purged_elsewhere(home, tab):
    home.remember("a", "b")
    tab.visit_memory("a")
    expect(tab.heading).to_have_text("a")
    purge_elsewhere(home, "a")
    expect(tab.detail).to_contain_text("Not found")
    assert "About a" not in tab.page.content()
    expect(tab.toast).to_have_count(0)


def test_going_back_to_a_purged_memory_says_that_it_is_gone(home, tab):
    home.remember("a", "b")
    tab.visit()
    tab.open("a")
    tab.page.go_back()
    expect(tab.heading).to_have_count(0)
    purge_elsewhere(home, "a")
    expect(tab.names).to_have_text(["b"])
    tab.page.go_forward()
    expect(tab.detail).to_contain_text("Not found")
    expect(tab.toast).to_have_count(0)


def test_a_proxys_sign_in_page_passes_neither_for_a_pane_nor_for_a_save(home, tab):
    def ask_to_sign_in(route):
        route.fulfill(content_type="text/html", body=SIGN_IN_PAGE)

    home.remember("a")
    tab.visit_memory("a")
    tab.page.route("**/memories/pin", ask_to_sign_in)
    tab.button("Pin", tab.detail).click()
    expect(tab.toast).to_contain_text("Something other than Recollate answered")
    tab.find(".toast").evaluate("toast => toast.remove()")

    tab.page.route("**/edit", ask_to_sign_in)
    tab.link("Edit").click()
    tab.says("Something other than Recollate answered")
    expect(tab.heading).to_have_text("a")
