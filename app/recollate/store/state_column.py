"""How a file's state is stored in `Touch`. Every change holds two, and most of each is usual."""

from typing import Any

from sqlalchemy import JSON, Dialect, TypeDecorator

State = dict[str, Any]


def _usual() -> State:
    return {"pinned": False, "quiet": False, "reasons": [], "retirement": None}


def without_usual(state: State | None) -> State | None:
    usual = _usual().items()
    return state and {key: value for key, value in state.items() if (key, value) not in usual}


class StateColumn(TypeDecorator[State]):
    """JSON without its usual values, which a query therefore finds as NULL."""

    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: State | None, dialect: Dialect) -> State | None:
        return without_usual(value)

    def process_result_value(self, value: State | None, dialect: Dialect) -> State | None:
        return value and _usual() | value

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        return self.impl_instance.coerce_compared_value(op, value)
