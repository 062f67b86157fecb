def test_settings_are_listed_read_and_checked(home, ask, run):
    assert ask("settings", "list")["settings"]["agents.enabled"] is False
    assert ask("settings", "set", "agents.enabled", "ON")["value"] is True
    assert run("settings", "get", "agents.enabled").out == "true\n"
    for name, value, code in (
        ("agents.enabled", "maybe", "invalid"),
        ("agents.index_budget", "3", "invalid"),
        ("agents.nothing", "1", "not_found"),
    ):
        assert run("settings", "set", name, value, "--json").refusal == code
    folder = home.indexed("a")
    ask("settings", "share", folder, "false")
    assert not home.sources()[folder].is_shared


def test_a_status_and_a_rating_are_set_and_shown(home, ask, run, secret):
    home.indexed("a", "b")
    assert "67%" in ask("rate", "a", "useful", "--note", "Handy")["rank"]
    assert run("status", "a", "suspect", "--reason", secret, "--json").refusal == "secret"
    assert ask("status", "a", "suspect", "--reason", "Ask Kim")["status"] == "suspect"
    assert "Ask Kim" in run("show", "a").out
    memory = ask("status", "a", "superseded", "--successor", "b", "--reason", "Merged")
    assert (memory["successor"], memory["retired_because"]) == (home.memory("b").id, "Merged")
    assert ask("status", "a", "normal")["status"] == "normal"


def test_a_checkpoint_is_restored_only_when_asked(home, ask, run):
    home.indexed("a")
    ask("checkpoint", "save", "start")
    ask("forget", "a")
    assert "start" in run("checkpoint", "list").out
    assert "bring back" in run("checkpoint", "restore", "start").out
    run("checkpoint", "restore", "start", typed="n\n")
    assert home.names() == []
    assert ask("checkpoint", "restore", "1", "--scope", "shop", "--yes")["change"]
    assert home.names() == ["a"]
    assert run("checkpoint", "restore", "9", "--json").refusal == "not_found"
