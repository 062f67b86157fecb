"""Every action, in any order, against a simple model. whole/ has the model and the actions."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.home import Home
from tests.trust.whole import by_others, by_people, fixing, going_back
from tests.trust.whole.run import Run

ACTIONS = [*by_people.ACTIONS, *going_back.ACTIONS, *by_others.ACTIONS, *fixing.ACTIONS]
# Where four pointers can stand in an index.
LAYOUTS = [
    "- {}\n- {}\n- {}\n- {}\n",
    "# Memory\n\n## Rules\n- {} / {} / {}\n\n## Facts\n- A fact\n- {}",
    "# Memory\n- {}\n- {}, {}\n\n## Old\n- {}\n",
]


class Whole(RuleBasedStateMachine):
    def __init__(self, counts):
        super().__init__()
        self.counts, self.own_counts = counts, Counter()
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Home(Path(self.scratch.name))
        self.run = None

    @initialize(
        dice=st.randoms(use_true_random=True),
        layout=st.sampled_from(LAYOUTS),
        bom=st.sampled_from(["", "\ufeff"]),
        line_end=st.sampled_from(["\n", "\r\n"]),
    )
    def lay_out(self, dice, layout, bom, line_end):
        self.run = Run(self.home, dice, layout, bom, line_end)

    @rule(turn=st.integers(0, 2**32))
    def act(self, turn):
        """One rule for all, since Hypothesis would leave most rules out of each run."""
        dice = self.run.dice = random.Random(f"{self.run.dice.random()} {turn}")
        for action in sorted(ACTIONS, key=lambda each: dice.random() * (1 + self.own_counts[each])):
            if self.run.tried(action):
                self.own_counts[action] += 1
                return

    def teardown(self):
        self.counts.update({action.__name__: n for action, n in self.own_counts.items()})
        self.counts.update(runs=1, refusals=self.run.refusals if self.run else 0)
        self.home.close()
        self.scratch.cleanup()


def test_disk_search_history_and_agents_agree_after_any_actions(effort, figures, monkeypatch):
    # Hypothesis also draws the numbers in every loaded module, so a seed would not repeat a run.
    none = providers.Constants()
    monkeypatch.setattr(providers, "_get_local_constants", lambda: none)
    monkeypatch.setattr(providers, "CONSTANTS_CACHE", {})
    counts = Counter()
    budget = settings(
        max_examples=effort.pick(quick=3, long=10),
        stateful_step_count=effort.pick(quick=45, long=60),
        database=None,
        deadline=None,
        phases=[Phase.generate],  # a failure comes with its trail; shrinking would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(effort.seed)(lambda: Whole(counts)), settings=budget)
    runs, refusals = counts.pop("runs"), counts.pop("refusals")
    figures["A model of the whole"].update(
        {"runs": runs, "actions": counts.total(), "kinds": len(counts), "refusals": refusals}
    )
    assert len(counts) >= effort.pick(quick=len(ACTIONS) // 2, long=len(ACTIONS))
