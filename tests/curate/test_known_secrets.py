from recollate.curate.forget import forget
from recollate.curate.purging.purge import preview_purge, purge
from tests.home import TOKEN, append, note, write

PASSWORD = "Zq7" + "xK2vLp9wTn4R"


def forget_and_purge(home, name):
    [memory_id] = home.ids(name)
    home.do(forget, [memory_id])
    home.do(purge, memory_id, name)


def test_a_bare_copy_stays_withheld_when_the_labelled_one_is_purged(home):
    folder = home.remember("plain")
    write(folder / "labelled.md", note("labelled", body=f"password: {PASSWORD}\n"))
    for name in ("bare", "other"):
        write(folder / f"{name}.md", note(name, body=f"Type {PASSWORD} there.\n"))
    home.catch_up()
    forget_and_purge(home, "labelled")
    assert home.names() == ["plain"]
    append(folder / "bare.md", "More.\n")
    home.catch_up()
    home.do(purge, home.memory("bare").id, "bare")
    forget_and_purge(home, "other")
    home.close()
    assert home.names() == ["plain"]
    forget_and_purge(home, "bare")
    with home.workspace.reading() as session:
        assert home.workspace.guard(session).known == {}


def test_a_file_whose_name_looks_secret_is_withheld(home):
    path = write(home.remember("plain") / f"{TOKEN}.md", "Nothing here.\n")
    home.catch_up()
    assert home.names() == ["plain"]
    assert TOKEN not in home.memory(path).name


def test_the_preview_names_an_earlier_memory_at_the_same_path(home):
    folder = home.indexed("a")
    first = home.do(forget, home.ids("a")).memory
    write(folder / "a.md", note("a", body="The text of a.\nAnd more.\n"))
    home.catch_up()
    with home.workspace.reading() as session:
        preview = preview_purge(session, home.workspace.guard(session), home.memory("a"))
    assert [memory.id for memory in preview.namesakes] == [first.id]


def test_a_long_index_is_withheld_once_a_value_in_it_turns_out_to_be_secret(home):
    lines = "".join(f"- [n{n}](n{n}.md) — {'about it ' * 20}\n" for n in range(600))
    index = write(home.remember("a") / "MEMORY.md", f"{lines}Type {PASSWORD} there.\n")
    home.catch_up()
    assert not home.memory(index).withheld
    write(index.with_name("labelled.md"), note("labelled", body=f"password: {PASSWORD}\n"))
    home.catch_up()
    assert home.memory(index).withheld


def test_many_new_secrets_at_once_withhold_just_the_files_that_hold_one(home):
    folder, values = home.remember("a", "b", "c"), [f"x7Kq9{n}mVb2LpR4tWz8" for n in range(300)]
    write(folder / "b.md", f"It is {values[250]} now.\n")
    home.catch_up()
    write(folder / "dump.md", "".join(f"DB_PASSWORD={value}\n" for value in values))
    home.catch_up()
    assert home.names() == ["a", "c"]
