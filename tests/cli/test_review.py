from tests.agent import Agent
from tests.home import note, write


def test_a_run_is_listed_shown_reverted_and_reopened(home, run, ask):
    agent = Agent(home)
    agent.save("plain", "The canteen closes at two.")
    agent.save("linked", "The plan is at https://example.com/plan today.")
    first, second = ask("review", "list")["items"]
    assert (first["name"], first["risks"], second["risks"]) == ("linked", ["url"], [])
    shown = run("review", "show", "linked").out
    assert "Adds the URL" in shown
    assert "\n+The plan is at" in shown
    assert run("review", "accept", "linked", "--seen", 999, "--json").refusal == "conflict"
    [review] = ask("review", "revert", "linked", "--seen", first["seen"])["reviews"]
    assert home.names() == ["plain"]
    late = run("review", "accept", "linked", "--seen", first["seen"])
    assert "Command line has reverted “linked” already" in late.err
    assert ask("review", "undo", review["id"]) == {"reopened": [first["id"]]}
    assert ask("review", "list")["count"] == 2


def test_the_advice_accepts_only_what_was_listed(home, run, ask):
    agent = Agent(home)
    agent.save("plain", "The canteen closes at two.")
    advice = run("review", "list").err.partition(": recollate ")[2].split()
    agent.save("later", "Parking is free on Sundays.")
    assert run(*advice).out.startswith("Accepted “plain”.")
    assert [item["name"] for item in ask("review", "list")["items"]] == ["later"]
    ask("review", "comment", "plain", "Since when?")
    shown = ask("review", "show", "plain")
    assert (shown["reviewed_by"], shown["waiting"]) == ("Command line", None)
    assert shown["comments"][0]["text"] == "Since when?"


def test_a_withheld_memorys_diff_is_masked(home, run, secret):
    write(home.indexed("a") / "a.md", note("a", body=f"Use {secret}\n"))
    shown = run("review", "show", "a").out
    assert "+Use " in shown
    assert secret not in shown
