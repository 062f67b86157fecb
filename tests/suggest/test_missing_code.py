import os

import pytest

from recollate.curate.revert import revert
from recollate.curate.sources import FolderKind, add_folder
from recollate.files import git_past
from recollate.suggest.findings import look_at_everything_again
from tests.home import git, note, read, write

CART = "def price_with_tax(cart, rate):\n    return cart * rate\n\n\nclass CartStore:\n    pass\n"
FILES = {
    "src/shop/cart.py": CART,
    "src/shop/send_mail.py": "def send_receipt(order):\n    print(order)\n",
    "src/web/api.ts": "export async function fetchOrders(id: string) {\n}\n",
    "scripts/deploy.sh": "echo deploying\n",
    "local.toml": "debug = true\n",
}


def commit(project, files=(), remove=(), move=()):
    for name, text in dict(files).items():
        write(project / name, text)
    for name in remove:
        git(project, "rm", "-rq", name)
    for old, new in move:
        (project / new).parent.mkdir(parents=True, exist_ok=True)
        git(project, "mv", old, new)
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Work")


@pytest.fixture
def project(home):
    git(project := home.project(), "init", "-q")
    commit(project, FILES)
    return project


def found(home, body=None, name="tip", doubtful=None):
    if body is not None:
        write(home.auto_memory() / f"{name}.md", note(name, body=body))
    home.catch_up()
    look_at_everything_again(home.workspace)
    return home.suggestions(rules=["missing-path", "missing-symbol"], doubtful=doubtful)


def test_renames_are_followed_in_text_summary_and_hook_and_nothing_else_changes(home, project):
    commit(project, move=[("src/shop/cart.py", "src/shop/trolley.py")])
    commit(project, move=[("src/shop/trolley.py", "src/shop/basket.py")])
    text = note("tip", "Tax is in cart.py", "See `shop/cart.py:3`, not minicart.py.\n")
    path = write(home.auto_memory() / "tip.md", "\ufeff" + text.replace("\n", "\r\n"))
    index = write(path.with_name("MEMORY.md"), "- [Tip](tip.md) — cart.py has the tax\n")
    before = read(path)
    [suggestion] = found(home, doubtful=False)
    assert "shop/cart.py, renamed to shop/basket.py on" in suggestion.message
    outcome = home.approve(suggestion)
    assert read(path) == before.replace(" cart.py", " basket.py").replace("/cart.py", "/basket.py")
    assert "— basket.py has" in read(index) and not found(home)
    home.do(revert, outcome.change_id)
    assert read(path) == before


@pytest.mark.parametrize(
    "body",
    [
        "Run `./scripts/deploy.sh` to ship.",
        "Ship with **scripts/deploy.sh**.",
        "```sh\nbash scripts/deploy.sh --prod\n```",
        "デプロイはscripts/deploy.shで行う。",
        "Run scripts\\deploy.sh to ship.",
        "The tools are in `scripts/`.",
        "Run {project}/scripts/deploy.sh.",
    ],
)
def test_a_removed_path_is_told_once_and_can_be_marked_suspect(home, project, body):
    commit(project, remove=["scripts"])
    [suggestion] = found(home, body.format(project=project), doubtful=False)
    home.approve(suggestion)
    assert "no longer has" in home.memory("tip").reasons[0]["note"] and not found(home)


def test_what_is_there_never_was_or_is_known_to_be_gone_is_no_fault(home, project):
    commit(project, remove=["scripts"], move=[("src/web/api.ts", "web/src/web/api.ts")])
    commit(project, {".gitignore": "local.toml\n"}, remove=["local.toml"])
    bodies = [
        "See `docs/never.md`, `.btn/primary`, /api/orders and `--output=/tmp/x`, `never_was()`.",
        "See `src/web/api.ts`, `cart.py` and `fetchOrders`.",
        "Set it in `local.toml`.",
        "`scripts/deploy.sh` was removed. Nobody misses scripts/deploy.sh.",
        "We no longer use\n`scripts/deploy.sh`.",
        "## Deleted\n\n- `scripts/deploy.sh`\n",
        "~~Run `scripts/deploy.sh`~~",
        "`scripts/deploy.sh` は削除された。",
        "See https://example.com/scripts/deploy.sh and ~/other/scripts/deploy.sh.",
    ]
    for number, body in enumerate(bodies):
        write(home.auto_memory() / f"{number}.md", note(f"n{number}", body=body))
    assert [each.message for each in found(home, "Ran `scripts/deploy.sh`.", "changelog")] == []


def test_a_dated_entry_is_doubtful(home, project):
    commit(project, remove=["scripts"])
    [suggestion] = found(home, "- 2024-03-01: quoting bug in `scripts/deploy.sh`")
    assert suggestion.is_doubtful


def test_a_renamed_folder_is_followed(home, project):
    commit(project, move=[("src/shop", "src/store")])
    home.approve(*found(home, "The logic is in `src/shop/`.\n"))
    assert "`src/store/`" in read(home.auto_memory() / "tip.md")


def test_a_renamed_function_is_followed_though_a_changelog_names_it(home, project):
    renamed = CART.replace("price_with_tax", "gross_price")
    commit(project, {"src/shop/cart.py": renamed, "CHANGES.md": "No more price_with_tax."})
    [suggestion] = found(home, "Call `cart.price_with_tax()`, and `CartStore`.\n", doubtful=False)
    assert suggestion.rule == "missing-symbol"
    home.approve(suggestion)
    assert "`cart.gross_price()`, and `CartStore`" in read(home.auto_memory() / "tip.md")


def test_a_name_is_gone_only_while_it_stands_nowhere_in_the_code(home, project):
    moved = {"src/web/api.ts": "\n", "src/mail.py": "import os\n\ndef send_receipt(to): ...\n"}
    commit(project, moved, remove=["src/shop/send_mail.py"])
    [suggestion] = found(home, "Use fetchOrders, then `send_receipt`.")
    assert suggestion.evidence == {"names": ["fetchOrders"]}
    write(project / "src/web/api.ts", FILES["src/web/api.ts"])
    assert not found(home)


def test_nothing_is_said_without_a_project_or_of_a_folder_of_notes(home, project):
    commit(project, {"notes/tip.md": "Run `scripts/deploy.sh`."}, remove=["scripts"])
    add_folder(home.workspace, str(project / "notes"), FolderKind.FOLDER)
    write(home.path / ".claude/projects/-lost/memory/far.md", "Run `scripts/deploy.sh`.")
    assert not found(home) and home.names() == ["far", "tip"]


def test_a_shallow_clone_tells_what_it_has_and_more_once_deepened(home, project):
    commit(project, remove=["scripts"])
    origin = project.rename(project.with_name("origin"))
    git(origin, "clone", "-q", "--depth=1", origin.as_uri(), str(project))
    assert not found(home, "Run `scripts/deploy.sh`.")
    git(project, "fetch", "-q", "--unshallow")
    assert len(found(home)) == 1


def test_a_partial_clone_is_read_without_fetching(home, project):
    commit(project, {"src/new.py": "x = 1\n"}, remove=["scripts"])
    origin = project.rename(project.with_name("origin"))
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "clone", "-q", "--filter=blob:none", origin.as_uri(), str(project))
    packs = set(project.glob(".git/objects/pack/*"))
    write(project / "AGENTS.md", "Run `scripts/deploy.sh`.\n")
    assert [each.paths for each in found(home)] == [[str(project / "AGENTS.md")]]
    assert set(project.glob(".git/objects/pack/*")) == packs


def test_a_worktree_is_judged_by_its_own_branch_and_a_copy_is_told_once(home, project):
    facts = "docs/project_notes/key_facts.md"
    commit(project, {facts: "- `scripts/deploy.sh`\n- `send_mail.py`\n"}, remove=["scripts"])
    git(project, "worktree", "add", "-q", str(branch := home.project("branch")))
    commit(branch, remove=["src/shop/send_mail.py"])
    assert {each.paths[0]: each.evidence["names"] for each in found(home)} == {
        str(project / facts): ["scripts/deploy.sh"],
        str(branch / facts): ["send_mail.py"],
    }


def test_history_is_read_once_a_commit_and_git_never_gets_a_word_of_a_note(
    home, project, monkeypatch
):
    commit(project, remove=["scripts", "src/web"])
    calls, run = [], git_past._run
    monkeypatch.setattr(git_past, "_run", lambda *call: calls.append(call[1]) or run(*call))
    for name in ("a", "b", "c"):
        assert found(home, "Run `scripts/deploy.sh` `--evil/x.sh` and fetchOrders.", name)
    assert sum("log" in call for call in calls) == 2
    assert not any(word in str(calls) for word in ("deploy", "evil", "fetchOrders"))


def test_an_answer_that_git_could_not_finish_blames_nothing(home, project, monkeypatch):
    commit(project, remove=["scripts"], files={f"{'x' * 90}{n}.txt": "" for n in range(9)})
    monkeypatch.setattr(git_past, "_MOST_BYTES", 500)
    assert not found(home, "Run `scripts/deploy.sh`.")


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_a_repositorys_config_changes_no_answer_and_runs_no_program(home, project):
    commit(project, {".gitattributes": "* diff=own\n"}, remove=["src/web"])
    mark = project.parent / "ran"
    for key, value in {
        "diff.own.textconv": f"touch {mark}; cat",
        "diff.external": f"touch {mark}; true",
        "color.ui": "always",
        "i18n.logOutputEncoding": "UTF-16",
        "diff.mnemonicPrefix": "true",
    }.items():
        git(project, "config", key, value)
    assert len(found(home, "See fetchOrders in `web/api.ts`.")) == 2 and not mark.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_nor_does_a_submodules_config_run_a_program(home, project):
    (inner := project / "inner.js").mkdir()
    git(inner, "init", "-q")
    for text in ("one\n", "two\n"):
        commit(inner, {"file": text})
        commit(project)
    commit(project, remove=["src/web"])
    mark = project.parent / "ran"
    git(inner, "config", "diff.external", f"touch {mark}; true")
    git(project, "config", "diff.submodule", "diff")
    assert found(home, "See fetchOrders.") and not mark.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_nor_does_a_filter_run_on_a_file_that_git_would_compare(home, project):
    names = "CLAUDE.md", "docs/project_notes/key_facts.md"
    commit(project, {".gitattributes": "* filter=own\n"} | dict.fromkeys(names, "Use pnpm.\n"))
    mark = project.parent / "ran"
    git(project, "config", "filter.own.clean", f"touch {mark}; cat")
    for name in names:
        os.utime(project / name, (1e9, 1e9))
    add_folder(home.workspace, str(project))
    home.catch_up()
    assert home.memory("key_facts").updated_from == "git" and not mark.exists()
