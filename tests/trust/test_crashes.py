"""After SIGKILL and a restart, every plan is whole or absent, and nothing else has changed."""

import os
import random
from functools import cache

import pytest

from recollate.curate.safekeeping import database_file
from recollate.files import kernel
from recollate.store.safekeeping import roster
from tests.home import read, write
from tests.platforms import as_on_windows
from tests.trust.crashes import victim
from tests.trust.crashes.scene import Scene
from tests.trust.crashes.works import KINDS, bulk_forget, save

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]
WORKS = [(kind, prepare) for kind, works in KINDS.items() for prepare in works]
STEPS, RECOVERY, RANDOM = "at a step", "in recovery", "at random"
MIDWAY = "of those with files half done"


@pytest.fixture(autouse=True)
def compiled_queries(monkeypatch):
    """An engine that is closed holds nothing else, and compiling them is most of a start."""
    monkeypatch.setattr(database_file, "open_database", cache(database_file.open_database))
    monkeypatch.setattr(roster, "keep_roster", cache(roster.keep_roster))  # once an engine


@pytest.mark.parametrize(("kind", "prepare"), WORKS, ids=[each.__name__ for _, each in WORKS])
def test_a_killed_plan_is_whole_or_absent(home, effort, figures, kind, prepare):
    scene, chance = Scene(home, prepare), random.Random(f"{effort.seed} {prepare.__name__}")
    counts = figures[f"Kills during {kind}"]
    kill_at_steps(scene, effort, chance, counts)
    kill_recovery_at_steps(scene, effort, chance, counts)
    kill_at_random(scene, effort.pick(quick=2, long=-(-1000 // len(WORKS))), chance, counts)
    figures["Kills in all"].update(counts)


@pytest.mark.parametrize("way", ["hard links", "ReplaceFileW"])
def test_so_it_is_where_a_swap_takes_several_steps(home, effort, figures, monkeypatch, way):
    monkeypatch.setattr(kernel, "_rename_with_flags", lambda _: None)
    if way == "ReplaceFileW":
        as_on_windows(monkeypatch)
    scene, chance = Scene(home, save), random.Random(effort.seed)
    counts = figures[f"Kills during saves, with {way} for a swap"]
    kill_at_steps(scene, effort, chance, counts)
    kill_recovery_at_steps(scene, effort, chance, counts)
    figures["Kills in all"].update(counts)


def test_what_is_written_outside_between_a_kill_and_the_restart_stays(home, effort):
    scene, folder = Scene(home, bulk_forget), home.auto_memory()
    index = folder / "MEMORY.md"
    for number in chosen(scene.unhurt.steps, effort, random.Random(effort.seed)):
        scene.go_back_to(scene.start)
        victim.kill_before_step(scene.work, number)
        write(folder / "a.md", "Rewritten outside\n")
        write(index, read(index).replace("About b", "About b, says an agent"))
        home.catch_up()
        assert read(folder / "a.md") == "Rewritten outside\n"
        theirs = "- [b](b.md) — About b, says an agent"
        if "forget" in home.operations():  # the kill came after the commit
            assert read(index).splitlines() == [theirs]
            assert sorted(os.listdir(folder)) == ["MEMORY.md", "a.md", "b.md"]
            continue
        assert read(index).splitlines() == [
            "- [a](a.md) — About a",
            theirs,
            "- [c](c.md) — About c",
        ]
        assert sorted(os.listdir(folder)) == ["MEMORY.md", "a.md", "b.md", "c.md", "link.md"]


def chosen(steps, effort, chance):
    """The numbers of all of them, or in a quick run of some."""
    return effort.pick(quick=some_of(steps, chance, 12), long=range(len(steps)))


def some_of(steps, chance, most):
    major = [number for number, step in enumerate(steps) if step not in victim.MINOR_STEPS]
    return sorted(chance.sample(major, min(most, len(major))))


def kill_at_steps(scene, effort, chance, counts):
    for number in chosen(scene.unhurt.steps, effort, chance):
        scene.go_back_to(scene.start)
        death = victim.kill_before_step(scene.work, number)
        scene.check(death)
        counts[STEPS] += not death.is_acknowledged


def kill_recovery_at_steps(scene, effort, chance, counts):
    """After a kill before each commit, where the most is left to undo or to finish."""
    commits = [number for number, step in enumerate(scene.unhurt.steps) if step == "commit"]
    for commit in commits:
        scene.go_back_to(scene.start)
        death = victim.kill_before_step(scene.work, commit)
        crashed = scene.keep("crashed")
        steps = victim.kill_when_done(scene.recover).steps
        for number in some_of(steps, chance, effort.pick(quick=2, long=10)):
            scene.go_back_to(crashed)
            counts[RECOVERY] += not victim.kill_before_step(scene.recover, number).is_acknowledged
            scene.check(death)


def kill_at_random(scene, times, chance, counts):
    """By the clock, which every other time starts at a step: the writing is the briefest part."""
    seconds, steps = scene.unhurt.seconds, scene.unhurt.steps
    while counts[RANDOM] < times:
        scene.go_back_to(scene.start)
        if counts[RANDOM] % 2:
            step = chance.randrange(len(steps))
            death = victim.kill_after(scene.work, chance.uniform(0, 0.001), step)
        else:
            death = victim.kill_after(scene.work, chance.uniform(0, seconds))
            seconds = death.seconds if death.is_acknowledged else seconds * 1.02
        counts[RANDOM] += not death.is_acknowledged
        counts[MIDWAY] += scene.has_touched_files()
        scene.check(death)
