import datetime
import ipaddress
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from recollate.connect.login import Login, checked_token, keep_login, login_for, server_address
from recollate.connect.team_server import TeamServer
from recollate.errors import Invalid, NotFound, Refusal, Unavailable
from recollate.team.laptop_messages import HookAnswer
from tests.home import write


@contextmanager
def answering(status, body=b'{"text": "hello"}', tls=None):
    """A server's address, and the paths that it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def ask(url, ca=None, patience=30):
    return TeamServer(Login(url, "rcl_word", ca), "codex", patience).ask(HookAnswer, "/start").text


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(host, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    ca = write(folder / "ca.pem", certificate.public_bytes(pem))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ca, write(folder / "key.pem", secret))
    return context, str(ca)


@pytest.mark.parametrize(
    "written",
    [
        "http://memory.example.com",
        "http://localhost.example.com",
        "https://ada:hunter2@example.com",
        "https://example.com/?token=hunter2",
        "https://example.com:port",
        "example.com",
        "",
    ],
)
def test_an_address_that_would_expose_the_token_is_refused(written):
    with pytest.raises(Invalid) as refusal:
        server_address(written, allow_http=False)
    assert "hunter2" not in str(refusal.value)


def test_an_address_and_a_token_are_taken_as_they_get_pasted():
    assert (
        server_address(" HTTPS://Example.com/w/Web/mcp/", allow_http=False)
        == "https://example.com/w/Web"
    )
    assert server_address("http://[::1]:8/", allow_http=False) == "http://[::1]:8"
    assert server_address("http://example.com", allow_http=True) == "http://example.com"
    assert checked_token("\ufeffrcl_word\r\n") == "rcl_word"
    with pytest.raises(Invalid):
        checked_token("rcl_word\nHost: x")


def test_a_saved_token_is_only_for_its_own_server(tmp_path):
    keep_login(tmp_path, "claude", Login("https://example.com/w/a", "rcl_word"))
    write(tmp_path / "servers/codex.json", "[damaged")
    assert login_for(tmp_path, "https://example.com/w/a/", "codex").token == "rcl_word"
    with pytest.raises(NotFound):
        login_for(tmp_path, "https://example.com/w/b", "claude")


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (307, b"", "follows no redirect"),
        (401, b"", "does not take this token"),
        (200, b"<html>", "does not answer as Recollate"),
        (200, b'{"text": 7}', "does not answer as Recollate"),
        (502, b"<html>", "out of order"),
        (429, b'{"error": {"message": "Slow down, rcl_word."}}', r"Slow down, \[token\]"),
    ],
)
def test_a_server_that_does_not_serve_is_asked_once_and_the_cause_is_named(status, body, cause):
    with answering(status, body) as (url, asked), pytest.raises(Refusal, match=cause):
        ask(url)
    assert asked == ["/start"]


def test_a_silent_server_is_given_up_on():
    with (
        HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as silent,
        pytest.raises(Unavailable, match="No whole answer"),
    ):
        ask(f"http://127.0.0.1:{silent.server_port}", patience=0.1)


def test_a_certificate_must_come_from_the_systems_or_the_given_ca(tmp_path, monkeypatch):
    tls, ca = self_signed(tmp_path)
    with answering(200, tls=tls) as (url, asked):
        with pytest.raises(Unavailable, match="--ca FILE"):
            ask(url)
        with pytest.raises(Invalid, match="no file of PEM"):
            ask(url, str(tmp_path / "key.pem"))
        assert asked == []
        assert ask(url, ca) == "hello"
        monkeypatch.setenv("SSL_CERT_FILE", ca)
        assert ask(url) == "hello"
