"""Codex, Gemini CLI, Qwen Code and ai-memory, each in its own dialect."""

import json
import re
import sys
from dataclasses import replace

import pytest

from recollate.agents.loading.registry import load_context
from recollate.agents.slugs import plain_slug
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import NeedsConfirmation, forget
from recollate.curate.move import move
from recollate.curate.new import create
from recollate.curate.pin import pin, unpin
from recollate.curate.revert import revert
from recollate.curate.status import set_status
from recollate.curate.unforget import unforget
from recollate.errors import Invalid
from recollate.files.document import Fields
from recollate.next_session.foresee import foresee
from recollate.standing import Standing
from tests.home import append, read, write


def new(home, folder, name="fresh", description="Rule: run tests #1", kind="project"):
    home.catch_up()
    source = home.sources()[folder]
    return home.do(create, source.scope_id, Fields(name, description, kind, "Text"), source.id)


@pytest.fixture
def codex(home):
    store = home.path / ".codex/memories"
    for name in ("memory_summary.md", "MEMORY.md", "rollout_summaries/one.md"):
        write(store / name, "# Task Group: shop\nThe port is 80.\n")
    for name in ("phase2_workspace_diff.md", "extensions/ad_hoc/instructions.md"):
        write(store / name, "For the consolidator.\n")
    home.catch_up()
    return store


def test_codexs_store_is_listed_and_refuses_every_write(home, codex):
    assert home.names() == ["MEMORY.md", "memory_summary.md", "rollout_summaries/one.md"]
    append(codex / "MEMORY.md", "More.\n")
    home.catch_up()
    before, ids = home.files(), home.ids("MEMORY.md")
    assert home.changes()[0].author == "Outside edit (Codex)"
    for attempt in (
        lambda: home.edit("MEMORY.md", text="Other\n"),
        lambda: home.do(pin, ids),
        lambda: home.do(set_status, ids, Standing.ARCHIVED),
        lambda: home.do(revert, home.changes()[0].id),
    ):
        with pytest.raises(Invalid, match="Codex generates"):
            attempt()
    assert home.files() == before


def test_forgetting_in_codexs_store_sends_a_note(home, codex):
    before, ids = home.files(), home.ids("memory_summary.md")
    with pytest.raises(NeedsConfirmation, match="next consolidation"):
        home.do(forget, ids)
    outcome = home.do(forget, ids, passage="The port is 80.")
    [note] = (codex / "extensions/ad_hoc/notes").iterdir()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-[a-z0-9-]+\.md", note.name)
    assert "> The port is 80." in read(note) and "still loads" in outcome.warnings[0]
    home.do(revert, outcome.change_id)
    assert home.files() == before


def test_a_forgotten_passage_that_outlives_a_consolidation_can_be_asked_for_again(home, codex):
    home.do(forget, home.ids("memory_summary.md"), passage="The port is 80.")
    assert home.suggestions(rules=["forgotten-returned"]) == []
    append(codex / "memory_summary.md", "More.\n")
    home.catch_up()
    home.approve(*home.suggestions(rules=["forgotten-returned"]))
    notes = (codex / "extensions/ad_hoc/notes").iterdir()
    assert [read(note).count("> The port is 80.") for note in notes] == [1, 1]
    assert home.suggestions(rules=["forgotten-returned"]) == []


def test_a_restore_leaves_codexs_store_alone(home, codex):
    home.indexed("a")
    checkpoint = home.do(save_checkpoint, "Before")
    append(codex / "MEMORY.md", "More.\n")
    home.edit("a", text="Other\n")
    home.catch_up()
    home.do(restore_checkpoint, checkpoint.id)
    assert "More." in read(codex / "MEMORY.md") and "Other" not in read(home.auto_memory() / "a.md")


@pytest.fixture
def gemini(home):
    registry = {"projects": {str(home.project()): "shop-1"}}
    write(home.path / ".gemini/projects.json", json.dumps(registry))
    return home.path / ".gemini/tmp/shop-1/memory"


def test_a_first_gemini_index_starts_with_the_older_file_that_it_switches_off(home, gemini):
    write(gemini / "GEMINI.md", "- Deploy on Tuesdays\n")
    home.catch_up()
    assert home.suggestions() == []
    new(home, gemini, description="Hook")
    assert read(gemini / "MEMORY.md") == "- Deploy on Tuesdays\n- [fresh](fresh.md) — Hook\n"


def test_forgetting_geminis_older_file_names_the_copy_in_the_index(home, gemini):
    write(gemini / "GEMINI.md", "- Deploy on Tuesdays\n")
    new(home, gemini)
    assert "still loads" in home.do(forget, home.ids("GEMINI")).warnings[0]


def test_geminis_older_file_keeps_the_file_name_by_which_it_loads(home, gemini):
    write(gemini / "GEMINI.md", "- Deploy on Tuesdays\n")
    home.catch_up()
    assert home.edit("GEMINI", name="facts").memory.name == "facts"
    assert [path.name for path in gemini.iterdir()] == ["GEMINI.md"]


def test_a_candidate_that_gemini_has_rewritten_does_not_stop_a_restore(home, gemini):
    candidate, folder = write(gemini / ".inbox/next.patch", "+a\n"), home.indexed("a")
    checkpoint = home.do(save_checkpoint, "Before")
    append(candidate, "+b\n")
    home.edit("a", text="Other\n")
    home.do(restore_checkpoint, checkpoint.id)
    assert read(candidate) == "+a\n+b\n" and "Other" not in read(folder / "a.md")


def test_a_gemini_proposal_is_not_said_to_lack_a_pointer(home, gemini):
    draft = write(gemini / "skills/deploy/SKILL.md", "# Deploy\n")
    [skipped] = foresee(home.workspace, "gemini", str(home.project())).skipped
    assert (skipped.path, skipped.remedy) == (str(draft), None) and "proposal" in skipped.cause


def test_qwens_team_memory_needs_no_pointer(home):
    write(home.project() / ".qwen/team-memory/a.md", "---\nname: a\ntype: project\n---\nA.\n")
    home.catch_up()
    assert home.memory("a") and home.suggestions() == []


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name must be Unicode")
def test_a_name_that_is_no_utf8_stays_out_of_qwens_team_index(home):
    own = home.project() / ".qwen"
    write(own / "settings.json", json.dumps({"memory": {"enableTeamMemory": True}}))
    for name in ("a", "caf\udce9"):
        write(own / f"team-memory/{name}.md", "---\nname: a\ntype: project\n---\nA.\n")
    [index] = load_context("qwen", home.workspace.machine, str(home.project())).loaded
    assert index.text == "- [a](a.md) — project"


def test_a_gemini_note_needs_its_name_in_the_index(home, gemini):
    write(gemini / "MEMORY.md", f"Deploys: see {gemini}/deploy.md\n")
    for name in ("deploy", "stray"):
        write(gemini / f"{name}.md", f"# {name}\n")
    home.catch_up()
    assert [(s.rule, s.paths[1]) for s in home.suggestions()] == [
        ("no-pointer", str(gemini / "stray.md"))
    ]


@pytest.mark.parametrize("name", [".inbox/private/extraction.patch", "skills/deploy/SKILL.md"])
def test_an_inbox_candidate_can_be_read_and_discarded_but_not_edited(home, gemini, name):
    path = write(gemini / name, "+Deploy on Fridays\n")
    home.catch_up()
    assert home.search("fridays") == home.names(type="candidate") == [name.partition("/")[2]]
    with pytest.raises(Invalid, match="only proposed"):
        home.edit(path, text="Other\n")
    home.do(forget, home.ids(path))
    assert not path.exists()
    home.do(unforget, home.ids(path))
    assert read(path) == "+Deploy on Fridays\n"


QWEN_INDEX = "- [a](a.md) — About…\n- [b](sub/b.md) — About b\n"


@pytest.fixture
def qwen(home):
    folder = home.path / ".qwen/projects" / plain_slug(str(home.project())) / "memory"
    for name, path in (("a", "a.md"), ("b", "sub/b.md")):
        write(
            folder / path, f"---\nname: {name}\ndescription: About {name}\ntype: user\n---\nText\n"
        )
    write(folder / "MEMORY.md", QWEN_INDEX)
    home.catch_up()
    return folder


def test_qwens_values_are_written_bare_on_one_line_at_the_top(home, qwen):
    new(home, qwen)
    assert read(qwen / "fresh.md").startswith(
        "---\nname: fresh\ndescription: Rule: run tests #1\ntype: project\n---\n"
    )
    with pytest.raises(Invalid, match="user, feedback, project, reference"):
        new(home, qwen, "other", kind="recipe")


def test_a_memory_that_moves_to_qwen_is_put_in_its_dialect_and_goes_back_as_it_was(home, qwen):
    text = (
        '\ufeff---\nname: "c"\ndescription: >\n  Two\n  lines\nmetadata:\n  type: user\n---\nText\n'
    )
    write(home.auto_memory() / "c.md", text)
    home.catch_up()
    before = home.files()
    change = home.do(move, home.ids("c"), home.scope().id, home.sources()[qwen].id).change_id
    assert read(qwen / "c.md") == (
        "---\nname: c\ndescription: Two lines\nmetadata:\n  type: user\ntype: user\n---\nText\n"
    )
    home.do(revert, change)
    assert home.files() == before


def test_an_edit_to_qwens_own_file_changes_only_what_was_edited(home, qwen):
    before = b'\xef\xbb\xbf---\r\nname: "a"\r\ndescription: "Old"\r\ntype: odd\r\n---\r\nText\r\n'
    write(qwen / "a.md", before)
    home.catch_up()
    home.edit("a", description="New: better")
    assert (qwen / "a.md").read_bytes() == before.replace(b'"Old"', b"New: better")


def test_qwens_pointer_always_follows_the_description(home, qwen):
    home.edit("a", description="New")
    assert read(qwen / "MEMORY.md").startswith("- [a](a.md) — New\n")
    assert "will not last" in home.edit("a", hook="Only the hook").warnings[0]


@pytest.mark.parametrize("way_back", ["unpin", "revert"])
def test_a_pin_moves_qwens_file_to_pinned_and_back(home, qwen, way_back):
    before = home.files()
    change = home.do(pin, home.ids("b")).change_id
    assert read(qwen / "MEMORY.md").startswith("- [b](pinned/sub/b.md) — About b\n")
    home.catch_up()
    assert home.memory(qwen / "pinned/sub/b.md").pinned
    home.do(*((unpin, home.ids("b")) if way_back == "unpin" else (revert, change)))
    assert home.files() == before


@pytest.mark.parametrize(("names", "link"), [("a", "../sub/b.md"), ("ba", "sub/b.md")])
def test_the_links_of_a_file_hold_while_it_is_in_pinned(home, qwen, names, link):
    append(qwen / "a.md", "[b](sub/b.md) [gone](gone.md)\n")
    home.catch_up()
    before = home.files()
    home.do(pin, ids := home.ids(*names))
    assert read(qwen / "pinned/a.md").endswith(f"[b]({link}) [gone](gone.md)\n")
    home.do(unpin, ids)
    assert home.files() == before


def test_qwens_user_team_and_dot_folders_are_found(home, qwen):
    write(qwen / ".trash/t.md", "# t\n")
    write(home.path / ".qwen/memories/u.md", "# u\n")
    write(home.project() / ".qwen/team-memory/m.md", "# m\n")
    home.catch_up()
    assert home.names(scope_id=home.scope().id) == ["a", "b", "m", "t"]
    assert home.names(scope_id=home.scope("user").id) == ["u"]


def test_a_new_user_wide_memory_still_goes_to_the_shared_store(home, qwen):
    outcome = home.do(create, home.scope("user").id, Fields("x", "", "", "Text"))
    assert outcome.memory.path.startswith(str(home.data))


PAGE = """---
title: Ports
summary: The port is 80
pinned: false
generated:
  by: some-model
  at: 2026-01-01T00:00:00Z
tier: semantic
---
# Ports

See [[gotchas/tls|TLS]].
"""


@pytest.fixture
def wiki(home):
    space = home.path / ".local/share/ai-memory/wiki/w1"
    write(space / "_meta.md", "---\nworkspace: default\n---\n")
    write(space / "p0/_meta.md", "---\nproject: _global\n---\n")
    write(space / "p0/rules/tone.md", "# Tone\n")
    write(space / "p1/_meta.md", f"---\nproject: shop\nrepo_path: {home.project()}\n---\n")
    write(space / "p1/concepts/ports.md", PAGE)
    write(space / "p1/gotchas/tls.md", "---\ntitle: TLS\ngenerated: {by: m, at: x, n: 1}\n---\nT\n")
    for name in ("index.md", "log-2026-01.md", "_pending/x.md", ".ai-memory-tmp.1.md"):
        write(space / "p1" / name, "# No page\n")
    home.catch_up()
    return space / "p1"


def test_the_wikis_pages_are_found_with_their_titles_and_links(home, wiki):
    assert home.names(scope_id=home.scope().id) == ["Ports", "TLS"]
    assert home.names(scope_id=home.scope("user").id) == ["Tone"]
    assert (home.memory("Ports").description, home.suggestions()) == ("The port is 80", [])


def test_a_variable_moves_the_wiki(home):
    write(home.path / "data/wiki/w/p/notes/a.md", "# A\n")
    variables = {"AI_MEMORY_DATA_DIR": str(home.path / "data")}
    home.workspace.own_machine = replace(home.workspace.machine, variables=variables)
    home.catch_up()
    assert home.names() == ["A"]


def test_an_edit_to_a_page_is_credited_to_the_person_and_keeps_its_path(home, wiki):
    home.edit("Ports", name="Network", description="The port is 81")
    home.edit("TLS", text="Other\n")
    by = r'by: "human:[^"]+"'
    unstamped = re.sub(rf'{by}\n  at: "[\dTZ:-]+"', "STAMP", read(wiki / "concepts/ports.md"))
    assert unstamped == PAGE.replace("title: Ports", "title: Network").replace("80", "81").replace(
        "by: some-model\n  at: 2026-01-01T00:00:00Z", "STAMP"
    )
    assert re.search(rf'generated: {{{by}, at: "[\dTZ:-]+", n: 1}}', read(wiki / "gotchas/tls.md"))


def test_a_pin_is_the_wikis_own_key(home, wiki):
    home.do(pin, home.ids("Ports"))
    assert read(wiki / "concepts/ports.md") == PAGE.replace("pinned: false", "pinned: true")
    home.do(unpin, home.ids("Ports"))
    assert read(wiki / "concepts/ports.md") == PAGE


def test_a_forgotten_page_leaves_a_stub_that_is_no_memory(home, wiki):
    path, ids = wiki / "concepts/ports.md", home.ids("Ports")
    home.do(forget, ids)
    assert "port" not in read(path).lower()
    write(path, read(path).replace("title:", "tier: semantic\ntitle:"))
    home.catch_up()
    assert home.names() == ["TLS", "Tone"]
    home.do(unforget, ids)
    assert read(path) == PAGE


def test_a_new_page_goes_in_a_family_and_has_a_title(home, wiki):
    new(home, wiki)
    assert re.match(r"---\ntitle: fresh\n.*human:", read(wiki / "notes/fresh.md"), re.DOTALL)


def test_no_page_is_written_under_a_name_that_the_wiki_passes_over(home, wiki):
    with pytest.raises(Invalid, match=r"takes no file notes/index\.md"):
        new(home, wiki, "index")
