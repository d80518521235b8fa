"""A real server process on loopback, and two ways to ask: over its socket, or straight through an app object."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

TOKEN = "a-token-made-for-these-tests"
JSON = {"Content-Type": "application/json"}


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen

    @property
    def address(self):
        return urlsplit(self.url).hostname, urlsplit(self.url).port

    def request(self, method, path, body=None, headers=JSON):
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, dict(response.getheaders()), response.read())

    def post(self, path, headers=None, **fields):
        return self.request("POST", path, json.dumps(fields), JSON | (headers or {}))

    def connect(self):
        return socket.create_connection(self.address, timeout=60)


@contextmanager
def running(*arguments, token="", program=("-m", "wordprint", "serve", "--port", "0")):
    command, env = [sys.executable, *program, *map(str, arguments)], os.environ | {"WORDPRINT_TOKEN": token}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = []
            for line in process.stdout:
                said.append(line)
                if found := re.search(r"http://\S+", line):
                    break
            else:
                raise AssertionError("".join(said))
            yield Server(found[0], process)
        finally:
            process.kill()


async def call(app, path, fields=None, headers=None, listening="127.0.0.1"):
    """One request to the app object, with no socket. `listening` is only what the app is told."""
    named = {"Host": "localhost"} | JSON | (headers or {})
    scope = {
        "type": "http",
        "method": "GET" if fields is None else "POST",
        "path": path,
        "query_string": b"",
        "headers": [(name.lower().encode(), value.encode()) for name, value in named.items()],
        "server": (listening, 8000),
    }
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps(fields).encode()}

    async def send(message):
        sent.append(message)

    await app(scope, receive, send)
    return Reply(sent[0]["status"], {k.decode(): v.decode() for k, v in sent[0]["headers"]}, sent[1]["body"])
