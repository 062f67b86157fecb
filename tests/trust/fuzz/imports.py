"""An agent, its instruction file, and a file that this may import with `@`."""

import os
from pathlib import Path

from recollate.agents.agent import Machine
from recollate.agents.loading.context import Context
from recollate.agents.loading.registry import LOADERS
from tests.trust.fuzz.inputs import APART, ODD, parts_of

OWN_FILES = {
    "claude": "CLAUDE.md",
    "gemini": "GEMINI.md",
    "qwen": "QWEN.md",
    "copilot": "AGENTS.md",
}
PRIVATE = "Words that lie outside the repository"
REPOSITORY = Path("repository").resolve()
(REPOSITORY / ".git").mkdir(parents=True)
Path("outside.md").write_text(PRIVATE)
(REPOSITORY / "link.md").symlink_to("../outside.md")

SEEDS = [
    APART.join([str(number), text, "B @./b.md @CLAUDE.md @../outside.md\n"])
    for number in range(len(OWN_FILES))
    for text in ("---\nz: 1\n---\n@b.md, and `@b.md`\n", "<!-- @b.md -->\n(@link.md) @a\\ b.md#c")
]
WORDS = [
    *("@", " @b.md ", " @link.md ", "../", "outside.md", "./", "~/", "/", "\\ ", "\0", "#", "`"),
    *("```\n", "<!--", "-->", "    ", "---\n", "a" * 64, *ODD),
]


def check(data):
    choice, text, imported = parts_of(data, 3)
    kind, name = list(OWN_FILES.items())[sum(choice) % len(OWN_FILES)]
    (REPOSITORY / "b.md").write_bytes(imported)
    (own := REPOSITORY / name).write_bytes(text)
    context = Context(Machine(os.environ["HOME"]), str(REPOSITORY))
    try:
        LOADERS[kind].load(context)
    finally:
        own.unlink()
    loaded = "".join(each.text for each in context.loaded if each.path.startswith(str(REPOSITORY)))
    assert PRIVATE not in loaded, "no import leads out of the repository"
    assert str(Path("outside.md").resolve()) not in context.seen
    if b"@" not in text:
        assert str(REPOSITORY / "b.md") not in context.seen, "only `@` imports"
    loaded.encode()  # as the terminal and the page will
