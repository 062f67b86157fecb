from playwright.sync_api import expect


def test_the_console_works_by_keys_and_the_palette(home, tab):
    home.remember("apple", "banana", "cherry")
    tab.visit("/memories?sort=name")
    type_in = tab.page.keyboard.type
    type_in("jjjk")
    expect(tab.row("banana").get_by_role("link")).to_be_focused()
    tab.press("x")
    expect(tab.find("#selected")).to_have_text("1 selected")
    tab.press("Escape")
    expect(tab.find("#bulk")).to_be_hidden()

    # A key that is faster than the page still means the memory just opened.
    with tab.holding(f"**/memories/{home.memory('banana').id}*"):
        tab.press("Enter")
        tab.press("p")
    tab.says("Pinned “banana”")
    tab.press("u")
    tab.says("Reverted")
    tab.press("e")
    expect(tab.field("Text")).to_be_focused()
    tab.press("Escape")
    tab.press("Escape")
    expect(tab.heading).to_have_count(0)

    tab.press("Control+k")
    with tab.holding("**/palette?q=cher"):
        type_in("cher")
        tab.press("Enter")
    expect(tab.heading).to_have_text("cherry")
    tab.press("Control+k")
    type_in("forget this")
    tab.press("Enter")
    tab.says("Forgot “cherry”")

    tab.press("?")
    expect(tab.dialog).to_contain_text("Next and previous row")
    tab.press("Escape")
    tab.to_list()
    tab.press("/")
    type_in("app")
    expect(tab.names).to_have_text(["apple"])
    tab.press("Enter")
    expect(tab.row("apple").get_by_role("link")).to_be_focused()
    type_in("gc")
    expect(tab.changes.first).to_contain_text("Forgot cherry")
    tab.page.wait_for_load_state()
    type_in("jr")
    tab.says("Reverted")
    assert home.names() == ["apple", "banana", "cherry"]
