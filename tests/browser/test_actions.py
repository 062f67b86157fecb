from playwright.sync_api import expect

from tests.home import read


def test_pin_forget_and_unforget_reach_the_disk_and_can_be_undone(home, tab):
    folder = home.remember("a", "b")
    original = home.files()
    tab.visit()
    tab.open("b")
    tab.button("Pin", tab.detail).click()
    expect(tab.find(".pointer")).to_contain_text("line 1 of")
    assert read(folder / "MEMORY.md").startswith("- [b]")

    tab.more("Forget this memory")
    expect(tab.dialog).to_contain_text("It is pinned")
    tab.answer("Cancel")
    assert (folder / "b.md").exists()
    tab.more("Forget this memory")
    tab.answer("Forget")
    expect(tab.detail).to_contain_text("No agent loads it")
    assert not (folder / "b.md").exists()
    assert "b.md" not in read(folder / "MEMORY.md")
    tab.undo()
    tab.button("Unpin", tab.detail).click()
    expect(tab.button("Pin", tab.detail)).to_be_visible()
    assert home.files() == original

    tab.more("Forget this memory")
    tab.button("Unforget", tab.detail).click()
    expect(tab.button("Pin", tab.detail)).to_be_visible()
    tab.more("Forget this memory")
    tab.says("Forgot “b”")
    tab.to_list()
    tab.chip("Forgotten")
    # The live update takes the row away before the button has its answer.
    with tab.holding("**/unforget"):
        tab.button("Unforget", tab.row("b")).click()
        expect(tab.find("#results")).to_contain_text("Nothing is forgotten")
    tab.says("Unforgot “b”")
    assert home.files() == original


def test_an_action_on_many_is_one_change_with_one_undo(home, tab):
    home.remember("a", "b", "c")
    blog = home.remember("d", project="blog")
    original = home.files()
    tab.visit("/memories?sort=name")

    def with_a_and_b(action):
        tab.select("a", "b")
        tab.button(action, tab.find("#bulk")).click()

    with_a_and_b("Pin")
    expect(tab.find("#rows [aria-label=Pinned]")).to_have_count(2)
    expect(tab.find("#bulk")).to_be_hidden()
    with_a_and_b("Forget")
    expect(tab.dialog).to_contain_text("Forget 2 memories?")
    tab.answer("Forget")
    expect(tab.names).to_have_text(["c", "d"])
    tab.says("Forgot 2 memories")
    tab.chip("Forgotten")
    with_a_and_b("Unforget")
    tab.says("Unforgot 2 memories")
    tab.chip("All")
    expect(tab.names).to_have_count(4)
    with_a_and_b("Unpin")
    tab.says("Unpinned 2 memories")

    with_a_and_b("Move…")
    tab.dialog.get_by_role("combobox").select_option(label="blog")
    tab.answer("Move")
    expect(tab.row("b")).to_contain_text("blog")
    assert "(a.md)" in read(blog / "MEMORY.md")
    tab.undo()
    expect(tab.row("b")).to_contain_text("shop")
    assert home.files() == original
    assert home.operations()[1:] == ["pin", "forget", "unforget", "unpin", "move", "revert"]
