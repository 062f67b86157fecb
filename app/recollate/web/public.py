"""The address under which a proxy shows the server, and which proxies are believed."""

import ipaddress
import os
import re
from dataclasses import dataclass

from recollate.curate.workspace_folders import DEFAULT
from recollate.errors import Invalid

_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<prefix>(?:/[\w~-][\w.~-]*)*)/*",
    re.ASCII | re.IGNORECASE,
)
_USUAL_PORTS = {"http": 80, "https": 443}
_LAST_PORT = 65535


@dataclass(frozen=True)
class PublicUrl:
    scheme: str
    host: str  # with its port, as a browser sends it
    prefix: str

    @classmethod
    def read(cls, written: str | None = None) -> "PublicUrl | None":
        """By default from RECOLLATE_URL."""
        if not (written := (written or os.environ.get("RECOLLATE_URL", "")).strip()):
            return None
        match = _URL.fullmatch(written)
        if match is None or int(match["port"] or 0) > _LAST_PORT:
            raise Invalid(
                "RECOLLATE_URL, or --url, must be like https://example.com or "
                "https://example.com:8443/recollate: in ASCII, with no user name, ? or #."
            )
        scheme, host = match["scheme"].lower(), match["host"].lower()
        if (port := int(match["port"] or _USUAL_PORTS[scheme])) != _USUAL_PORTS[scheme]:
            host += f":{port}"
        return cls(scheme, host, match["prefix"])

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    def __str__(self) -> str:
        return self.origin + self.prefix


def path_of(name: str) -> str:
    """Where a workspace lies, below the server's own address."""
    return "" if name == DEFAULT else f"/w/{name}"


def trusted_proxies() -> list[str]:
    """Those whose X-Forwarded-For and X-Forwarded-Proto count."""
    listed = os.environ.get("RECOLLATE_TRUSTED_PROXIES", "").replace(",", " ").split()
    try:
        networks = [str(ipaddress.ip_network(each, strict=False)) for each in listed]
    except ValueError as error:
        raise Invalid(
            f"RECOLLATE_TRUSTED_PROXIES takes addresses and networks such as 10.0.0.0/8: {error}."
        ) from None
    return networks or ["127.0.0.1", "::1"]
