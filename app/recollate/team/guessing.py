"""How often a password may be guessed.

Wrong guesses count against the name and the client's address. A browser that has known the
password before holds a mark of that, and has a count of its own, which no stranger can use up.
"""

import hmac
import ipaddress
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recollate import limits
from recollate.curate.workspace import Workspace
from recollate.team.digests import new_secret
from recollate.team.throttle import Throttle, TooOften

_BY_NAME = Throttle(limits.GUESSES_A_NAME, 60, "Too many wrong passwords for this name.")
_BY_ADDRESS = Throttle(limits.GUESSES_AN_ADDRESS, 10, "Too many wrong passwords from this address.")
_BY_BROWSER = Throttle(limits.GUESSES_A_NAME, 60, "Too many wrong passwords from this browser.")


@dataclass(frozen=True)
class Browser:
    address: str = ""
    device: str = ""
    mark: str = ""  # from an earlier sign-in
    root: str = ""  # where it asked: names of no workspace must count apart, as real ones do


def new_mark(password_hash: str) -> str:
    """Keyed with the hash, so a new password voids every mark and nothing more is stored."""
    return _signed(new_secret(), password_hash)


@contextmanager
def counting_a_guess(
    workspace: Workspace, key: str, password_hash: str | None, browser: Browser
) -> Iterator[None]:
    """The block raises for a wrong guess. It is counted first, since many can come at once."""
    turns: list[tuple[Throttle, Hashable]] = [
        (_BY_ADDRESS, (workspace.folder, browser.root, _network(browser.address))),
        (_BY_NAME, (workspace.folder, browser.root, key)),
    ]
    if password_hash and _is_ours(browser.mark, password_hash):
        turns = [(_BY_BROWSER, browser.mark)]
    taken = []
    try:
        for throttle, whose in turns:
            throttle.take(whose)
            taken.append((throttle, whose))
        yield
    except TooOften:  # the password was not tried
        _give_back(taken)
        raise
    _give_back(taken)


def _give_back(turns: list[tuple[Throttle, Hashable]]) -> None:
    for throttle, whose in turns:
        throttle.give_back(whose)


def _signed(nonce: str, password_hash: str) -> str:
    return f"{nonce}.{hmac.new(password_hash.encode(), nonce.encode(), 'sha256').hexdigest()}"


def _is_ours(mark: str, password_hash: str) -> bool:
    nonce = mark.partition(".")[0]
    return mark.isascii() and hmac.compare_digest(mark, _signed(nonce, password_hash))


def _network(address: str) -> str:
    """One machine can have a whole /64 of IPv6."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
