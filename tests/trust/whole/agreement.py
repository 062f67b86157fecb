"""That disk, list, search, history and what agents get all say what the model says.

Files are read here with patterns of the test's own, not with Recollate's parsers.
"""

import re
from pathlib import Path

import pytest

from recollate.errors import NotFound
from recollate.next_session.foresee import foresee
from recollate.store import history, memories, search
from tests.agent import listed
from tests.trust.whole.model import OWN, RETIRED, STORE, USER, WITH_INDEX, marks_in

_POINTER = re.compile(r"\[[^\]]*\]\((?:\./)?([^)]+)\)([^\[\n]*)")


def text_of(data):
    return data.decode("utf-8-sig").replace("\r\n", "\n")


def fields_in(data):
    _, head, body = text_of(data).split("---\n", 2)
    found = dict(re.findall(r"^(name|description): [\"']?(.*?)[\"']?$", head, re.MULTILINE))
    return {**found, "body": body.strip()}


def pointers_in(text):
    """Each one's file, with the marks in its hook."""
    return [(file, marks_in(hook)) for file, hook in _POINTER.findall(text)]


def check_disk(run):
    files = {
        path: data
        for path, data in run.disk.items()
        if path.name != "MEMORY.md" and run.place_of(path)
    }
    assert {path: fields_in(data) for path, data in files.items()} == {
        run.path(note): {"name": note.name, "description": note.description, "body": note.body}
        for note in run.model.notes.values()
        if note.present or note.status == "untracked"
    }
    for place in WITH_INDEX:
        check_index(run, place, text_of(run.disk.get(run.folders[place] / "MEMORY.md", b"")))


def check_index(run, place, text):
    model, pointers = run.model, pointers_in(text)
    on_disk = model.where(lambda n: n.place == place and n.status in ("normal", "untracked"))
    here = {key: model.notes[key] for key in on_disk}
    loose = run.loose_files(place)
    tidy = {note.file: note for note in here.values() if note.file not in loose}
    ours = [(file, hook) for file, hook in pointers if file not in loose]
    assert sorted(file for file, _ in ours) == sorted(tidy), text
    for file, hook in ours:
        assert hook == (set() if tidy[file].quiet else marks_in(tidy[file].description)), text
    pins = [tidy[file].pinned for file, _ in ours]
    assert pins == sorted(pins, reverse=True), text
    # Whoever wrote the pointer: an agent must not load what a person has taken away.
    taken = {n.file for n in model.notes.values() if n.place == place and n.status != "missing"}
    taken -= {n.file for n in model.notes.values() if n.place == place and n.status == "missing"}
    taken -= {note.file for note in here.values()}
    assert taken.isdisjoint(file for file, _ in pointers), text


def check_list(run):
    assert run.recorded() == run.model.notes


def check_search(run, marks):
    notes = run.model.notes
    with run.home.workspace.reading() as session:
        for mark in marks:
            hits = search.search_memories(session, mark, memories.MemoryFilter()).memories
            assert {memory.id for memory in hits} == {
                key
                for key, note in notes.items()
                if mark in note.marks and note.status in ("normal", *RETIRED)
            }, mark


def check_history(run, changes, disk_before):
    """Played on the files as they were, the new changes give the files as they are."""
    files = dict(disk_before)
    with run.home.workspace.reading() as session:
        for change in changes:
            ends = [
                history.snapshots_of(session, t) for t, _ in history.touches_of(session, change.id)
            ]
            for before, _ in ends:
                if before and before.present:
                    assert files.pop(Path(before.path)) == before.data
            staying = (after for _, after in ends if after.status in ("normal", "untracked"))
            files |= {Path(after.path): after.data for after in staying}
    assert files == run.disk


def check_agents(run, keys, marks):
    """`keys` are the memories to read, and `marks` the words to search for."""
    notes, index = run.model.notes, run.agent.index()
    in_reach = {k: n for k, n in notes.items() if n.in_reach}
    assert sorted(listed(index)) == sorted(note.name for note in in_reach.values())
    pins = [
        bool(re.search(r"[( ]pinned[,)]", line))
        for line in index.partition("By name")[0].split("\n- ")[1:]
    ]
    assert pins == sorted(pins, reverse=True), index
    told = (
        marks_in(n.description * (not n.quiet)) | n.doubts | n.reports for n in in_reach.values()
    )
    assert set().union(*told) <= marks_in(index), index
    assert marks_in(index) <= set().union(
        *(n.marks | n.doubts | n.reports for n in in_reach.values())
    )
    for mark in marks:
        holders = [note.name for note in in_reach.values() if mark in note.marks]
        assert sorted(listed(run.agent.search(mark))) == sorted(holders), mark
    for key in keys:
        _check_read(run, key, notes.get(key))


def _check_read(run, key, note):
    is_near = note and note.place in (OWN, STORE, USER)
    if not is_near or note.status in ("forgotten", "missing"):
        with pytest.raises(NotFound):
            run.agent.read(key)
    elif note.present:
        assert marks_in(run.agent.read(key)) == note.marks | note.doubts | note.reports
    else:
        assert marks_in(run.agent.read(key)).isdisjoint(note.marks)


def loaded_by(run, agent, folder):
    return "\n".join(each.text for each in foresee(run.home.workspace, agent, str(folder)).loaded)


def check_context(run):
    """Claude Code loads its own index, and its tools list the rest."""
    text = loaded_by(run, "claude", run.project)
    check_index(run, OWN, text)
    pointed, named = {file for file, _ in pointers_in(text)}, listed(run.claude.index())
    for note in run.model.notes.values():
        if note.in_reach:
            assert note.name in named or (note.place == OWN and note.file in pointed)
