"""Every action, in any order, against a simple model. whole/ has the model and the actions."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.home import Home
from tests.trust.whole import by_others, by_people, fixing, going_back, loading, places
from tests.trust.whole.run import Run

KINDS = by_people, going_back, by_others, fixing, loading, places
ACTIONS = [action for module in KINDS for action in module.ACTIONS]
# Where six pointers can stand in an index. The hardest of each choice comes first, since
# Hypothesis begins with the first ones, and that is all of a quick run.
LAYOUTS = [
    "# Memory\n\n## Rules\n- {} / {} / {}\n- {}\n- {}\n\n## Facts\n- A fact\n- {}",
    "# Memory\n- {}\n- {}, {}\n- {}\n\n## Old\n- {}\n- {}\n",
    "- {}\n- {}\n- {}\n- {}\n- {}\n- {}\n",
]
HEAD_START = 100  # in the draw, for an action that has not yet taken effect in this run


class Whole(RuleBasedStateMachine):
    def __init__(self, seed, totals, effects):
        super().__init__()
        self.seed, self.totals, self.all_effects = seed, totals, effects
        self.tries, self.effects = Counter(), Counter()
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Home(Path(self.scratch.name))
        self.run = None

    @initialize(
        start=st.integers(0, 2**32),
        layout=st.sampled_from(LAYOUTS),
        bom=st.sampled_from(["\ufeff", ""]),
        line_end=st.sampled_from(["\r\n", "\n"]),
    )
    def lay_out(self, start, layout, bom, line_end):
        self.run = Run(self.home, random.Random(f"{self.seed} {start}"), layout, bom, line_end)

    @rule(turn=st.integers(0, 2**32))
    def act(self, turn):
        """One rule for all, since Hypothesis would leave most rules out of each run."""
        run, idle_steps = self.run, self.run.idle_steps
        run.dice = random.Random(f"{run.dice.random()} {turn}")
        action = next(filter(run.tried, sorted(ACTIONS, key=self._lot)))
        self.tries[action] += 1
        self.effects[action] += run.idle_steps == idle_steps

    def _lot(self, action):
        lot = self.run.dice.random() * (1 + self.tries[action])
        return lot if self.effects[action] else lot / HEAD_START

    def teardown(self):
        self.all_effects.update(self.effects)
        refusals = self.run.refusals if self.run else 0
        self.totals.update(runs=1, actions=self.tries.total(), refusals=refusals)
        self.home.close()
        self.scratch.cleanup()


def test_disk_search_history_and_agents_agree_after_any_actions(effort, figures):
    """The first run follows from the seed alone. In later ones Hypothesis also draws numbers that
    it finds in the loaded modules, so it takes the same command to repeat those."""
    totals, effects = Counter(), Counter()
    budget = settings(
        max_examples=effort.pick(quick=1, long=4),
        stateful_step_count=100,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # a failure comes with its trail; shrinking would take minutes
        suppress_health_check=list(HealthCheck),
    )
    machine = seed(effort.seed)(lambda: Whole(effort.seed, totals, effects))
    run_state_machine_as_test(machine, settings=budget)
    figures["A model of the whole"].update({**totals, "kinds": len(+effects)})
    assert [action.__name__ for action in ACTIONS if not effects[action]] == []
