from tests.correcting import RIGHT, WRONG, plant
from tests.home import read, write

COMMAND = ("correct", WRONG, "--right", RIGHT, "--source", "the config")


def test_correct_only_previews_without_yes_and_then_checks_each_agent(home, run, ask, monkeypatch):
    folder, other = plant(home), plant(home, "blog")
    monkeypatch.chdir(home.project())
    before = home.files()
    preview = run(*COMMAND)
    assert f"+ {RIGHT}" in preview.out and "--yes" in preview.err
    assert ask(*COMMAND, "--mode", "In_Place")["change"] is None
    assert home.files() == before
    done = run(*COMMAND, "--yes")
    assert "Claude Code: the right fact loads" in done.out and "--add-to codex" in done.out
    assert RIGHT in read(folder / "MEMORY.md") and WRONG in read(other / "MEMORY.md")
    assert ask(*COMMAND, "--everywhere", "--yes")["check"]["left"] == []


def test_correct_refuses_bad_usage(home, run, monkeypatch):
    monkeypatch.chdir(home.project())
    for wrong in (["--mode", "shred"], ["--scope", "user", "--everywhere"], ["--text", "x"]):
        assert run(*COMMAND, *wrong).status == 2
    assert run(*COMMAND, "--scope", "nowhere", "--json").refusal == "not_found"


def test_a_file_about_which_only_a_note_is_sent_does_not_count_as_corrected(home, run, monkeypatch):
    summary = write(home.path / ".codex/memories/memory_summary.md", f"{WRONG}.\n")
    own = write(home.project() / "AGENTS.md", f"{WRONG}.\n")
    monkeypatch.chdir(home.project())
    done = run(*COMMAND, "--yes")
    count, *paths = done.out.split("\n\n")[0].splitlines()
    assert count.startswith("Corrected 1 file.") and paths == [f"  {own}"]
    assert f"Not corrected: {summary}" in done.out and "sent a note" in done.err
