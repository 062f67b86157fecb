from tests.model import OLD, Reply, deploy_notes, patch_draft


def test_nothing_is_sent_before_a_person_has_agreed(home, model, run, ask):
    folder = deploy_notes(home)
    assert run("tidy", "--yes", "--json").refusal == "disabled"
    ask("settings", "set", "tidy.url", model.url)
    ask("settings", "set", "tidy.model", "mock-1")
    plan = run("tidy")
    assert str(folder / "old.md") in plan.out
    assert f"mock-1 at {model.url}/v1/chat/completions" in plan.err
    assert f"> {OLD}" in run("tidy", "--show").out
    assert "Nothing was sent" in run("tidy", typed="n\n").err
    assert (ask("tidy")["run"], ask("tidy", "--scope", "user")["topics"]) == (None, 0)
    assert model.received == []

    model.replies = [Reply("Sorry."), Reply.of(patch_draft(home), {})]
    assert run("tidy", "--yes").status == 1
    assert "1 draft. Dropped: 1 malformed." in run("tidy", typed="y\n").out
    assert "tidy-up" in [each["rule"] for each in run("check", "--json").json["suggestions"]]
    assert [each["state"] for each in ask("tidy", "--status")["runs"]] == ["finished", "failed"]
    assert "No topic is left" in run("tidy", "--yes").out
    assert ask("tidy", "--cancel") == {"cancelled": False}
