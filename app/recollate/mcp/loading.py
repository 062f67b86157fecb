"""Importing the SDK, which an agent waits for at the start of each session."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, TypeAdapter

# An adapter has no default configuration to set. Should pydantic drop this, only time is lost.
_DEFERS = "_defer_build"
_AS_CONFIGURED = getattr(TypeAdapter, _DEFERS, False)


@contextmanager
def deferring_models() -> Iterator[None]:
    """Those defined meanwhile build their validators at first use: a session uses a handful."""
    BaseModel.model_config["defer_build"] = True
    setattr(TypeAdapter, _DEFERS, True)
    try:
        yield
    finally:
        BaseModel.model_config.pop("defer_build", None)
        setattr(TypeAdapter, _DEFERS, _AS_CONFIGURED)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """What a new process imports is never garbage, so the collector is kept from walking it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
