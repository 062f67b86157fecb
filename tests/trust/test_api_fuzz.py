"""schemathesis against the running console, from the OpenAPI document that it serves."""

import random
import re

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from recollate.web.rights import RULES
from tests.console import TOKEN
from tests.correcting import RIGHT
from tests.trust.furnished import furnish

_PATIENCE_SECONDS = 30
_TAKES_AWAY = re.compile(r"/(forget|revert|restore|accept|approve|status)")  # what others need


def real_values(home, furnished):
    """By the name of a parameter or key. Made-up ones would all end at "not found"."""
    ids, changes = list(furnished.ids.values()), [change.id for change in home.changes()]
    return {
        "ref": ids,
        "ids": [ids[:1], ids[2:5]],
        "successor": ids,
        "change": [furnished.correction],
        "seen": changes,
        "revision": [1, 2],
        "scope": ["user", furnished.project.name],
        "project": [str(furnished.project)],
        "agent": ["claude", "codex", "gemini"],
        "author": ["plain", "You (Console)"],
        "since": ["2h"],
        "wrong": [RIGHT],
        "right": ["It has no port"],
        "source": ["Ada"],
        "text": ["Some words"],
        **{name: [None] for name in ("mode", "source_id", "previewed_at", "until", "format")},
        "name": ["new.md", "new.json"],
        "/changes/": {"id": changes},
        "/held/": {"id": [furnished.held]},
        "/suggestions/": {"id": [each.id for each in home.suggestions()]},
        "/checkpoints/": {"ref": ["1", "2"]},
    }


def mix_in(case, real, chance):
    for part in [each for each in real if each.startswith("/") and each in case.path]:
        real = real | real[part]
    for values in (case.path_parameters, case.query, case.body):
        for name in values if isinstance(values, dict) else ():
            if isinstance(real.get(name), list) and chance.random() < 0.75:
                values[name] = chance.choice(real[name])


def test_no_request_gets_a_server_error_or_hangs(home, console, effort, figures):
    def fuzz(operation):
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @seed(effort.seed)
        @settings(
            max_examples=effort.pick(quick=8, long=30),
            database=None,
            deadline=None,
            phases=[Phase.generate],  # no shrinking, since each request changes the workspace
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, st.randoms(use_true_random=True))
        def send(case, chance):
            mix_in(case, real, chance)
            answer = case.call(base_url=console.url, headers=bearer, timeout=_PATIENCE_SECONDS)
            counts["requests"] += 1
            counts["of them refused"] += answer.status_code >= 400
            if answer.status_code < 300:
                succeeded.add(operation.label)
            case.validate_response(answer, checks=[not_a_server_error])

        send()

    real, bearer = real_values(home, furnish(home)), {"Authorization": f"Bearer {TOKEN}"}
    schema = schemathesis.openapi.from_dict(console.api.get("/api/v1/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) == sum(" /api/v1/" in route for route in RULES) - 1  # the document's
    counts, succeeded = figures["schemathesis on the API"], set()
    operations = random.Random(effort.seed).sample(
        operations, effort.pick(quick=12, long=len(operations))
    )
    for operation in sorted(operations, key=lambda each: bool(_TAKES_AWAY.search(each.path))):
        fuzz(operation)
    counts.update({"operations": len(operations), "of them ever carried out": len(succeeded)})
    assert len(succeeded) > len(operations) / 3
