import os
import sys

import pytest

from recollate.files.walk import walk


@pytest.fixture
def root(tmp_path):
    """A source under a dot-folder, beside a folder that is not part of it."""
    root = tmp_path / ".claude"
    for name in (
        "a.md",
        "sub/B.MD",
        "c.txt",
        ".d.md",
        ".trash/e.md",
        "node_modules/f.md",
        "../out/g.md",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")
    return root


def names(listing, root):
    return sorted(os.path.relpath(path, root) for path in listing.files)


def test_markdown_is_listed_at_any_depth_but_not_in_hidden_places(root):
    assert names(walk(str(root), None), root) == ["a.md", "sub/B.MD"]


def test_links_are_followed_once_and_tell_the_real_file(root):
    for name, target in {"l.md": "a.md", "again": "sub", "loop": ".", "dotfiles": "../out"}.items():
        (root / name).symlink_to(target)
    listing = walk(str(root), None)
    assert names(listing, root) == ["a.md", "dotfiles/g.md", "l.md", "sub/B.MD"]
    assert listing.files[str(root / "l.md")].real_path == str(root / "a.md")


def test_links_out_of_a_repository_are_reported_and_not_followed(root):
    (root / "folder").symlink_to("../out")
    (root / "file.md").symlink_to("../out/g.md")
    listing = walk(str(root), str(root))
    assert "leads out" in listing.files[str(root / "file.md")].problem
    assert "leads out" in listing.unreadable[str(root / "folder")]
    assert not listing.vouches_for(str(root / "folder/g.md"))
    assert listing.vouches_for(str(root / "gone.md"))


def test_another_source_inside_is_left_to_itself(root):
    assert names(walk(str(root), None, {str(root / "sub")}), root) == ["a.md"]


def test_one_unreadable_file_is_listed_with_its_cause_among_the_rest(root):
    (root / "loop.md").symlink_to("loop.md")
    listing = walk(str(root), None)
    assert names(listing, root) == ["a.md", "loop.md", "sub/B.MD"]
    assert "cannot be read" in listing.files[str(root / "loop.md")].problem


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such names")
def test_a_markdown_file_whose_name_is_not_utf8_is_reported(root):
    (root / "\udcff.md").touch()
    (root / "\udcff.png").touch()
    assert list(walk(str(root), None).unreadable) == [f"{root}/\\xff.md"]


def test_a_missing_folder_vouches_for_nothing(tmp_path):
    assert not walk(str(tmp_path / "unmounted"), None).vouches_for(str(tmp_path / "unmounted/a.md"))
