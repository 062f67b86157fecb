"""Every screen and dialog: axe-core in light and dark, no sideways scrolling, targets to touch."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.rate import rate
from recollate.curate.status import set_status
from recollate.standing import Standing, Verdict
from tests.home import TOKEN, append, note, write

LONG = "a_very_long_name_without_any_gap_" * 3
BODY = f"""# Title

See [[b]], [[nowhere]] and `{LONG}`.

| {LONG} | b |
|---|---|
| 1 | 2 |

```sh
{LONG * 2}
```

- [x] done
"""
_AXE = """options => axe.run(options).then(({ violations }) => violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)))"""
_TOO_WIDE = """() => [...document.querySelectorAll("html, #results, #detail, .sheet, dialog[open]")]
  .filter((part) => part.scrollWidth > part.clientWidth)
  .map((part) => `too wide: ${part.cloneNode().outerHTML}`)"""
# A link within a sentence is as tall as its line.
_TOO_SMALL = """() => [...document.querySelectorAll("a,button,summary,select,input,[role=option]")]
  .filter((target) => target.checkVisibility({ visibilityProperty: true }))
  .filter((target) => !target.closest(".prose") && getComputedStyle(target).display !== "inline")
  .filter((target) => {
    const { width, height } = (target.closest("label") ?? target).getBoundingClientRect();
    return Math.min(width, height) < 43.5;
  })
  .map((target) => `too small: ${target.outerHTML}`)"""


def faults_on_screen(tab):
    page, faults = tab.page, []
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, rules in [("dark", {"runOnly": ["color-contrast"]}), ("light", {})]:
        page.emulate_media(color_scheme=scheme)
        faults += page.evaluate(_AXE, {"resultTypes": ["violations"], "preload": False, **rules})
    return faults + page.evaluate(_TOO_WIDE) + (page.evaluate(_TOO_SMALL) if tab.is_phone else [])


def screens(home, tab):
    """Walks through them, and yields the words that show each has come."""
    tab.visit()
    yield "No memory found yet"
    folder = home.indexed("a", "b", "old-leak")
    write(folder / "a.md", note(LONG, LONG, BODY))
    for name in ("leak", "old-leak"):
        write(folder / f"{name}.md", note(name, body=f"Use {TOKEN}\n"))
    home.catch_up()
    home.do(forget, home.ids("old-leak"))
    home.do(pin, home.ids(LONG))
    home.do(save_checkpoint, LONG)
    for text in ("First.\n", "Second.\n"):
        home.edit("b", text=text)

    tab.visit("/memories?q=title+second")
    tab.select("b")
    yield "These hold some"
    tab.button("Move…").click()
    yield "Move this memory"
    tab.visit("/memories?shelf=forgotten")
    tab.button("Unforget", tab.row("old-leak")).click()
    yield "Not unforgotten"
    tab.answer("Revert that change…")
    yield "Put a secret back"
    tab.answer("Cancel")
    yield "Unforget"
    tab.button("Purge history…").click()
    yield "Where else the same secret lies"
    tab.answer("Cancel")
    tab.find("#withheld").click()
    yield "Their agent still loads them"

    tab.visit_memory(LONG)
    tab.button("More actions").click()
    yield "History of this memory"
    tab.button("Forget this memory").click()
    yield "Forget this memory?"
    tab.answer("Forget")
    yield "No agent loads it"
    tab.press("?")
    yield "Next and previous row"
    tab.press("Escape")
    tab.press("Control+k")
    tab.page.keyboard.type("b")
    expect(tab.find("#palette-hits")).to_contain_text("shop")
    yield "shop"

    tab.visit("/memories/new")
    tab.field("Name").fill("x")
    tab.field("Description").fill("x")
    tab.field("Text").fill(TOKEN)
    tab.button("Save").click()
    yield "this looks like a secret"
    tab.link("Cancel").click()
    expect(tab.heading).to_have_count(0)
    tab.visit_memory("b", "/edit")
    tab.field("Text").fill("Mine.\n" * 40)
    append(folder / "b.md", "Theirs.\n")
    tab.button("Save").click()
    yield "changed while you were editing"
    tab.visit_memory("b", "/compare")
    yield "Versions of b"
    tab.visit_memory(folder / "MEMORY.md")
    yield "Rendered"

    write(folder / "now.md", f"---\nkind: state\nupdated: 2020-01-01\n---\n{BODY}")
    home.catch_up()
    tab.visit_memory(folder / "now.md", "?view=ages")
    yield "Still true"

    tab.visit("/changes")
    yield "in the last 30 days"
    tab.button("Revert this change", tab.changes.filter(has_text="First.").last).click()
    yield "There is later work"
    for path, words in [
        ("/changes/2", "All changes"),
        ("/review", "riskiest first"),
        ("/review/low-risk", "low-risk"),
        ("/suggestions", "Snooze"),
        ("/settings/suggestions", "Retired terms"),
        ("/export?kind=full", "Download with the secrets"),
        ("/import", "Choose a folder"),
        ("/suggestions/health", "Open faults"),
        ("/settings", "False alarms"),
        ("/next-session?phrase=about", "To ask the agent itself"),
        ("/checkpoints", "Compare with now"),
        ("/checkpoints/1", "Restoring would touch"),
        ("/as-of?date=2999-01-01", "at the end of the day"),
        ("/nowhere", "Not found"),
    ]:
        tab.visit(path)
        yield words

    tab.visit("/settings/agents")
    yield "The index, as an agent gets it"
    tab.button("Connect…").first.click()
    yield "Also turn memory for agents on"
    home.do(set_status, home.ids("b"), Standing.SUSPECT, LONG)
    home.do(rate, home.memory("b").id, Verdict.USEFUL, LONG)
    tab.visit_memory("b")
    yield "Doubted"
    tab.button("More actions").click()
    tab.button("Set status…").click()
    tab.page.get_by_role("radio", name="Superseded").check()
    yield "Successor"


def test_every_screen_is_accessible_and_fits(home, tab):
    faults = {}
    for words in screens(home, tab):
        expect(tab.page.get_by_text(words).filter(visible=True).first).to_be_visible()
        if found := faults_on_screen(tab):
            faults[words] = found
    assert faults == {}
