"""Starting, stopping, and clients that misbehave."""

import json
import signal
import socket
import sys

import pytest

from .clients import TOKEN, running

HEAD = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
IMPATIENT = """
import sys, wordprint
from wordprint.serve import Limits, serve
serve(wordprint.load(sys.argv[1]), port=0, limits=Limits(seconds=1), ready=lambda url: print(url, flush=True))
"""


def rest_of(connection):
    received = b""
    try:
        while part := connection.recv(65536):
            received += part
    except ConnectionResetError:
        pass
    return received


def has_ipv6():
    try:
        with socket.create_server(("::1", 0), family=socket.AF_INET6):
            return True
    except OSError:
        return False


@pytest.mark.parametrize(("stop", "host"), [(signal.SIGTERM, "localhost"), (signal.SIGINT, "::1")])
def test_a_signal_lets_the_request_in_hand_finish_and_no_text_is_logged(ticket_model_path, stop, host):
    if host == "::1" and not has_ipv6():
        pytest.skip("this machine has no IPv6 loopback")
    body, bearer = json.dumps({"texts": ["private refund"]}).encode(), {"Authorization": f"Bearer {TOKEN}"}
    with running(ticket_model_path, "--host", host, token=TOKEN) as server, server.connect() as connection:
        assert server.post("/predict?text=private", texts=["private"]).status == 401
        assert server.post("/explain", bearer, text="private", label="private").status == 422
        with server.connect() as leaver:
            leaver.sendall(HEAD + f"Authorization: Bearer {TOKEN}\r\nContent-Length: 99\r\n\r\nprivate".encode())
        more = f"Authorization: Bearer {TOKEN}\r\nExpect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(HEAD + more.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        with server.connect() as idle:
            idle.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert idle.recv(12) == b"HTTP/1.1 200"
            server.process.send_signal(stop)
            rest_of(idle)  # It is closed when the server starts to stop.
        connection.sendall(body)
        assert b'"predictions"' in rest_of(connection)
        assert server.process.wait(60) == 0
        assert server.process.stdout.read() == ""


def test_slow_clients_are_dropped(ticket_model_path):
    with running(ticket_model_path, program=("-c", IMPATIENT)) as server:
        with server.connect() as silent, server.connect() as in_headers, server.connect() as in_body:
            in_headers.sendall(HEAD)
            in_body.sendall(HEAD + b"Content-Length: 50\r\n\r\n{")
            assert rest_of(silent) == rest_of(in_headers) == b""
            assert rest_of(in_body).startswith(b"HTTP/1.1 408")
        assert server.request("GET", "/health").json == {"status": "ok"}


def test_endless_headers_are_refused(server):
    with server.connect() as connection:
        connection.sendall(HEAD + b"Padding: " + b"a" * 64_000)
        assert rest_of(connection).startswith(b"HTTP/1.1 431")


@pytest.mark.parametrize("piece", [7, 10_000])
def test_an_offer_to_upgrade_is_declined_and_the_body_is_read(server, piece):
    """As from Java's client and curl --http2: with a length or chunked, at any place in a connection."""
    body = json.dumps({"texts": ["I was charged twice"]}).encode()
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    sized = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    chunked = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    endings = [offer + sized, sized, offer + chunked, offer + b"Connection: close\r\n" + sized]
    requests = b"".join(HEAD + ending for ending in endings)
    with server.connect() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start in range(0, len(requests), piece):
            connection.sendall(requests[start : start + piece])
        received = rest_of(connection)
    assert received.count(b"HTTP/1.1 200") == received.count(b'"label":"billing"') == 4


def test_an_offer_to_upgrade_passes_no_guard(server, locked_server):
    offer = {"Connection": "Upgrade", "Upgrade": "h2c"}
    assert locked_server.post("/predict", offer, texts=["a"]).status == 401
    assert server.post("/predict", offer | {"Host": "example.org"}, texts=["a"]).status == 403
    assert server.request("CONNECT", "/predict", headers=offer).status == 405


def test_a_declared_size_is_refused_before_the_body_is_sent(server):
    with server.connect() as connection:
        connection.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: 999999999999\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_port_in_use(cli, ticket_model_path, server, monkeypatch):
    monkeypatch.delenv("WORDPRINT_TOKEN", raising=False)
    ran = cli("serve", ticket_model_path, "--port", server.address[1])
    assert ran.status == 2 and "already in use" in ran.err and "--port" in ran.err


def test_an_empty_token_file_does_not_mean_no_token(cli, ticket_model_path, server, tmp_path):
    (tmp_path / "token").touch()
    ran = cli("serve", ticket_model_path, "--port", server.address[1], "--token-file", "token")
    assert ran.status == 2 and "16 or more" in ran.err


def test_without_the_extra_the_install_command_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    ran = cli("serve", "any.wordprint")
    assert ran.status == 2 and 'pip install ".[serve]"' in ran.err
