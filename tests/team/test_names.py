import pytest

from recollate.errors import Invalid, TooLarge
from recollate.team.names import checked_name, name_key


@pytest.mark.parametrize(
    "other",
    [
        "ADA LOVELACE",
        "ada.lovelace",
        "Ad\u00e1 Lovelace",
        "\uff21da  Lovelace",
        "\u0410da Lovel\u0430ce",
    ],
)
def test_a_name_is_the_same_however_it_is_spelled(other):
    assert name_key(other) == name_key("Ada Lovelace")


def test_real_names_pass_and_stay_apart():
    names = [
        "Youssef",
        "O'Neil",
        "ada@example.com",
        "李雷",
        "李蕾",
        "Мария",
        "राम",
        "रमा",
        "Claude",
    ]
    assert [checked_name(f" {name}\n") for name in names] == names
    assert len(set(map(name_key, names))) == len(names)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "",
            " ",
            "--json",
            "A\u202eda",
            "Ada\x1b[2J",
            "A\u200bda",
            "A\u200dda",
            "\u3164",
            "\ud800",
        ),
        *("codex (Ada)", "Ada (API)", "user:Ada", "<b>", "=1+1"),
        *("You", "Command line", "outside-edit", "Rec\u043ellate", "claude-code", "MCP client x"),
    ],
)
def test_a_name_that_hides_something_or_passes_for_a_program_is_refused(name):
    with pytest.raises(Invalid):
        checked_name(name)


def test_a_name_is_bounded():
    with pytest.raises(TooLarge, match="the limit is 60"):
        checked_name("a" * 61)
