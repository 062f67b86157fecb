"""A folder that Windows' tools saved behaves as one in UTF-8, and keeps its encoding."""

import codecs
from pathlib import Path

import pytest

from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin, unpin
from recollate.curate.preferences import share_source
from recollate.curate.revert import revert
from recollate.curate.secrecy import redact
from recollate.curate.unforget import unforget
from recollate.errors import Invalid
from recollate.files.document import Fields
from recollate.next_session.foresee import foresee
from tests.agent import Agent
from tests.backups import another_machine, backed_up, entries, exported, restored
from tests.correcting import RIGHT, WRONG, corrected
from tests.home import TOKEN, note, write
from tests.transfer.importing import imported

FORMS = {
    "UTF-16 LE": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "UTF-16 BE": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "UTF-16 without a mark": (b"", "utf-16-le"),
    "Windows-1252": (b"", "cp1252"),
}
TEA, API = "- [Thé](tea.md) — Thé à la crème\n", f"- [API](api.md) — {WRONG}\n"
FILES = {
    "tea.md": note("thé", "Thé à la crème", "Noël’s costs 5 €.\n"),
    "api.md": note("api", WRONG, f"{WRONG}.\n\nAsk Zoë about [[thé]].\n"),
    "MEMORY.md": f"# Mémoire\n\n{TEA}{API}",
}


class Folder:
    def __init__(self, home, form, project="shop"):
        self.form, self.path = form, home.auto_memory(project)
        self.mark, self.codec = FORMS[form]

    def saved(self, text):
        return self.mark + text.replace("\n", "\r\n").encode(self.codec)

    def write(self, files):
        for name, text in files.items():
            write(self.path / name, self.saved(text))

    def texts(self):
        """Each file must be in the folder's encoding, with its mark and its line ends."""
        found = {}
        for path in self.path.iterdir():
            data = path.read_bytes()
            found[path.name] = data.removeprefix(self.mark).decode(self.codec).replace("\r\n", "\n")
            assert self.saved(found[path.name]) == data
        return found


@pytest.fixture(params=FORMS)
def folder(home, request):
    folder = Folder(home, request.param)
    folder.write(FILES)
    home.catch_up()
    return folder


def replaced(old, new):
    return {name: text.replace(old, new) for name, text in FILES.items()}


def create_in(home, folder, name, description):
    source = home.sources()[folder.path]
    return home.do(create, source.scope_id, Fields(name, description, None, "Text"), source.id)


def test_every_action_keeps_the_encoding_and_its_undoing_the_bytes(home, folder):
    assert home.search("noël crème") == ["thé"]

    edit = home.edit("thé", description="Thé à l’œil")
    assert folder.texts() == replaced("à la crème", "à l’œil")
    home.edit("thé", text="Noël’s costs 6 €.\n")
    home.do(revert, edit.change_id)
    assert folder.texts() == replaced("5 €", "6 €")
    home.edit("thé", text="Noël’s costs 5 €.\n")

    home.do(pin, home.ids("api"))
    assert folder.texts() == replaced(TEA + API, API + TEA)
    home.do(unpin, home.ids("api"))

    home.do(forget, tea := home.ids("thé"), confirmed=True)
    assert folder.texts() == {"api.md": FILES["api.md"], "MEMORY.md": f"# Mémoire\n\n{API}"}
    home.do(unforget, tea)

    renaming = home.edit("thé", name="maté")
    assert "[[maté]]" in folder.texts()["api.md"] and "[maté]" in folder.texts()["MEMORY.md"]
    home.do(revert, renaming.change_id)

    correction = corrected(home)
    assert all(RIGHT in folder.texts()[name] for name in ("api.md", "MEMORY.md"))
    home.do(revert, correction.change_id)
    assert folder.texts() == FILES

    create_in(home, folder, "Crêpes", "Für Zoë")
    index = folder.saved(FILES["MEMORY.md"] + "- [Crêpes](crêpes.md) — Für Zoë\n")
    assert (folder.path / "MEMORY.md").read_bytes() == index
    assert "Für Zoë".encode() in (folder.path / "crêpes.md").read_bytes()


def test_a_move_keeps_the_encoding_of_the_file_and_of_both_indexes(home, folder):
    blog, own = Folder(home, folder.form, "blog"), {"MEMORY.md": "# Été\n\n"}
    blog.write(own)
    home.catch_up()
    moving = home.do(move, home.ids("thé"), home.scope("blog").id)
    assert blog.texts() == {"tea.md": FILES["tea.md"], "MEMORY.md": f"# Été\n\n{TEA}"}
    assert folder.texts() == {"api.md": FILES["api.md"], "MEMORY.md": f"# Mémoire\n\n{API}"}
    home.do(revert, moving.change_id)
    assert (folder.texts(), blog.texts()) == (FILES, own)


def agent_in(home, folder):
    share_source(home.workspace, home.sources()[folder.path].id, True)
    return Agent(home)


def test_the_tools_read_the_text_and_keep_the_encoding(home, folder):
    agent = agent_in(home, folder)
    assert "Noël’s costs 5 €." in agent.read("thé")
    agent.update("thé", "Noël’s costs 6 €.\n", description="Thé à la crème")
    assert folder.texts() == replaced("5 €", "6 €")
    agent.patch("thé", ("6 €", "7 £"))
    assert folder.texts() == replaced("5 €", "7 £")


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [(exported, imported), (backed_up, imported), (backed_up, restored)],
    ids=["export", "backup", "restore"],
)
def test_a_memory_reaches_another_machine_in_its_bytes(home, folder, tmp_path, pack, unpack):
    other = another_machine(tmp_path / "other")
    unpack(other, pack(home))
    assert Path(other.memory("thé").path).read_bytes() == folder.saved(FILES["tea.md"])
    assert other.search("noël crème") == ["thé"]
    other.close()


def test_a_secret_is_withheld_masked_and_redacted_in_any_encoding(home, folder):
    secrets = f"Clé {TOKEN}\n\nPassword:\xa0Sésame7x!Qz94k\n"
    folder.write({"key.md": note("key", body=secrets)})
    write(home.project() / "CLAUDE.md", folder.saved(secrets))
    home.catch_up()
    assert home.memory("key").withheld
    assert not any(name.endswith("key.md") for name in entries(exported(home)))
    for agent in ("claude", "copilot"):
        foreseen = foresee(home.workspace, agent, str(home.project()))
        shown = "".join(filter(str.isalnum, "".join(each.text for each in foreseen.loaded)))
        assert "Password" in shown and TOKEN[8:24] not in shown and "same7x" not in shown
        assert any("CLAUDE.md is saved as" in each for each in foreseen.notes)
    home.do(redact, home.memory("key").id)
    assert folder.texts()["key.md"] == note(
        "key", body="Clé [redacted]\n\nPassword:\xa0[redacted]\n"
    )


@pytest.mark.parametrize("name", ["a.md", "MEMORY.md"])
def test_a_secret_that_powershell_appended_to_a_utf8_file_is_seen(home, name):
    path = home.remember("a") / name
    write(path, path.read_bytes() + f"{TOKEN}\r\n".encode("utf-16-le"))
    home.catch_up()
    assert home.memory(path).withheld
    assert not any(each.endswith(f"/{name}") for each in entries(exported(home)))
    loaded = foresee(home.workspace, "claude", str(home.project())).loaded
    assert loaded and not any(TOKEN[8:24] in each.text.replace("\0", "") for each in loaded)


@pytest.mark.parametrize("folder", ["Windows-1252"], indirect=True)
def test_a_character_that_a_file_cannot_hold_is_named_with_that_file(home, folder):
    with pytest.raises(Invalid, match=r"tea\.md is saved as Windows-1252.*“→” \(U\+2192\)"):
        home.edit("thé", text="Tea → milk\n")
    with pytest.raises(Invalid, match=r"MEMORY\.md is saved as Windows-1252.*“项”"):
        create_in(home, folder, "plan", "项目")
    with pytest.raises(Invalid, match=r"tea\.md is saved as Windows-1252.*“→”"):
        agent_in(home, folder).patch("thé", ("5 €", "5 → 6 €"))
    assert folder.texts() == FILES


@pytest.mark.parametrize("folder", ["Windows-1252"], indirect=True)
def test_an_index_that_a_forget_left_in_ascii_comes_back_in_its_encoding(home, folder):
    folder.write({"MEMORY.md": TEA})
    home.do(forget, tea := home.ids("thé"), confirmed=True)
    home.do(unforget, tea)
    assert folder.texts()["MEMORY.md"] == TEA


def test_a_correction_keeps_the_undecodable_bytes_of_its_line(home):
    line = "Zoë: ".encode() + f"{WRONG}. Caf".encode() + b"\xe9 at noon.\n"
    path = write(home.project() / "CLAUDE.md", line)
    corrected(home)
    assert path.read_bytes() == line.replace(b"8080", b"9090")
