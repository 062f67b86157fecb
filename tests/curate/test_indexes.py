from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.pin import pin, unpin
from recollate.curate.revert import revert
from recollate.curate.unforget import unforget
from recollate.files import pointers


def test_a_bulk_action_does_not_read_the_index_again_for_each_memory(home, monkeypatch):
    names = [f"n{number}" for number in range(40)]
    home.project("blog")
    home.indexed("other", *names)
    ids, readings, file_links = home.ids(*names), [], pointers.file_links

    def counted(text):
        readings.extend([text] * ("\n" in text))
        return file_links(text)

    def run(*action):
        readings.clear()
        change = home.do(*action).change_id
        assert len(readings) < len(names) / 2, action[0]
        return change

    monkeypatch.setattr(pointers, "file_links", counted)
    run(pin, ids)
    run(unpin, ids)
    run(revert, run(move, ids, home.scope("blog").id))
    run(forget, ids)
    run(revert, run(unforget, ids))
