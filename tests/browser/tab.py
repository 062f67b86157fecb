"""A browser tab on the console, worked as a person would work it."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.console import eventually

# A refusal's status and a lost connection are logged by the browser, and are no faults.
_EXPECTED = ("status of 4", "net::ERR_", "Failed to fetch")


class Tab:
    def __init__(self, page, console, *, is_phone):
        self.page = page
        self.console = console
        self.is_phone = is_phone
        self.faults = []
        self.press = page.keyboard.press
        self.find = page.locator
        self.names = page.locator("#rows .name > span:first-of-type")
        self.search = page.locator("#search")
        self.detail = page.locator("#detail")
        self.heading = page.locator("#detail .pane-head h2")
        self.dialog = page.locator("dialog[open]")
        self.toast = page.locator(".toast")
        self.changes = page.locator(".change")
        self._is_signed_in = False
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note_message)  # violations of the CSP come this way
        page.on("request", self._note_request)

    def visit(self, path="/memories"):
        if not self._is_signed_in:
            self.console.home.catch_up()
            self.page.request.get(self.console.link(), max_redirects=0)
            self._is_signed_in = True
        self.page.goto(self.console.url + path)

    def visit_memory(self, name, rest=""):
        self.console.home.catch_up()
        self.visit(f"/memories/{self.console.home.memory(name).id}{rest}")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name, within=None):
        return (within or self.page).get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.detail.get_by_label(label, exact=True)

    def row(self, name):
        title = self.find(".name").get_by_text(name, exact=True)
        return self.find("#rows .row").filter(has=title)

    def open(self, name):
        self.row(name).get_by_role("link").click()
        expect(self.heading).to_have_text(name)

    def to_list(self):
        if self.is_phone:
            self.link("Back to the list").click()
        expect(self.search).to_be_visible()

    def chip(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()

    def select(self, *names):
        for name in names:
            self.row(name).get_by_role("checkbox").check()

    def more(self, action):
        self.button("More actions").click()
        self.button(action, self.detail).click()

    def answer(self, choice):
        self.button(choice, self.dialog).click()

    def says(self, words):
        expect(self.toast).to_contain_text(words)

    def undo(self):
        self.button("Undo").click()
        self.says("Reverted")

    def storage(self):
        return self.page.evaluate("JSON.stringify([localStorage, sessionStorage, history.state])")

    def scroll_position(self):
        return self.find("#results").evaluate("list => list.scrollTop")

    @contextmanager
    def holding(self, pattern, times=1):
        """The server handles the first matching requests, but answers arrive only on leaving.

        Gives a function that waits until the server has handled it.
        """
        held, is_over = [], False

        def hold(route):
            response = route.fetch()
            if not is_over:
                held.append((route, response))
            else:
                route.fulfill(response=response)

        self.page.route(pattern, hold, times=times)

        def until_handled():
            eventually(lambda: self.page.evaluate("true") and held)

        yield until_handled
        until_handled()
        is_over = True
        for route, response in held:
            route.fulfill(response=response)

    def _note_message(self, message):
        is_fault = message.type == "error" or "htmx" in message.text
        if is_fault and not any(words in message.text for words in _EXPECTED):
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith((self.console.url, "data:")):
            self.faults.append(f"Fetched {request.url}")
