import os
import subprocess

import pytest

from recollate.files.git import checkout_of, commit_times, tracked_files
from recollate.files.git_past import head_of

WHEN = 1_700_000_000


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": f"{WHEN} +0000"}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, check=True)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    root = tmp_path / "shop"
    (root / "notes").mkdir(parents=True)
    git(root, "init", "-q")
    for names in (["项目 a.md", "odd\x01.md"], ["edited.md", "staged.md", "../outside.md"]):
        for name in names:
            (root / "notes" / name).write_text("old")
        git(root, "add", ".")
        git(root, "commit", "-qm", "Add notes")
    return root


def test_a_subfolder_and_a_worktree_belong_to_the_main_checkout(repository):
    tree = repository.with_name("branch")
    git(repository, "worktree", "add", "-q", str(tree))
    checkout = checkout_of(str(tree / "notes"))
    assert (checkout.root, checkout.main_root) == (str(tree), str(repository))
    assert checkout.working_trees() == [str(repository), str(tree)]


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("git@example.com:Acme/shop.git", "example.com/acme/shop"),
        ("ssh://git@example.com:2222/acme/shop", "example.com/acme/shop"),
        ("https://me:word@example.com/acme/shop.git/", "example.com/acme/shop"),
        ("https://me:wo/rd@example.com/acme/shop", None),
        ("HTTPS://Example.com:8443/acme//Shop.GIT?token=word", "example.com/acme/shop"),
        ("git+ssh://git@example.com/acme/shop/.git", "example.com/acme/shop"),
        ("example.com:/acme/shop", "example.com/acme/shop"),
        ("git@example.com:2024/shop.git", "example.com/2024/shop"),
        ("ssh://git@[fd00::1]:22/shop.git", "[fd00::1]/shop"),
        ("ssh://git@ssh.github.com:443/acme/shop.git", "github.com/acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "dev.azure.com/acme/web/shop"),
        ("https://acme@dev.azure.com/acme/web/_git/shop", "dev.azure.com/acme/web/shop"),
        ("https://me:word@example.com", None),
        ("mirrors/shop.git", None),
        ("C:/code/shop", None),
        ("/srv/shop.git", None),
        ("file:///srv/shop.git", None),
    ],
)
def test_a_remote_is_the_same_by_any_protocol_and_holds_no_login(repository, url, remote):
    git(repository, "remote", "add", "origin", url)
    assert checkout_of(str(repository)).remote() == remote


def test_only_a_file_unchanged_since_its_commit_has_a_commit_time(repository, monkeypatch):
    notes = repository / "notes"
    for name in ("edited.md", "staged.md", "untracked.md"):
        (notes / name).write_text("newer")
    git(notes, "add", "staged.md")
    monkeypatch.setenv("GIT_DIR", str(repository / "elsewhere"))
    unchanged = {str(notes / name): WHEN for name in ("项目 a.md", "odd\x01.md")}
    assert commit_times(str(notes)) == unchanged
    assert tracked_files(str(notes)) == {
        *unchanged,
        str(notes / "edited.md"),
        str(notes / "staged.md"),
    }


def test_without_git_nothing_is_known(repository, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert (tracked_files(str(repository)), commit_times(str(repository))) == (set(), {})


def test_the_head_is_read_without_git_where_that_is_plain(tmp_path):
    def by_git():
        return subprocess.check_output(["git", "-C", tmp_path, "rev-parse", "HEAD"], text=True)

    git(tmp_path, "init", "-b", "topic/one")
    checkout = checkout_of(str(tmp_path))
    assert checkout.plain_head() == ""
    git(tmp_path, "commit", "--allow-empty", "-m", "First")
    assert checkout.plain_head() == by_git().strip()
    git(tmp_path, "pack-refs", "--all")
    assert checkout.plain_head() is None and head_of(checkout).commit == by_git().strip()
    git(tmp_path, "checkout", "--detach")
    assert checkout.plain_head() == by_git().strip()
