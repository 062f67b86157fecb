"""Memories with their pointers, and what one rule says of them."""

from tests.home import note, write


def remember(home, name, body, description="A note", hook=None, folder=None):
    folder = folder or home.auto_memory()
    path = write(folder / f"{name}.md", note(name, f'"{description}"', body))
    with (folder / "MEMORY.md").open("ab") as index:
        index.write(f"- [{name}]({name}.md) — {hook or description}\n".encode())
    return path


def found_by(home, rule, doubtful=False):
    home.catch_up()
    return home.suggestions(rules=[rule], doubtful=doubtful)
