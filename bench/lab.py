"""What the measures share: sizes, stores and a folder to work in."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from bench.store import Store

Result = TypeVar("Result")


@dataclass(frozen=True)
class Sizes:
    small: int = 1_000
    medium: int = 10_000
    large: int = 100_000
    per_project: int = 100
    rounds: int = 5
    noisy_rounds: int = 15  # where a round is so short that one busy moment sets its figure
    samples: int = 20  # of one kind in a round
    window: float = 10  # seconds of watching a busy server
    checkout: int = 5_000
    agents: int = 50
    browsers: int = 10
    crowd_seconds: float = 300
    appends: int = 1_000
    text_bytes: int = 40_000  # ten times that is the largest real memory
    text_shapes: int | None = None  # all
    idle_seconds: float = 60  # enough for a look at a large folder to fall in them


QUICK = Sizes(
    small=40,
    medium=80,
    large=160,
    per_project=20,
    rounds=2,
    noisy_rounds=2,
    samples=3,
    window=1,
    checkout=50,
    agents=5,
    browsers=2,
    crowd_seconds=5,
    appends=20,
    text_bytes=2_000,
    idle_seconds=1,
)


@dataclass(frozen=True)
class Lab:
    root: Path
    sizes: Sizes
    peer_python: str | None = None
    ahead: dict[object, Future[Any]] = field(default_factory=dict)  # by job

    @property
    def small(self) -> Store:
        return self._store(self.sizes.small, self.sizes.per_project)

    @property
    def medium(self) -> Store:
        return self._store(self.sizes.medium, self.sizes.per_project)

    @property
    def large(self) -> Store:
        return self._store(self.sizes.large, self.sizes.per_project)

    @property
    def folder(self) -> Store:
        return self._store(self.sizes.medium, self.sizes.medium)

    @property
    def shapes(self) -> tuple[Store, Store]:
        return self.large, self.folder

    def result_of(self, job: Callable[["Lab"], Result]) -> Result:
        """Of a long job, which a whole run has started ahead on another core."""
        return cast(Result, self.ahead[job].result()) if job in self.ahead else job(self)

    def scratch(self, name: str) -> Path:
        """An empty folder."""
        folder = self.root / "scratch" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def rounds(self, seconds: float, *, is_noisy: bool = False) -> Iterator[int]:
        """As many as fit into that time, and at least one."""
        started = time.monotonic()
        for done in range(self.sizes.noisy_rounds if is_noisy else self.sizes.rounds):
            if done and (time.monotonic() - started) * (done + 1) / done > seconds:
                return
            yield done

    def _store(self, count: int, per_project: int) -> Store:
        return Store(self.root / f"{count}-by-{per_project}", count, per_project)
