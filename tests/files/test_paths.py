import pytest

from recollate.files.paths import fold, is_within, resolve_link, shorten_home, stem_for


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Deploy: not Fridays!", "deploy-not-fridays"),
        ("../../etc/passwd", "etc-passwd"),
        (".hidden", "hidden"),
        ("MEMORY", "note-memory"),
        ("con.txt", "note-con.txt"),
        ("⚠️", "note"),
        ("हिंदी नोट", "हिंदी-नोट"),
        ("项" * 41, "项" * 40),
    ],
)
def test_a_name_gives_a_stem_that_every_platform_accepts(name, stem):
    assert stem_for(name) == stem


def test_a_folder_does_not_hold_its_namesakes():
    assert is_within("/w/a/b", "/w/a")
    assert not is_within("/w/a-b", "/w/a")


def test_names_that_differ_in_case_or_composition_fold_together():
    assert fold("Cafe\u0301.md") == fold("café.MD")


@pytest.mark.parametrize(
    "target", ["./sub/a_b.md", r"sub\a_b.md", r"sub/a\_b.md", "~/m/sub/a_b.md"]
)
def test_spellings_of_a_link_resolve_to_one_path(target, monkeypatch):
    monkeypatch.setenv("HOME", "/h")
    assert resolve_link("/h/m", target) == "/h/m/sub/a_b.md"


def test_only_the_home_folder_is_shortened(monkeypatch):
    monkeypatch.setenv("HOME", "/h/ann")
    assert [shorten_home("/h/ann/a"), shorten_home("/h/anna")] == ["~/a", "/h/anna"]
