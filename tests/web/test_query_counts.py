"""No page asks the database more often for having more to show."""

import re
from collections import Counter
from pprint import pformat

from fastapi.testclient import TestClient

from recollate.curate.checkpoint import save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.review.comments import add_comment
from recollate.team.sign_in import new_link_code
from recollate.web.app import create_app
from tests.home import TOKEN, append, note, write
from tests.statements import statements_made
from tests.web.routes import filled, routes

# A stream, and downloads that write every file.
NO_PAGES = ("/events", "/export.zip", "/api/v1/export.zip")
# Not /revert-agent with an author: it builds the revert's plan, which checks file by file.
NARROWED = (
    "/memories?q=text",
    "/memories?shelf=forgotten",
    "/palette?q=text",
    "/changes?scope=shop",
    "/suggestions?group=topic",
    "/suggestions/health?scope=shop",
    "/correct?wrong=The+text&right=The+word&scope=shop",
    "/api/v1/memories?q=text",
)


def add_rows(home, numbers):
    """Of every sort that a page lists."""
    for number in numbers:
        home.remember(f"far{number}", project=f"project{number}")
        folder = home.remember(*(f"{name}{number}" for name in ("pin", "gone", "link")))
        write(folder / f"link{number}.md", note(f"link{number}", body="[[hub]] [[nowhere]]\n"))
        write(folder / f"secret{number}.md", note(f"secret{number}", body=TOKEN))
        write(home.auto_memory(f"project{number}") / "loose.md", note("loose", body="[[hub]]\n"))
        append(folder / "hub.md", f"See [[pin{number}]] and [that](link{number}.md).\n")
        home.catch_up()
        home.do(pin, home.ids(f"pin{number}"))
        home.do(forget, home.ids(f"gone{number}"))
        home.do(add_comment, home.memory("hub").id, f"Comment {number}")
        home.do(save_checkpoint, f"Point {number}")
    home.suggestions()


def test_no_page_makes_more_queries_for_more_rows(home):
    # Long enough for its versions to be kept as differences.
    append(home.remember("hub") / "hub.md", "".join(f"Line {n} of many.\n" for n in range(300)))
    home.catch_up()
    hub = home.memory("hub").id
    paths = [filled(each, hub) for _, each in routes(home, "GET") if each not in NO_PAGES]

    with TestClient(create_app(home.workspace), base_url="http://127.0.0.1") as browser:
        browser.get(f"/sign-in?code={new_link_code(home.workspace)}")

        def queries(path):
            browser.get(path)  # what is done only once, such as weighing risks, is done now
            with statements_made() as statements:
                assert browser.get(path).is_success or path not in NARROWED, path
            return Counter(re.sub(r"(?s)SELECT .*?FROM", "", each) for each in statements)

        add_rows(home, range(4))  # with fewer, review would not need the search index
        few = {path: queries(path) for path in (*paths, *NARROWED)}
        add_rows(home, range(4, 6))
        many = {path: queries(path) for path in few}
    assert min(few[path].total() for path in ("/memories", "/changes", f"/memories/{hub}")) > 5
    grown = {path: many[path] - few[path] for path in few if many[path].total() > few[path].total()}
    assert not grown, pformat(grown, width=999)
