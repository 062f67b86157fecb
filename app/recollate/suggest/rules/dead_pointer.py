"""A pointer to a file that is not there. The agent still loads its title and hook."""

import os
from collections.abc import Iterator

from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.disk import is_unchanged, signature_at
from recollate.files.links import loose_key
from recollate.files.paths import fold, resolve_link
from recollate.files.pointers import Pointer
from recollate.store.tables import Json
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Quote, Rule
from recollate.suggest.scope_view import ScopeView


def find(scope: ScopeView) -> Iterator[Fault]:
    """The disk is asked in every run: a project's documents come and go with no word to us."""
    there = scope.lasting(_Places).those_there()
    for fault, places in scope.lasting(_to_no_memory):
        if there.isdisjoint(places):
            yield fault


class _Places:
    """Where the files may lie. A folder that is unchanged still lacks the names that it lacked."""

    def __init__(self, scope: ScopeView) -> None:
        self._by_folder: dict[str, list[str]] = {}
        for _, places in scope.lasting(_to_no_memory):
            for path in places:
                self._by_folder.setdefault(os.path.dirname(path), []).append(path)
        self._seen: dict[str, tuple[str, list[str]]] = {}  # its signature, and the paths it had

    def those_there(self) -> set[str]:
        there: set[str] = set()
        for folder, paths in self._by_folder.items():
            signature, seen = signature_at(folder), self._seen.get(folder)
            if not (seen and signature and is_unchanged(seen[0], signature)):
                seen = self._seen[folder] = signature, list(filter(os.path.lexists, paths))
            there.update(filter(os.path.exists, seen[1]))  # a link's target can come and go
        return there


def _to_no_memory(scope: ScopeView) -> list[tuple[Fault, list[str]]]:
    """What each such pointer would be faulted for, and where else its file may lie."""
    found = []
    for view in scope.sources:
        for index_file, index in view.indexes:
            targets = zip(index.outline.folded, index.pointers, strict=True)
            pointers = {each.path: each for folded, each in targets if folded not in view.keys_at}
            if not pointers:
                continue
            pointed = set(index.outline.folded)
            strays = {m.stem_key: m for m in view.memories if fold(m.path) not in pointed}
            for path, pointer in pointers.items():
                stray = strays.get(loose_key(os.path.basename(path)))
                label = "Remove the pointer"
                if stray:
                    label = f"Point it to {os.path.relpath(stray.path, index.folder)}"
                fault = Fault(
                    index_file,
                    [index_file.path],
                    f"The pointer “{pointer.title}” on line {pointer.first + 1} leads to "
                    f"{pointer.link.target}, which does not exist.",
                    [own(label)],
                    {"path": path, "instead": stray and stray.path},
                    [Quote(index_file, index.lines[pointer.first], pointer.first + 1)],
                )
                found.append((fault, _places_of(pointer, scope.scope.path)))
    return found


def mend(_plan: Plan, step: Step, evidence: Json) -> None:
    path, instead = evidence["path"], evidence["instead"]
    index = step.index
    if not os.path.exists(path):
        is_wanted = instead and not index.find({instead})
        step.index = index.retargeted({path}, instead) if is_wanted else index.without({path})


def _places_of(pointer: Pointer, project: str | None) -> list[str]:
    """Agents also point to a project's documents, by their path in the project."""
    in_project = [resolve_link(project, pointer.link.target)] if project else []
    return [pointer.path, *in_project]


RULE = Rule("dead-pointer", "Dead pointer", 2, find, mend)
