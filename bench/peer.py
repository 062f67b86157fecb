"""basic-memory, installed by name into an environment of its own, and run with no network."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.filler import INDEX
from bench.lab import Lab
from bench.processes import Command, Ended, environment, timed
from bench.rows import Failed, require
from run import ROOT, provide_uv

NAME = "basic-memory"
OFFLINE = ("unshare", "--map-root-user", "--net")
_SETTINGS = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "HF_HUB_OFFLINE": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
_IS_NEW_ENOUGH = "import sys; assert sys.version_info >= (3, 12); print(sys.executable)"


@dataclass(frozen=True)
class Peer:
    lab: Lab

    def __str__(self) -> str:
        [record] = self.installed.glob("lib/*/site-packages/basic_memory-*.dist-info")
        return f"{NAME} {record.stem.partition('-')[2]}"

    @cached_property
    def installed(self) -> Path:
        folder = self.lab.root / NAME
        if not (folder / "installed").exists():
            print(f"  installing {NAME}", flush=True)
            self._install(folder, NAME)
            (folder / "installed").touch()
        return folder

    def install_ours(self) -> Path:
        """In the same way and for the same Python, with no extras."""
        folder = self.lab.scratch("recollate")
        self._install(folder, "--reinstall-package=recollate", str(ROOT))
        return folder

    @property
    def home(self) -> Path:
        return self.lab.small.root / NAME

    @property
    def notes(self) -> Path:
        return self.home / "notes"

    @property
    def variables(self) -> dict[str, str]:
        return environment(self.home, **_SETTINGS)

    def command(self, *arguments: str) -> Command:
        require(
            shutil.which(OFFLINE[0]) and subprocess.call([*OFFLINE, "true"]) == 0,
            f"It needs `{' '.join(OFFLINE)}` to work, to keep {NAME} off the network.",
        )
        return [*OFFLINE, self.installed / "bin" / NAME, *arguments]

    def index_anew(self) -> Ended:
        """On a copy, since it rewrites the files that it indexes."""
        command, files = self.command("reindex", "--search"), self.lab.small.generated().files()
        for folder in (self.home, self._as_indexed):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.lab.small.folder, self.notes)
        config = {"projects": {"main": {"path": str(self.notes)}}, "default_project": "main"}
        settings = self.home / ".basic-memory" / "config.json"
        settings.parent.mkdir()
        quiet = {"auto_update": False, "cloud_promo_opt_out": True}
        settings.write_text(json.dumps(config | quiet), encoding="utf-8")
        ended = timed(command, self.variables)
        notes = [path for path in self.notes.rglob("*.md") if path.name != INDEX]
        marked = sum(b"\npermalink:" in path.read_bytes() for path in notes)
        require(marked == len(files), f"{NAME} indexed {marked:,} of {len(files):,} files.")
        shutil.copytree(self.home, self._as_indexed)
        return ended

    def reset(self) -> None:
        """To how it was right after its first index."""
        if not self._as_indexed.exists():
            print(f"  getting {NAME} indexed", flush=True)
            self.index_anew()
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(self._as_indexed, self.home)

    @property
    def _as_indexed(self) -> Path:
        return self.home.with_name(f"{NAME}-as-indexed")

    def _install(self, folder: Path, *what: str) -> None:
        uv, settings = provide_uv()
        variables = {**os.environ, **settings, "HOME": str(self.lab.scratch("uv"))}
        variables["UV_CACHE_DIR"] = str(self.lab.root / "uv-cache")
        shutil.rmtree(folder, ignore_errors=True)
        timed([uv, "venv", "--python", self._python(variables), folder], variables)
        timed([uv, "pip", "install", "--compile-bytecode", "--python", folder, *what], variables)

    def _python(self, variables: dict[str, str]) -> str:
        given = self.lab.peer_python
        for name in [given] if given else [*(f"python3.{n}" for n in range(12, 16)), "python3"]:
            try:
                return timed([name, "-c", _IS_NEW_ENOUGH], variables).output.strip()
            except (Failed, OSError):  # a version manager's shim can have nothing behind it
                continue
        where = f"{given} is none" if given else "none is on PATH"
        raise Failed(
            f"{NAME} needs Python 3.12 or later, and {where}. Name one with --peer-python."
        )
