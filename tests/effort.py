"""How hard the seeded tests try: briefly by default, at length with --long."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    is_long: bool
    seed: int

    def pick(self, *, quick, long):
        return long if self.is_long else quick


def effort_asked_for():
    """In the environment, so that it is known at import and in every process of a test."""
    return Effort(os.environ.get("TRIAL_LONG") == "1", int(os.environ.get("TRIAL_SEED", "1")))
