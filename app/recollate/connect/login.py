"""How an agent on this machine reaches a team's server. Its token is in one private file."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from recollate.errors import Invalid, NotFound, Unavailable
from recollate.files import atomic
from recollate.files.addresses import is_loopback, is_web_address
from recollate.files.disk import cause_of, read_file

TOKEN_VARIABLE = "RECOLLATE_SERVER_TOKEN"
_TOKEN = re.compile(r"[!-~]{1,1000}")
_FOLDER = "servers"


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(repr=False)
    ca: str | None = None  # a file of certificates to trust in place of the system's


def server_address(written: str, *, allow_http: bool) -> str:
    """No refusal repeats it before it is known to hold no login."""
    url = written.strip().rstrip("/").removesuffix("/mcp")
    if not is_web_address(url):
        raise Invalid("Give the server's address in ASCII, starting with https://.")
    parts = urlsplit(url)
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise Invalid("The server's address can hold no login, query or token.")
    if parts.scheme == "http" and not (allow_http or is_loopback(url)):
        raise Invalid(
            f"Over {url}, anyone on the network could read the token and the memory. Use https, "
            "or give --allow-http for a network that you trust."
        )
    return parts._replace(netloc=parts.netloc.lower()).geturl()


def checked_token(written: str) -> str:
    if not _TOKEN.fullmatch(token := written.strip().removeprefix("\ufeff")):
        raise Invalid("That is no token. Make one in the server's Settings, and paste it whole.")
    return token


def login_of(data: Path, kind: str) -> Login | None:
    """A damaged file counts as none, so that connecting again mends it."""
    with suppress(ValueError, TypeError):
        login = Login(**json.loads(read_file(str(_path(data, kind))) or b""))
        if all(isinstance(each, str) for each in (login.url, login.token, login.ca or "")):
            return login
    return None


def login_for(data: Path, url: str, kind: str | None) -> Login:
    """That agent's, else another's. A token goes only to the server that it was given for."""
    url = server_address(url, allow_http=True)
    kinds = sorted(path.stem for path in (data / _FOLDER).glob("*.json"))
    for each in sorted(kinds, key=lambda each: each != kind):
        if (login := login_of(data, each)) and login.url == url:
            return login
    raise NotFound(
        f"This machine has no token for {url}. "
        f"Run `recollate connect {kind or 'AGENT'} --server {url}`."
    )


def keep_login(data: Path, kind: str, login: Login | None) -> None:
    """None removes it."""
    path = _path(data, kind)
    after = json.dumps(asdict(login)).encode() if login else None
    try:
        if (before := read_file(str(path))) != after:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            atomic.apply(atomic.Write(str(path), before, after, 0o600))
        if login:
            os.chmod(path, 0o600)
    except OSError as error:
        raise Unavailable(f"{path} cannot be written: {cause_of(error)}.") from None


def _path(data: Path, kind: str) -> Path:
    return data / _FOLDER / f"{kind}.json"
