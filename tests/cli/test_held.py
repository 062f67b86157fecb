from tests.agent import Agent


def test_held_saves_are_listed_shown_and_decided(home, run, ask):
    agent = Agent(home)
    ask("settings", "set", "review.hold", "risky")
    agent.save("mirror", "Packages come from https://mirror.example.com/simple now.")
    assert "The oldest held save has waited less than a day" in run("review", "list").err
    [held] = ask("review", "list")["held"]
    ask("held", "comment", held["id"], "Whose is it?")
    shown = run("held", "show", held["id"]).out
    assert all(words in shown for words in ("Adds the URL", "+Packages", "Whose is it?"))
    assert ask("held", "reject", held["id"])["state"] == "rejected"
    assert run("held", "approve", held["id"], "--json").refusal == "conflict"
    ask("held", "undo", held["id"])
    assert run("held", "approve", held["id"]).out.startswith("Approved “mirror”")
    assert home.names() == ["mirror"]
    assert run("held", "show", 2**70, "--json").refusal == "not_found"


def test_reverting_an_agent_only_previews_until_it_is_told_yes(home, run):
    Agent(home).save("junk")
    command = "revert-agent", "codex-mcp-client", "--since", "1h"
    assert run(*command).out.split() == ["remove", "junk"]
    assert home.names() == ["junk"]
    assert "To undo" in run(*command, typed="y\n").out
    assert home.names() == []
    assert "Nothing that" in run(*command, "--yes").out
