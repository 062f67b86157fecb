from playwright.sync_api import expect

from tests.home import note, write


def test_a_link_signs_in_once_and_signing_out_ends_it(home, console, tab):
    home.indexed("a")
    tab.page.goto(console.url)
    expect(tab.find("main")).to_contain_text("Run recollate link")
    tab.page.goto(link := console.link())
    expect(tab.names).to_have_text(["a"])
    assert "code" not in tab.page.url

    tab.link("Settings").click()
    tab.button("Sign out").click()
    expect(tab.find("h1")).to_have_text("Sign in")
    tab.page.goto(link)
    expect(tab.find("main")).to_contain_text("This link was used")


def test_the_empty_page_says_where_it_looked_and_takes_a_folder(home, tab):
    write(home.path / "notes" / "tabs.md", note("tabs"))
    tab.visit()
    expect(tab.find(".welcome")).to_contain_text(".claude")
    tab.find("#folder-path").fill("~/nowhere")
    tab.button("Add folder").click()
    expect(tab.find(".toast.error")).to_contain_text("nowhere")
    tab.find("#folder-path").fill("~/notes")
    tab.button("Add folder").click()
    expect(tab.names).to_have_text(["tabs"])

    tab.link("Settings").click()
    tab.button("Remove").click()
    tab.says("Its files are untouched")
    tab.visit()
    expect(tab.find(".welcome")).to_be_visible()
    assert (home.path / "notes" / "tabs.md").exists()
