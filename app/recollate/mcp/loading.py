"""Importing the SDK, which an agent waits for at the start of each session."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel


@contextmanager
def deferring_models() -> Iterator[None]:
    """Those defined meanwhile build their validators at first use: a session uses a handful."""
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        BaseModel.model_config.pop("defer_build", None)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """What a new process imports is never garbage, so the collector is kept from walking it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
