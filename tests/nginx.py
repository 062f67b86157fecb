"""A real nginx on loopback, with a self-made certificate and the manual's configuration."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.console import eventually

HOST = "memory.localhost"  # browsers take it for loopback, and Recollate does not
_MANUAL = Path(__file__).parents[1] / "docs" / "teams.md"
_PROGRAM = shutil.which("nginx", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

needs_nginx = pytest.mark.skipif(
    not (_PROGRAM and shutil.which("openssl")), reason="nginx or openssl is not installed"
)


@contextmanager
def nginx(folder, port, upstream):
    """Gives the certificate's path."""
    certificate, key = folder / "recollate.crt", folder / "recollate.key"
    request = f"req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={HOST}".split()
    names = ["-addext", f"subjectAltName=DNS:{HOST},IP:127.0.0.1"]
    command = ["openssl", *request, *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", _MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    for example, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "example.com": HOST,
        "/etc/ssl": str(folder),
        "http://127.0.0.1:8765": upstream,
    }.items():
        assert example in server
        server = server.replace(example, ours)
    places = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in _TEMPORARY)
    (config := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'nginx.pid'};\n"
        f"events {{}}\nhttp {{\naccess_log off;\n{places}{server}}}\n"
    )
    with subprocess.Popen([_PROGRAM, "-p", folder, "-c", config, "-e", "stderr"]) as process:
        try:
            eventually(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None, "nginx refused the configuration"
            yield certificate
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
