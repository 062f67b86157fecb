"""What the seeded tests counted. A long run ends by printing it, summed over all its processes."""

from collections import Counter, defaultdict

import pytest

from tests.effort import effort_asked_for

_PROPERTY = "figures"


@pytest.fixture
def figures(record_property):
    """`figures["Kills"]["at random"] += 1` counts towards a line "Kills: 1,000 at random"."""
    yield (trials := defaultdict(Counter))
    if trials:  # xdist carries only plain values
        record_property(_PROPERTY, {trial: dict(counts) for trial, counts in trials.items()})


def pytest_terminal_summary(terminalreporter):
    effort, trials = effort_asked_for(), defaultdict(Counter)
    for reports in terminalreporter.stats.values():
        for report in reports:
            if getattr(report, "when", None) == "teardown":
                for trial, counts in dict(report.user_properties).get(_PROPERTY, {}).items():
                    trials[trial].update(counts)
    if effort.is_long and trials:
        terminalreporter.section(f"figures of the trials, with seed {effort.seed}")
        for trial, counts in sorted(trials.items()):
            said = ", ".join(f"{count:,} {what}" for what, count in counts.items())
            terminalreporter.line(f"{trial}: {said}")
