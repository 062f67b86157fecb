import pytest

from recollate.connect.plan import UnusableConfig
from recollate.errors import Invalid
from recollate.next_session.auto_memory import set_auto_memory, switch_of
from recollate.next_session.foresee import foresee
from tests.home import read, write

FILES = {
    "claude": ".claude/settings.local.json",
    "qwen": ".qwen/settings.json",
    "codex": ".codex/config.toml",
}


@pytest.fixture(autouse=True)
def remembering(home, shop):
    home.remember("a")
    write(home.path / ".qwen/memories/MEMORY.md", "- [a](a.md) — About a\n")
    write(home.path / ".codex/memories/memory_summary.md", "About a\n")
    trust = f'[projects."{shop}"]\ntrust_level = "trusted"\n'
    write(home.path / ".codex/config.toml", f"[features]\nmemories = true\n{trust}")


def switch(home, agent, folder, *, on):
    """Whether its memory then loads."""
    set_auto_memory(home.workspace, agent, str(folder), on=on)
    return any("About a" in f.text for f in foresee(home.workspace, agent, str(folder)).loaded)


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        *((agent, None) for agent in FILES),
        ("claude", b'\xef\xbb\xbf{\r\n\t"model": "x" // mine\r\n}'),
        ("claude", b'{"autoMemoryEnabled": true, "model": "x"}\n'),
        ("qwen", b'{"memory": {}}'),
        ("qwen", b""),
        ("codex", b'model = "x" # mine'),
        ("codex", b"[features] # mine\r\napps = true\r\n\r\n[other]\r\n"),
        ("codex", b"[features]"),
        ("codex", b"features.apps = true\n"),
        ("codex", b"[features]\nmemories   = true # = true\n"),
    ],
)
def test_off_and_on_again_leaves_every_byte_as_it_was(home, shop, agent, settings):
    if settings is not None:
        write(shop / FILES[agent], settings)
    before = home.files(), sorted(shop.iterdir())
    for _ in range(2):
        assert not switch(home, agent, shop, on=False)
        assert not switch(home, agent, shop, on=False)
        assert switch(home, agent, shop, on=True)
        assert (home.files(), sorted(shop.iterdir())) == before


def test_a_key_that_was_added_meanwhile_stays(home, shop):
    switch(home, "codex", shop, on=False)
    path = shop / FILES["codex"]
    write(path, read(path) + "apps = true\n")
    assert switch(home, "codex", shop, on=True)
    assert read(path) == "[features]\napps = true\n"


def test_it_is_switched_on_for_one_project_over_the_users_setting(home, shop):
    write(home.path / ".claude/settings.json", '{"autoMemoryEnabled": false}')
    (shop / "api").mkdir()
    assert switch(home, "claude", shop / "api", on=True)
    assert "true" in read(shop / FILES["claude"])
    assert not switch(home, "claude", shop, on=False)
    assert not (shop / ".claude").exists()


def test_what_cannot_be_switched_says_why(home, shop):
    write(home.path / ".codex/config.toml", "[features]\nmemories = true\n")
    write(shop / ".claude/settings.json", '{"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}}')
    (shop / ".qwen").symlink_to(home.path / ".qwen")
    before = home.files()
    for agent, why in {
        "codex": "trust the project",
        "claude": "beats every setting",
        "qwen": "out of the project",
        "gemini": "no setting",
        "opencode": "no memory of its own",
        "copilot": "on GitHub",
    }.items():
        assert why in switch_of(home.workspace.machine, agent, str(shop)).why_not
        with pytest.raises(Invalid, match=why):
            switch(home, agent, shop, on=False)
    assert home.files() == before


@pytest.mark.parametrize(
    ("agent", "settings"),
    [("claude", "{oops"), ("qwen", '{"memory": 1}'), ("codex", "features = { apps = true }\n")],
)
def test_settings_that_cannot_take_the_key_are_left_alone(home, shop, agent, settings):
    path = write(shop / FILES[agent], settings)
    with pytest.raises(UnusableConfig):
        switch(home, agent, shop, on=False)
    assert read(path) == settings
