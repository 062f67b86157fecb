from tests.home import append
from tests.reviewing import queue


def test_files_that_changed_at_once_are_accepted_together(home, tab):
    names = [f"n{number}" for number in range(55)]
    folder = home.indexed(*names)
    for name in names:
        append(folder / f"{name}.md", "More.\n")
    home.catch_up()
    tab.visit("/review")
    tab.button("Accept them all").click()
    tab.says("Accepted 55 items")
    assert queue(home) == []
