"""A rule of the tests' own, which offers whichever fixes they need."""

from recollate.suggest.registry import RULES
from recollate.suggest.rule import Fault, Quote, Rule


def add_rule(monkeypatch, find, name="made-up"):
    monkeypatch.setitem(RULES, name, Rule(name, "Made up", 3, find))


def only_rule(monkeypatch, name="made-up"):
    for other in [each for each in RULES if each != name]:
        monkeypatch.setitem(RULES, other, Rule(other, other, 1, lambda _: []))


def by_name(scope):
    return {note.memory.name: note.memory for note in scope.notes}


def offer(monkeypatch, fixes_for, **options):
    """Finds fault with “a” for as long as it says “text”. `fixes_for` gets memories by name."""

    def find(scope):
        for note in scope.notes:
            if note.memory.name == "a" and "text" in (body := note.document.body):
                memory, fixes = note.memory, fixes_for(by_name(scope))
                quotes = [Quote(memory, body, note.document.body_line)]
                yield Fault(memory, [memory.path], "Odd.", fixes, {"body": body}, quotes, **options)

    add_rule(monkeypatch, find)
    only_rule(monkeypatch)
