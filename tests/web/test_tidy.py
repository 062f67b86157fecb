import re

from tests.home import note, write
from tests.model import deploy_notes

PANEL = "/suggestions/tidy-up"


def test_only_a_browser_says_where_memory_goes_and_only_what_it_saw_is_sent(home, model, console):
    folder = deploy_notes(home)
    model.set_up(home)
    for part in ("settings", "run", "cancel"):
        assert console.api.post(f"{PANEL}/{part}", data={"tidy.url": ""}).status_code == 401
    half_right = {"tidy.url": "", "tidy.timeout": "soon"}
    assert console.browser.post(f"{PANEL}/settings", data=half_right).is_client_error
    seen = re.search(r'name="seen" value="(\w+)"', console.browser.get(f"{PANEL}/run").text)[1]
    write(folder / "third.md", note("third"))
    home.catch_up()
    assert console.browser.post(f"{PANEL}/run", data={"seen": seen}).status_code == 409
    assert model.received == []
