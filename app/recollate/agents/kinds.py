"""The kinds of agent, by which a memory can be limited to some of them."""

import re

KINDS = ("claude", "codex", "gemini", "qwen", "opencode", "copilot")
_LONGEST = 40


def kind_of(name: str) -> str:
    """From a client's own name, such as `claude-code`. An unknown one is a kind of its own."""
    words = re.findall(r"[^\W_]+", name.lower())
    return next((kind for kind in KINDS if kind in words), "-".join(words)[:_LONGEST])


def parse_kinds(written: str) -> list[str]:
    """From frontmatter: `[a, b]`, `a, b`, or a block list. Empty means every kind."""
    names = re.split(r"[,;\[\]]|(?:^|\s)-\s", written.partition(" #")[0])
    kinds = set()
    for name in names:
        known = [kind for kind in KINDS if kind in re.findall(r"[^\W_]+", name.lower())]
        kinds.update(known or [kind_of(name)])
    kinds -= {"", "null"}
    return [] if kinds & {"all", "any"} else sorted(kinds)
