"""What pages show first, and what they say in place of nothing."""

import re

from recollate.suggest import fixes
from recollate.suggest.applying import Choice
from recollate.web.views.fix import fix_view
from tests.browser.test_suggestions import drafted
from tests.home import append, note, write


def test_next_session_names_the_memory_that_only_a_subagent_loads(home, console):
    write(home.project() / ".claude/agent-memory/tester/a.md", note("a"))
    home.indexed("b")
    page = console.browser.get("/next-session").text
    others = re.search(r'id="other-memory".*?</section>', page, re.DOTALL)[0]
    assert re.findall(r">([^<]+)</a>", others) == ["Subagent tester"]
    assert "subagent loads it" in others


def test_on_a_date_opens_on_today_while_there_is_no_yesterday(home, console):
    home.indexed("a")
    assert "1 memory at the end of the day" in console.browser.get("/as-of").text


def test_a_fix_shows_the_memory_that_leaves_before_the_links_that_follow(home):
    folder = home.remember("a", "b", *(linking := "cdefg"))
    for name in linking:
        append(folder / f"{name}.md", "See [[a]].\n")
    home.catch_up()
    drafted(home, lambda a, b: [fixes.supersede(a, b, "Supersede it")])
    [row] = [each for each in home.suggestions() if each.message == "They disagree."]
    view = fix_view(home.workspace, home.author, Choice(row.id, 0), whole=False)
    assert view.more_files
    assert view.files[0].name == "a"
