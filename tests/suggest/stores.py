"""Small stores for the rules that compare notes."""

from pathlib import Path

from recollate.store.tables import Status
from recollate.suggest.listing import fixes_of
from tests.home import append, write


def jot(home, name, body, description=None, *, folder=None, type="project", **fields):
    """A memory with its pointer. Its description is its first line, unless one is given."""
    folder = folder or home.auto_memory()
    description = description or body.splitlines()[0]
    more = "".join(f"{key}: {value}\n" for key, value in fields.items())
    head = f'name: {name}\ndescription: "{description}"\ntype: {type}\n{more}'
    path = write(folder / f"{name}.md", f"---\n{head}---\n\n{body}\n")
    append(folder / "MEMORY.md", f"- [{name}]({name}.md) — {description}\n")
    return path


def found(home, rule, **wanted):
    """Doubtful ones too, unless `doubtful` is given."""
    home.catch_up()
    return [each for each in home.suggestions(**{"doubtful": None} | wanted) if each.rule == rule]


def left(home):
    """The names of the memories that agents still get."""
    return [name for name in home.names() if home.memory(name).status == Status.NORMAL]


def stems(suggestion):
    return [Path(path).stem for path in suggestion.paths]


def labels(suggestion):
    return [fix.label for fix in fixes_of(suggestion)]
