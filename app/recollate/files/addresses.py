"""Addresses of servers, as people write them."""

import ipaddress
import re
from urllib.parse import urlsplit

_PRINTABLE_ASCII = re.compile(r"[!-~]+")


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(has_host and _PRINTABLE_ASCII.fullmatch(url)) and "\\" not in url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
