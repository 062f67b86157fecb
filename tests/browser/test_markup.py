"""Markup in every place that takes words, on every screen and dialog that a crawl finds.

Without the content security policy too, so that the escaping is tested by itself.
"""

import os
import re
from urllib.parse import quote, urlencode

import pytest
from playwright.sync_api import expect

from tests.effort import effort_asked_for
from tests.home import note, write
from tests.spaces import space
from tests.trust.crawl import Ask, crawl, crawl_the_team
from tests.trust.furnished import furnish, make_it_a_team

# It leaves text, and an attribute in either quotes or in none. An author has 60 characters.
WORDS = "'\" hx-get=bait <hx-a b><img src=bait onerror=ran()>\u202e"
BODY = """\
</textarea></template></title><script>ran()</script><style>@import "{bait}"</style>
<iframe src="{bait}"></iframe><link rel=prefetch href="{bait}"><base href="{bait}">
<svg onload=ran()><meta http-equiv=refresh content="0;{bait}">

<div hx-get="/bait" hx-trigger="load" data-hx-on:load="ran()" id="page" hx-swap-oob="true"></div>
<hx-partial hx-target="#page">gone</hx-partial>

![image]({bait}) ![near](/bait) [run](javascript:ran()) [data](data:text/html,bait) <{bait}>
[title](%3Chx-a%20hx-get=bait%20b "\\" onerror=ran()") [[" hx-get=bait |<img src=bait>]] &#x202E;

``` " hx-get=bait
<img src=bait>
```
"""
_PREPARE = """
window.ran = () => (window.hasRun = true);
// The crawl says where to go next.
window.EventSource = class { close() {} };
addEventListener("finished", (event) => event.stopImmediatePropagation(), true);
addEventListener("htmx:after:request", ({ detail: { ctx } }) => ctx.keep?.(ctx.text), true);"""
_SWAP_IN = """async ({ method, path, fields }) => {
  const target = document.querySelector("main").appendChild(document.createElement("div"));
  let answer = "";
  const keep = (text) => (answer = text);
  await htmx.ajax(method, path, { source: target, target, values: fields, keep });
  return answer;
}"""
_SWAP_IN_PAGE = """async (address) => {
  const [target, text] = [document.querySelector("main"), await (await fetch(address)).text()];
  target.hidden = true; // laying it out would take most of the time
  await htmx.swap({ text, target, sourceElement: target });
  return text;
}"""
_FAULTS = r"""() => {
  const live = `img, iframe, object, embed, style, base, [http-equiv], [style], [hx-get$=bait],
    [bait], [onerror], [onload], script:not([src^="/static/"]), link:not([href^="/static/"]),
    a[href^=javascript], a[href^=data]`;
  const faults = [...document.querySelectorAll(live)].map((each) => each.outerHTML);
  for (const each of document.querySelectorAll(":not(textarea)")) {
    const texts = [...each.childNodes].map((node) => node.nodeValue);
    const drawn = [...texts, each.title, each.ariaLabel, each.placeholder, each.dataset.command];
    if (drawn.join().includes("\u202e")) faults.push(`not spelled out: ${each.outerHTML}`);
  }
  return (window.hasRun ? ["It ran."] : []).concat(faults).map((fault) => fault.slice(0, 200));
}"""

# Each kind of field: where it is drawn, and a piece of its markup, which must be there as text.
_FIELDS = {
    "name": (".row .name", "edited '\" hx-get=bait <hx-a b><img"),
    "description": (".row .about", "On edited '\" hx-get=bait <hx-a b><img"),
    "body": ("p", "<script>ran()</script>"),
    "path": (".path", "onerror=ran()>⟨U+202E⟩.md"),
    "author": (".comments .faint, .change .faint", "<img src=bait"),
    "comment": (".comments p", "Comment '\" hx-get=bait <hx-a b><img"),
    "diff": (".diff .added", "More '\" hx-get=bait <hx-a b><img"),
    "snippet": (".snippet", "<img src=bait"),
    "model's draft": (".diff .added", "Thursdays '\" hx-get=bait <hx-a b><img"),
}
_FIELDS_SHOWN = """(fields) => Object.keys(fields).filter((name) => {
  const [selector, text] = fields[name];
  return [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text));
})"""

# A page that htmx swaps in, as at a live update, costs a fraction of one that is loaded.
_WAYS = effort_asked_for().pick(
    quick=[("off", "swapped")], long=[("on", "swapped"), ("off", "loaded")]
)

pytestmark = pytest.mark.skipif(os.name == "nt", reason="No file can have such a name there.")


class Watched:
    def __init__(self, context, console, *, loads_pages=False):
        self._loads_pages = loads_pages
        context.add_init_script(_PREPARE)
        self.page, self.url = context.new_page(), console.url
        self.faults, self.showing, self.unseen = [], set(), dict(_FIELDS)
        self.page.on("request", self._note_request)
        self.page.on("dialog", lambda dialog: dialog.accept())

    def visit(self, ask):
        address = f"{ask.path}?{urlencode(ask.fields)}"
        if ask.is_by_htmx:
            html = self.page.evaluate(_SWAP_IN, vars(ask))
        elif ask.method != "GET" or ask.path.endswith((".csv", ".zip")):
            return ""
        elif self._loads_pages:
            html = self.page.goto(self.url + address).text()
        else:
            html = self.page.evaluate(_SWAP_IN_PAGE, address)
        self.look(ask.route, html)
        if self._loads_pages and not self.page.evaluate("'htmx' in window"):
            self.page.goto(f"{self.url}/import")
        return html

    def look(self, screen, html):
        self.faults += [(screen, fault) for fault in self.page.evaluate(_FAULTS)]
        self.showing |= {screen} if "bait" in html else set()
        for field in self.page.evaluate(_FIELDS_SHOWN, self.unseen) if self.unseen else ():
            del self.unseen[field]

    def _note_request(self, request):
        if not request.url.startswith(self.url) or request.url.partition("?")[0].endswith("/bait"):
            self.faults.append(("fetched", request.url))


def test_without_the_policy_markup_that_is_not_escaped_is_caught(chromium, console):
    with chromium.new_context(bypass_csp=True) as context:
        tab = Watched(context, console)
        tab.page.goto(console.link())
        tab.page.evaluate("(words) => (document.body.innerHTML = words)", WORDS)
        tab.page.wait_for_function("window.hasRun")
        tab.look("planted", "")
    assert {("planted", "It ran."), ("fetched", f"{console.url}/bait")} < set(tab.faults)


@pytest.mark.parametrize(("policy", "pages"), _WAYS)
def test_markup_runs_nothing_and_fetches_nothing(home, chromium, console, model, policy, pages):
    furnished = furnish(home, WORDS, BODY.format(bait=f"{model.url}/bait"))
    model.set_up(home, model=WORDS[:-1])
    draft = home.suggestions(rules=["tidy-up"], doubtful=None)[0]
    typed = ["/memories?q=", "/changes?author=", "/next-session?phrase=", "/correct?wrong="]
    starts = [Ask.of("GET", start + quote(WORDS)) for start in typed]
    starts += [Ask("GET", f"/{start}/{quote(WORDS)}") for start in ("w", "memories")]
    with space(home, "other"), chromium.new_context(bypass_csp=policy == "off") as context:
        tab = Watched(context, console, loads_pages=pages == "loaded")
        tab.page.goto(console.link())
        tab.visit(Ask.of("GET", f"/suggestions/fix?suggestion={draft.id}", is_by_htmx=True))
        crawl(furnished.starts + starts, tab.visit, WORDS, wanted=is_wanted)
        import_a_file(home, tab)
        tab.page.goto(make_it_a_team(home, WORDS).link(console))
        crawl_the_team(tab.visit, WORDS, ends_sign_ins=False)
    assert list(dict.fromkeys(tab.faults)) == []
    assert list(tab.unseen) == []
    assert len(tab.showing) > 40


def is_wanted(ask):
    """Most actions answer with the same toast, so a quick run leaves them out."""
    shows_more = ask.method == "GET" or re.search(r"dialog|forget|pin|revert", ask.path)
    return (shows_more or effort_asked_for().is_long) and not ask.path.startswith("/w/")


def import_a_file(home, tab):
    """With other markup in its text, or it would be left out for repeating a forgotten memory."""
    file = write(
        home.path / f"{WORDS}.md",
        note(f"tea {WORDS}", "On tea <b hx-get=bait>", "Green, at four. <img src=bait>"),
    )
    tab.page.goto(f"{tab.url}/import")
    tab.page.locator("input[type=file]:not([webkitdirectory])").set_input_files(file)
    result = tab.page.locator("#import-result")
    expect(result).to_contain_text("Import 1 memory")
    tab.look("the import's preview", tab.page.content())
    result.get_by_role("button", name="Import 1 memory").click()
    expect(result).to_contain_text("Imported 1 memory")
    tab.look("POST /import", tab.page.content())
