"""One spelling for a git remote, so that every clone of a repository names the same project."""

import re

LONGEST = 500

_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*+://(?:[^/]*@)?([^/@]+?)(?::\d*)?/(.+)")
_SCP = re.compile(r"(?:[^/]*@)?(\[[^/\]]+\]|[^/:@]+):(?!//)(.+)")
_BARE = re.compile(r"([^/:@]+|\[[^/\]]+\])/(.+)")
_HOST = re.compile(r"\w[\w.-]+|\[[0-9a-f:.]+\]")  # one letter is a Windows drive
# These services answer SSH under another name.
_SAME_HOST = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}


def remote_of(url: str) -> str | None:
    """`host/path`, free of login, port and query. None for what git takes for a local path."""
    url = url.strip().lower()
    found = len(url) <= 8 * LONGEST and (_URL.fullmatch(url) or _SCP.fullmatch(url))
    return _joined(found[1], found[2]) if found else None


def named_remote(written: str) -> str | None:
    """Also takes `host/path` itself."""
    bare = _BARE.fullmatch(written.strip().lower())
    return _joined(bare[1], bare[2]) if bare else remote_of(written)


def looks_like_remote(reference: str) -> bool:
    """Unlike `acme/shop`, which may be a project's name or a folder."""
    first = reference.partition("/")[0]
    return "/" in (named_remote(reference) or "") and (":" in first or "." in first)


def _joined(host: str, path: str) -> str | None:
    path = re.split("[?#]", path)[0]
    parts = [part for part in path.split("/") if part]
    if host == "ssh.dev.azure.com":
        parts = parts[1:]  # v3
    host = _SAME_HOST.get(host, host)
    if host == "dev.azure.com":
        parts = [part for part in parts if part != "_git"]
    remote = "/".join([host, *parts]).removesuffix(".git").rstrip("/")
    # An @ after the host is the rest of a password that held a slash.
    is_plain = remote.isprintable() and "@" not in path and ".." not in parts
    is_whole = _HOST.fullmatch(host) and "/" in remote and len(remote) <= LONGEST
    return remote if is_plain and is_whole else None
