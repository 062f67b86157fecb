import re

from playwright.sync_api import expect

from recollate.curate.preferences import RETIRED_TERMS, get_preference
from recollate.suggest import fixes
from recollate.suggest.handing_in import hand_in
from recollate.suggest.registry import RULES
from recollate.suggest.rule import Fault, Quote
from recollate.suggest.scope_view import ScopeView
from tests.browser.test_access import faults_on_screen
from tests.console import eventually
from tests.home import append, note, read, write


def drafted(home, fixes_for, **options):
    """A suggestion about “a” and “b” that no rule of the running console will take away."""
    rule = next(rule for rule in RULES.values() if rule.find is None)
    a, b = home.memory("a"), home.memory("b")
    quotes = [Quote(a, "The text of a.", 8, "Older"), Quote(b, "The text of b.", 8, "Newer")]
    fault = Fault(a, [a.path, b.path], "They disagree.", fixes_for(a, b), {}, quotes, **options)
    with home.workspace.writing() as session:
        view = ScopeView(session, home.workspace.guard(session), home.scope(), home.workspace)
        hand_in(session, view, rule, [fault])


def strays(folder, *names):
    for name in names:
        write(folder / f"{name}.md", note(name, f"About {name}", f"{name}\n"))


def test_suggestions_are_approved_rejected_and_taken_back(home, tab):
    folder = home.remember("a")
    append(folder / "MEMORY.md", "- [gone](gone.md) — Nothing\n")
    strays(folder, "stray", "loose")
    original, cards = home.files(), tab.find(".suggestion")
    dead = cards.filter(has_text="does not exist")
    tab.visit("/suggestions")
    expect(tab.find(".top nav [aria-current] .count")).to_have_text("3")
    expect(dead.locator(".line.removed")).to_contain_text("[gone](gone.md)")
    tab.button("Approve", dead).click()
    expect(cards).to_have_count(2)
    assert "gone.md" not in read(folder / "MEMORY.md")
    tab.undo()
    expect(cards).to_have_count(3)
    assert home.files() == original

    tab.button("Reject", dead).click()
    expect(cards).to_have_count(2)
    tab.button("Select these 2").click()
    tab.button("Approve", tab.find("#bulk")).click()
    expect(tab.find("main")).to_contain_text("Nothing to mend")
    assert "(stray.md)" in read(folder / "MEMORY.md")
    tab.chip("Decided")
    expect(cards).to_have_count(3)
    tab.button("Bring back").click()
    expect(cards).to_have_count(2)
    tab.chip("Pending")
    tab.link("MEMORY.md").first.click()
    tab.button("Remove the pointer").click()
    tab.says("Approved")


def test_the_keyboard_decides_and_the_focus_moves_on(home, tab):
    strays(folder := home.remember("a"), "one", "three", "two", "zero")
    cards = tab.find(".suggestion")
    tab.visit("/suggestions")
    expect(cards).to_have_count(4)
    for key in "jjz":
        tab.press(key)
    expect(cards).to_have_count(3)
    expect(cards.filter(has_text="“two”")).to_be_focused()
    tab.press("a")
    expect(cards.filter(has_text="“zero”")).to_be_focused()
    assert "(two.md)" in read(folder / "MEMORY.md")
    for key in "xkxr":
        tab.press(key)
    tab.says("Rejected 2 suggestions")
    expect(cards).to_have_count(0)
    tab.press("u")
    expect(cards).to_have_count(2)


def test_a_fix_is_chosen_and_edited_and_the_edit_survives_a_live_update(home, tab):
    folder = home.indexed("a", "b")
    drafted(home, lambda a, b: [fixes.supersede(a, b, "Newer wins"), fixes.summary(a, "Theirs")])
    tab.visit("/suggestions")
    card = tab.find(".suggestion").filter(has_text="They disagree")
    expect(card.locator("blockquote")).to_have_text(["The text of a.", "The text of b."])
    expect(card).to_contain_text("Now superseded")
    tab.chip("Use this summary")
    tab.button("Edit first").click()
    card.get_by_label("Text of the fix").fill("Mine")
    expect(card.locator(".line.added").first).to_contain_text("description: Mine")
    strays(folder, "stray")
    expect(tab.find(".suggestion")).to_have_count(2)
    assert faults_on_screen(tab) == []
    tab.press("Control+Enter")
    tab.says("Approved")
    assert "description: Mine" in read(folder / "a.md")


def test_a_doubtful_one_is_folded_and_leads_to_its_line_beside_the_evidence(home, tab):
    home.indexed("a", "b")
    drafted(home, lambda a, _: [fixes.open_editor(a, 8)], is_doubtful=True)
    tab.visit("/suggestions")
    expect(tab.find("main")).to_contain_text("Nothing to mend")
    tab.find("#folded").click()
    tab.link("Open it").click()
    expect(tab.find("aside blockquote")).to_have_text("The text of b.")
    chosen = "field => field.value.slice(field.selectionStart, field.selectionEnd)"
    # The page is parsed, and so can be queried, before its script has chosen the line.
    assert eventually(lambda: tab.field("Text").evaluate(chosen)) == "The text of a."
    assert faults_on_screen(tab) == []


def test_many_are_paged_by_rule_or_by_topic(home, tab):
    folder = home.remember("a")
    append(folder / "a.md", "".join(f"[[nowhere-{number}]]\n" for number in range(60)))
    strays(folder, "stray")
    cards = tab.find(".suggestion")
    tab.visit("/suggestions")
    expect(cards).to_have_count(9)
    tab.link("Show all 60").click()
    tab.link("Next").click()
    expect(cards).to_have_count(10)
    tab.find("#rule").select_option("")
    tab.find("#group").select_option("topic")
    expect(tab.find("#groups h2").first).to_have_text(re.compile("^(a|stray) "))
    expect(tab.find("#pages")).to_contain_text("Page 1 of 2")
    tab.button("Check again").click()
    tab.says("Checking everything")
    expect(tab.find("#checking")).to_be_empty()


def test_settings_for_suggestions_are_saved(home, tab):
    tab.visit("/settings/suggestions")
    tab.find("main textarea").fill("master = main\nJenkins")
    tab.button("Save the terms").click()
    tab.says("Saved")
    tab.button("Turn on").first.click()
    expect(tab.find("main")).to_contain_text("Findings as reasons: on")
    with home.workspace.reading() as session:
        assert get_preference(session, RETIRED_TERMS).splitlines() == ["master = main", "Jenkins"]
