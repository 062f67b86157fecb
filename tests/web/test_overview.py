from recollate.web.views.overview import overview
from tests.home import append


def test_a_scope_counts_as_clean_only_once_the_rules_have_read_it(home):
    def checked():
        with home.workspace.reading() as session:
            return [line.is_checked for line in overview(session).lines]

    home.indexed("a")
    assert checked() == [False]
    home.suggestions()
    assert checked() == [True]
    append(home.auto_memory() / "a.md", "More.\n")
    home.catch_up()
    assert checked() == [False]
