"""Real hardships for one test, in a child with user and mount namespaces of its own.

Nothing here reaches the rest of the machine: its mounts and its limits end with the child.
"""

import ctypes
import faulthandler
import functools
import inspect
import json
import os
import signal
import sys
import tempfile
import traceback
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

PAGE = 4096
_NEW_USER, _NEW_MOUNTS = 0x10000000, 0x20000
_READ_ONLY, _REMOUNT, _BIND, _PRIVATE_TREE, _DETACH = 1, 32, 4096, 1 << 18 | 1 << 14, 2
_LOCKED_FLAGS = ("ST_NOSUID", "ST_NODEV", "ST_NOEXEC")  # a remount must repeat them
_CAPABILITIES_V3 = 0x20080522
_SKIPPED = 77
_PATIENCE_SECONDS = 900


def _call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


class Sandbox:
    """The child is an ordinary user, whom modes bind, except while it changes the machine."""

    def __init__(self):
        user, group = os.getuid(), os.getgid()
        _call("unshare", _NEW_USER | _NEW_MOUNTS)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"1000 {user} 1")
        Path("/proc/self/gid_map").write_text(f"1000 {group} 1")
        self._mount("none", "/", _PRIVATE_TREE)

    def disk(self, folder, size=8 << 20):
        folder.mkdir(parents=True, exist_ok=True)
        self._mount("tmpfs", folder, 0, f"size={size},nr_inodes=2000,mode=700")
        return Disk(folder)

    @contextmanager
    def read_only(self, folder):
        kept = os.statvfs(folder).f_flag & sum(getattr(os, name) for name in _LOCKED_FLAGS)
        with self._mounted(folder, folder, _BIND):
            self._mount(folder, folder, _REMOUNT | _BIND | _READ_ONLY | kept)
            yield

    def unplugged(self, folder):
        """Only the empty mount point is to be seen."""
        return self._mounted("tmpfs", folder, 0)

    def limit_inotify(self, kind, count):
        with self._privileged():
            Path(f"/proc/sys/user/max_inotify_{kind}").write_text(str(count))

    @contextmanager
    def _mounted(self, what, folder, flags):
        self._mount(what, folder, flags)
        try:
            yield
        finally:
            with self._privileged():
                _call("umount2", os.fsencode(folder), _DETACH)

    def _mount(self, what, where, flags, options=""):
        names = os.fsencode(what), os.fsencode(where), b"tmpfs"
        with self._privileged():
            _call("mount", *names, ctypes.c_ulong(flags), options.encode())

    @contextmanager
    def _privileged(self):
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
        _call("capget", header, sets)
        sets[0], sets[3] = sets[1], sets[4]  # in effect: all that is permitted
        _call("capset", header, sets)
        try:
            yield
        finally:
            sets[0] = sets[3] = 0
            _call("capset", header, sets)


class Disk:
    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def full(self, but_pages=0):
        with tempfile.TemporaryFile(dir=self.folder, buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(1 << 20))
            file.truncate(max(file.tell() - but_pages * PAGE, 0))
            yield

    @contextmanager
    def out_of_inodes(self):
        made = []
        with suppress(OSError):
            while True:
                (path := self.folder / f".filler-{len(made)}").touch()
                made.append(path)
        try:
            yield
        finally:
            for path in made:
                path.unlink()


def sandboxed(test):
    """The test gets a `sandbox`, and `home`, whose workspace must not be open yet."""

    @functools.wraps(test)
    def run(**fixtures):
        if sys.platform != "linux":
            pytest.skip("only Linux has namespaces")
        report = fixtures["home"].data.parent / "sandbox.txt"
        with report.open("w") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
            if (child := os.fork()) == 0:
                os._exit(_as_child(test, fixtures, file))
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)  # what it may have left running
        if status == _SKIPPED:
            pytest.skip(report.read_text())
        if status:
            pytest.fail(report.read_text() or f"It ended with {status}.", pytrace=False)
        for trial, counts in json.loads(report.read_text()).items():
            fixtures["figures"][trial].update(counts)

    wanted = inspect.signature(test).parameters.values()
    run.__signature__ = inspect.Signature([each for each in wanted if each.name != "sandbox"])
    return run


def _as_child(test, fixtures, report):
    try:
        os.setpgid(0, 0)
        faulthandler.register(signal.SIGALRM, report, chain=True)
        signal.alarm(_PATIENCE_SECONDS)
        try:
            sandbox = Sandbox()
        except OSError as error:
            report.write(f"this machine allows no private namespace ({error})")
            return _SKIPPED
        test(sandbox=sandbox, **fixtures)
        json.dump(fixtures.get("figures", {}), report)
        return 0
    except BaseException:
        traceback.print_exc(file=report)
        return 1
    finally:
        report.flush()
        sys.stdout.flush()
