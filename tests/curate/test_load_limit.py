import pytest

from recollate.curate.edit import edit
from recollate.curate.writing.load_limit import PastTheCut
from recollate.files.document import Fields
from tests.home import git, write


def save(home, path, hook=None, **fields):
    home.catch_up()
    memory = home.memory(str(path))
    return home.do(edit, memory.id, memory.revision, Fields(**fields), hook, asks_before_cut=True)


def test_a_longer_file_that_pushes_a_deeper_one_out_of_codexs_budget_asks_first(home):
    git(shop := home.project(), "init", "-q")
    top = write(shop / "AGENTS.md", "x" * 32_000)
    write(shop / "api/AGENTS.md", "y" * 700)
    assert save(home, top, text="x" * 32_068).warnings == []
    before = home.files()
    with pytest.raises(PastTheCut, match=r"last 32 bytes of .*api.AGENTS\.md.*32,768 bytes"):
        save(home, top, text="x" * 32_100)
    assert home.files() == before
    assert len(home.edit(str(top), text="x" * 33_000).warnings) == 2
    assert save(home, top, text="x" * 32_900).warnings == []  # less is lost than before


def test_a_hook_or_plain_text_that_goes_past_an_indexs_cut_asks_first(home):
    folder = home.remember("a", "b")
    index = write(folder / "MEMORY.md", f"- [a](a.md) — A\n{'x' * 24_900}\n- [b](b.md) — B\n")
    with pytest.raises(PastTheCut, match=r"pointer to b\.md"):
        save(home, folder / "a.md", hook="long " * 30)
    with pytest.raises(PastTheCut, match="text from line 201"):
        save(home, index, text="".join(f"Fact {number}\n" for number in range(201)))
