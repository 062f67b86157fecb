import re

import pytest
import yaml

from recollate.agents.slugs import plain_slug
from recollate.curate.correct import record
from recollate.curate.correct.choices import Choices
from recollate.curate.forget import forget
from recollate.curate.guard import SecretFound
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.curate.revert import revert
from recollate.errors import Conflict, Invalid, NotFound, TooLarge
from recollate.next_session.arrival import check_correction
from tests import correcting
from tests.correcting import RIGHT, WRONG, corrected, plant, previewed
from tests.home import TOKEN, append, git, note, read, write


def arrivals(home, outcome):
    return {a.agent: a for a in check_correction(home.workspace, outcome.change_id).arrivals}


def test_every_copy_is_corrected_as_one_change_with_one_revert(home):
    folder, other = plant(home), plant(home, "blog")
    own = write(
        home.path / ".claude/CLAUDE.md", "- the **API** listens\n  on port 8080\n- Be brief\n"
    )
    above = write(home.path / "code/CLAUDE.md", f"{WRONG}. Ask first.\n")
    before = home.files()
    outcome = corrected(home)
    head, body = read(folder / "api.md").split("---\n\n")
    assert f"description: {RIGHT}\n" in head
    assert re.match(
        rf"CORRECTION \d{{4}}-\d\d-\d\d \(the user\): {RIGHT}\..*Source: the config", body
    )
    assert body.endswith(f"it is wrong.\n\n{WRONG}.\n\nIt needs a token.\n")
    assert read(folder / "MEMORY.md") == f"- [API](api.md) — {RIGHT}\n"
    assert read(own) == f"- {RIGHT}\n- Be brief\n"
    assert read(above) == f"{RIGHT}. Ask first.\n"
    assert RIGHT not in read(other / "api.md")
    assert arrivals(home, outcome)["claude"].has_arrived
    home.do(revert, outcome.change_id)
    assert home.files() == before


@pytest.mark.parametrize(
    ("wrong", "right", "old", "new"),
    [
        (
            "port 80",
            "port 90",
            "Use **port 80**, or port 80; port 8080.",
            "Use **port 90**, or port 90; port 8080.",
        ),
        ("on port 80", "on port 90.", "Run on **port 80 only**.", "Run **on port 90 only**."),
        ("on port 80", "on port 90", "Run on `port 80`.", "Run on port 90."),
        (
            "port 80",
            "It runs on port 90.",
            "- It runs on port 80 here",
            "- It runs on port 90 here",
        ),
        (
            "port 80",
            "Nothing is served there any more.",
            "Hi. We use port 80. Bye.",
            "Hi. Nothing is served there any more. Bye.",
        ),
        ("a or b", "a | c", "| x | a or b |", "| x | a \\| c |"),
        (
            "npm ci",
            "`pnpm i`",
            "```sh\nnpm ci\n```\nRun `npm ci`.",
            "```sh\npnpm i\n```\nRun `pnpm i`.",
        ),
        ("ask Bob", "ask @alice", "Always ask Bob.", "Always ask `@alice`."),
        ("use npm", "use npm 10", "Use npm. Use npm 10.", "use npm 10. Use npm 10."),
        ("branch -d", "branch -D", "branch -d, branch -D", "branch -D, branch -D"),
        ("端口是80", "端口是90", "服务端口是80。", "服务端口是90。"),
        ("use npm", "use pnpm", "Do not use npm.\nDo use npm.", "Do not use npm.\nDo use pnpm."),
    ],
)
def test_a_line_is_replaced_with_its_markdown_left_whole(home, wrong, right, old, new):
    path = write(home.project() / "AGENTS.md", f"# Rules\n\n{old}\n")
    corrected(home, wrong, right)
    assert read(path) == f"# Rules\n\n{new}\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_stay_and_the_block_goes_under_the_title(home, encoding):
    text = "# API\r\nThe API listens\r\non port 8080.\r\n"
    path = write(home.auto_memory() / "api.md", text.encode(encoding))
    corrected(home)
    after = path.read_bytes().decode(encoding)
    assert after.startswith("# API\r\n\r\nCORRECTION ") and after.endswith(text[7:])
    assert "\n" not in after.replace("\r\n", "")


def test_frontmatter_stays_valid_and_a_name_takes_its_file_and_links_along(home):
    folder = home.auto_memory()
    head = "name: api-port-8080\ndescription: >\n  On port\n  8080\n"
    head += "where: at port 8080\ntags: [port 8080]"
    write(folder / "api-port-8080.md", f"---\n{head}\n---\n\nSee the config.\n")
    write(folder / "b.md", note("b", body="See [[api-port-8080]].\n"))
    write(folder / "MEMORY.md", "- [API port 8080](api-port-8080.md)\n")
    assert "tags" in previewed(home, "port 8080", "port: 9090").unreached[0].cause
    corrected(home, "port 8080", "port: 9090", summary="Port: 9090 #1")
    values = yaml.safe_load(read(folder / "port-9090-1.md").split("---")[1])
    assert (values["description"], values["where"]) == ("Port: 9090 #1", "at port: 9090")
    assert "[[port-9090-1]]" in read(folder / "b.md")
    assert read(folder / "MEMORY.md") == "- [Port: 9090 #1](port-9090-1.md)\n"
    assert home.changes()[0].operation == "correct"


def test_a_pointer_past_the_cut_moves_above_it_but_below_the_pins(home):
    folder = plant(home)
    write(folder / "MEMORY.md", "- filler\n" * 200 + f"- {WRONG}\n" + read(folder / "MEMORY.md"))
    home.indexed("top")
    home.do(pin, home.ids("top"))
    assert "moves to its top" in previewed(home).warnings[0]
    corrected(home)
    lines = read(folder / "MEMORY.md").splitlines()
    assert "top" in lines[0] and lines[1] == f"- [API](api.md) — {RIGHT}"
    assert lines[-1] == f"- {RIGHT}"


def test_a_preview_warns_of_what_the_correction_pushes_past_a_cut(home):
    folder = plant(home)
    lines = "".join(f"- [n{number}](n{number}.md)\n" for number in range(200))
    write(folder / "MEMORY.md", lines + read(folder / "MEMORY.md"))
    moves, pushed = previewed(home).warnings
    assert "moves to its top" in moves and "The pointer to n199.md will not load" in pushed


def test_an_indexs_own_line_stays_in_its_section_past_the_cut_and_that_is_said(home):
    write(home.auto_memory() / "MEMORY.md", "- A fact\n" * 200 + f"## Staging\n- {WRONG}\n")
    assert "from line 201 on will not load" in previewed(home).warnings[0]
    claude = arrivals(home, corrected(home))["claude"]
    assert claude.right.fate == "cut off" and claude.add_to


def test_qwens_file_stays_as_it_is_when_only_its_pointer_is_ticked(home):
    folder = home.path / ".qwen/projects" / plain_slug(str(home.project())) / "memory"
    path = write(folder / "api.md", text := f"---\nname: api\ndescription: {WRONG}\n---\n")
    write(folder / "MEMORY.md", f"- [api](api.md) — {WRONG}\n")
    outcome = corrected(home, choices=Choices(leave_out=[str(path)]))
    assert read(path) == text and RIGHT in read(folder / "MEMORY.md")
    assert "will not last" in outcome.warnings[0]


def test_a_second_correction_does_not_nest(home):
    folder = plant(home)
    path, rules = folder / "api.md", write(home.project() / "CLAUDE.md", f"{WRONG}.\n")
    corrected(home)
    assert corrected(home).change_id is None
    corrected(home, WRONG, "The API listens on port 7070")
    assert "9090" not in read(path) + read(rules) + read(folder / "MEMORY.md")
    corrected(home, "port 7070", "port 6060")
    assert read(path).count("CORRECTION") == 1 and "7070" not in read(path)
    assert "): The API listens on port 6060. This replaces “The API" in read(path)
    corrected(home, "needs a token", "It is open to all")
    assert (read(path).count("CORRECTION"), read(path).count("kept for history")) == (2, 1)
    assert [each for each in home.suggestions() if each.rule == "correction-undone"] == []


@pytest.mark.parametrize("mode", ["replace", "Supersede"])
def test_a_log_keeps_its_history(home, mode):
    entry = f"## 2026-01-05\n\n{WRONG}.\n"
    path = write(home.auto_memory() / "decisions.md", entry)
    corrected(home, mode=mode)
    assert read(path).startswith("CORRECTION") and read(path).endswith(entry)


def test_superseding_writes_a_new_memory_that_takes_over_pin_and_links(home):
    folder = plant(home)
    write(folder / "b.md", note("b", body="See [[api]].\n"))
    home.catch_up()
    home.do(pin, home.ids("api"))
    before = home.files()
    outcome = corrected(home, mode="supersede", summary="Port 9090")
    old, new = home.memory("api"), home.memory("port-9090")
    assert (old.status, old.retirement["successor"], new.pinned) == ("superseded", new.id, True)
    assert read(folder / "MEMORY.md") == "- [port-9090](port-9090.md) — Port 9090\n"
    assert "[[port-9090]]" in read(folder / "b.md") and RIGHT in read(folder / "port-9090.md")
    home.do(revert, outcome.change_id)
    assert home.files() == before


def test_doubtful_copies_are_offered_and_each_edit_can_be_changed_or_left_out(home):
    folder, other = plant(home), plant(home, "blog")
    rules = write(
        home.project() / "AGENTS.md", "Port 8080 is where our API listens.\nPort 8080 is busy.\n"
    )
    proposal = previewed(home)
    [reworded] = [edit for edit in proposal.edits if edit.part == "line"]
    assert not reworded.is_ticked and "other words" in reworded.doubt
    choices = Choices(
        [reworded.id, str(other / "MEMORY.md")], [str(folder / "api.md")], {reworded.id: "Mine."}
    )
    outcome = corrected(home, choices=choices)
    assert read(rules) == "Mine.\nPort 8080 is busy.\n"
    assert RIGHT in read(other / "MEMORY.md") and RIGHT not in read(folder / "api.md")
    [wrong] = arrivals(home, outcome)["claude"].wrong
    assert (wrong.fate, wrong.cause) == ("on demand", "It was left out.")


def test_bad_input_and_a_file_that_moved_on_are_refused(home):
    folder = plant(home)
    seen = previewed(home).seen
    append(folder / "api.md", "More.\n")
    before = home.files()
    for refusal, texts, choices in [
        (Conflict, (), Choices(seen=seen)),
        (NotFound, (), Choices(tick=["nothing"])),
        (NotFound, ("said nowhere",), None),
        (Invalid, (WRONG, f"**{WRONG}**."), None),
        (Invalid, ("...",), None),
        (TooLarge, ("word " * 1000,), None),
        (SecretFound, (WRONG, f"Use {TOKEN}"), None),
    ]:
        with pytest.raises(refusal):
            corrected(home, *texts, choices=choices)
    assert home.files() == before


def test_many_copies_on_one_long_line_are_all_replaced(home):
    path = write(home.project() / "AGENTS.md", "on port 80, " * 2_000)
    corrected(home, "port 80", "port 90")
    assert read(path) == "on port 90, " * 2_000


def test_a_withheld_file_is_named_but_confirms_no_guess(home):
    path = write(home.auto_memory() / "leak.md", note("leak", body=f"{WRONG}.\nUse {TOKEN}\n"))
    assert [each.memory.path for each in previewed(home).unreached] == [str(path)]
    assert not previewed(home, f"Use {TOKEN[:3]}").has_copies
    assert corrected(home).change_id is None


@pytest.mark.parametrize(
    ("present", "written"),
    [
        ((), "code/shop/AGENTS.md"),
        (("AGENTS.md", "AGENTS.override.md"), "code/shop/AGENTS.override.md"),
        (("CLAUDE.md",), ".codex/AGENTS.md"),  # a new AGENTS.md would hide it from OpenCode
    ],
)
def test_codex_gets_a_note_and_the_fact_in_the_file_that_it_loads(home, present, written):
    write(home.path / ".codex/config.toml", "[features]\nmemories = true\n")
    for name in ("memory_summary.md", "MEMORY.md"):
        summary = write(home.path / ".codex/memories" / name, f"- {WRONG}\n")
    shop = home.project()
    for name in present:
        write(shop / name, "Be brief.\n")
    before = home.files()
    outcome = corrected(home)
    [sent] = (summary.parent / "extensions/ad_hoc/notes").iterdir()
    assert RIGHT in read(sent) and RIGHT in read(home.path / written)
    codex = arrivals(home, outcome)["codex"]
    assert codex.right.fate == "loads" and "consolidation" in codex.wrong[0].cause
    home.do(revert, outcome.change_id)
    assert home.files() == before


def test_qwens_description_carries_the_fix_whichever_copy_was_wrong(home):
    folder = home.path / ".qwen/projects" / plain_slug(str(home.project())) / "memory"
    for name, body in (("a", "Text."), ("b", WRONG)):
        write(
            folder / f"{name}.md",
            f"---\nname: {name}\ndescription: Ports\ntype: project\n---\n{body}\n",
        )
    write(folder / "MEMORY.md", f"- [a](a.md) — {WRONG}\n- [b](b.md) — Ports\n")
    corrected(home)
    assert all(f"description: {RIGHT}" in read(folder / name) for name in ("a.md", "b.md"))
    assert read(folder / "MEMORY.md").count(RIGHT) == 2


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "qwen", "opencode", "copilot"])
def test_an_agent_that_lacks_the_fact_can_be_given_it(home, agent):
    write(home.auto_memory() / "api.md", note("api", body=f"{WRONG}.\n"))
    assert arrivals(home, corrected(home))[agent].add_to
    assert arrivals(home, corrected(home, choices=Choices(add_to=[agent])))[agent].has_arrived


def test_a_link_stays_a_link_and_the_check_names_gits_copies(home):
    shop = home.project()
    write(shop / "AGENTS.md", f"{WRONG}.\n")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(shop, *arguments)
    check = check_correction(home.workspace, corrected(home).change_id)
    assert (shop / "CLAUDE.md").is_symlink() and read(shop / "CLAUDE.md") == f"{RIGHT}.\n"
    assert "Git tracks AGENTS.md in" in check.notes[0] and "Other machines" in check.notes[1]


def test_the_check_names_a_checkouts_files_and_their_worktree_copies_in_one_note(home):
    shop, tree = home.project(), home.path / "tree"
    for name in ("AGENTS.md", "GEMINI.md"):
        write(shop / name, f"{WRONG}.\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", tree]):
        git(shop, *map(str, arguments))
    of_git, _ = check_correction(home.workspace, corrected(home).change_id).notes
    assert of_git.startswith(f"Git tracks AGENTS.md, GEMINI.md in {shop},")
    assert of_git.endswith(f"{tree / 'AGENTS.md'}, {tree / 'GEMINI.md'}.")


def test_a_purge_leaves_no_word_of_the_memory_in_a_correction(home):
    write(home.auto_memory() / "a.md", note("a", body="The quince train leaves at dawn.\n"))
    corrected(home, "quince train leaves at dawn", "The quince train leaves at dusk")
    home.do(forget, home.ids("a"))
    home.do(purge, home.memory("a").id, "a")
    assert not any(b"quince" in path.read_bytes() for path in home.data.rglob("*.db*"))


def test_corrections_that_share_no_words_are_not_compared(home, monkeypatch):
    home.indexed("a")
    with home.workspace.writing() as session:
        for n in range(30):
            asked = correcting.wanted(home, f"Host h{n}x is up", f"Host h{n}y is down")
            record.store(session, record.Made(asked.fact, asked.coverage, change_id=n), "You")
        back = correcting.wanted(home, "Host h3y is down", "Host h3x is up")
        record.store(session, record.Made(back.fact, back.coverage, change_id=30), "You")
    compared, real = [], record._after
    monkeypatch.setattr(record, "_after", lambda *pair: compared.append(pair) or real(*pair))
    with home.workspace.reading() as session:
        assert [made.change_id for made in record.standing(session)] == [0, 1, 2, *range(4, 31)]
    assert len(compared) == 1


@pytest.mark.parametrize(
    "told",
    [".env-chain→.envchain", "`.env-chain` was renamed to `.envchain`", ".env-chain -> .envchain"],
)
def test_the_memory_that_records_a_rename_is_not_ticked_as_a_copy(home, told):
    folder = home.auto_memory()
    record = note("rename", f"The clean break: {told}", f"Done today: {told}.\n")
    write(folder / "rename.md", record)
    write(folder / "usage.md", note("usage", "How to start", "Copy .env-chain to the root.\n"))
    home.catch_up()
    before = (folder / "rename.md").read_bytes()
    corrected(home, ".env-chain", ".envchain")
    assert (folder / "rename.md").read_bytes() == before
    assert "CORRECTION" in (folder / "usage.md").read_text()
