from recollate.review.held_decisions import comment_on_held, reject
from tests.agent import Agent
from tests.harm import next_days_backup
from tests.holding import held, hold


def test_nothing_remains_of_a_rejected_save_that_is_purged(home, console):
    home.indexed("tabs")
    hold(home)
    Agent(home).save("quokka")
    [id_], browser = held(home), console.browser
    home.do(comment_on_held, id_, "No quokka here.")
    assert browser.post(address := f"/review/held/{id_}/purge").status_code == 409
    home.do(reject, id_)
    next_days_backup(home.workspace)
    assert f"item=held-{id_}&amp;seen={id_}" in browser.get("/review").text
    assert address in browser.get(f"/review?item=held-{id_}&seen={id_}").text
    assert "backups are replaced" in browser.get(address).text
    assert console.api.post(address).status_code == 401
    assert browser.post(address).is_success
    assert home.operations()[-1] == "purge" and browser.get("/changes").is_success
    home.close()
    assert not any(b"quokka" in p.read_bytes() for p in home.data.rglob("*") if p.is_file())
