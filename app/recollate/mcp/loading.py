"""Importing the SDK, which an agent waits for at the start of each session."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel


@contextmanager
def loading_quickly() -> Iterator[None]:
    """Models defined meanwhile build their validators at first use: a session uses a handful.

    What is imported is never garbage, so the collector is kept from walking it.
    """
    BaseModel.model_config["defer_build"] = True
    gc.disable()
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
        gc.freeze()
        gc.enable()
