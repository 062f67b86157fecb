"""Hashing and checking passwords, with Argon2id."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from recollate import limits
from recollate.errors import Invalid
from recollate.team.throttle import TooOften

_HASHER = PasswordHasher()
_AT_WORK = threading.Semaphore(2)  # each takes 64 MiB
_IN_LINE = threading.Semaphore(20)  # each holds one of the server's 40 threads


def hash_new_password(password: str) -> str:
    limits.check_length("password", password, limits.PASSWORD_CHARACTERS)
    if len(password) < limits.SHORTEST_PASSWORD:
        raise Invalid(f"A password needs at least {limits.SHORTEST_PASSWORD} characters.")
    with _turn():
        return _HASHER.hash(_as_bytes(password))


def verified_hash(stored: str | None, password: str) -> str | None:
    """None for a wrong password. Else the hash to keep, a new one if the old is too weak."""
    limits.check_length("password", password, limits.PASSWORD_CHARACTERS)
    given = _as_bytes(password)
    with _turn():
        if stored is None:
            _HASHER.hash(given)  # the same work, so that the time taken tells no names
            return None
        try:
            _HASHER.verify(stored, given)
        except (VerificationError, InvalidHashError):
            return None
        return _HASHER.hash(given) if _HASHER.check_needs_rehash(stored) else stored


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in how they compose the same letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


@contextmanager
def _turn() -> Iterator[None]:
    if not _IN_LINE.acquire(blocking=False):
        raise TooOften("Too many people are signing in at once.", 2)
    try:
        with _AT_WORK:
            yield
    finally:
        _IN_LINE.release()
