"""Downloading an encoder from a mock of the hub, into a cache that other tools use too."""

import hashlib
import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from wordprint.features.encoders.files import DEFAULT_ENCODER

PINNED, NEWEST = "751bff37182d3f1213fa05d7196b954e230abad9", "a" * 40
LOCATE = """
import sys
import huggingface_hub.constants  # As a caller may have done.
from wordprint.errors import UnavailableError
from wordprint.features.encoders.files import locate

try:
    files = locate(sys.argv[1])
    print(files.weights.read_bytes().count(b"quantized"), *files.pooling, files.max_tokens)
except UnavailableError as error:
    print(error)
assert not huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, revisions = unquote(urlsplit(self.path).path), self.server.revisions
        self.server.requests.append((path, self.headers))
        commit = next((each for each in revisions if each in path), NEWEST)
        if found := re.search(r"/resolve/\w+/(.+)", path):
            body = revisions[commit][found[1]]
        elif "/tree/" in path:
            files = revisions[commit].items()
            body = json.dumps([{"type": "file", "path": name, "size": len(it), "oid": "0"} for name, it in files])
        else:
            body = json.dumps({"id": "x", "sha": commit, "siblings": [{"rfilename": it} for it in revisions[commit]]})
        body = body.encode() if isinstance(body, str) else body
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", len(body))
        if found:  # The hub offers its files through hf-xet too.
            self.send_header("X-Xet-Hash", hashlib.sha256(body).hexdigest())
            self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(toy_encoder):
    import onnx

    graph = onnx.load(toy_encoder.folder / "model.onnx")
    files = {
        "onnx/model.onnx": graph.SerializeToString(),
        "tokenizer.json": (toy_encoder.folder / "tokenizer.json").read_bytes(),
        "tokenizer_config.json": b'{"model_max_length": 128}',
    }
    graph.doc_string = "quantized"
    files["onnx/model_quantized.onnx"] = graph.SerializeToString()
    newer = {"tokenizer_config.json": b'{"model_max_length": 64}', "1_Pooling/config.json": b'{"pooling_mode": "cls"}'}
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.revisions, server.requests = {PINNED: files, NEWEST: files | newer}, []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def locate(hub, tmp_path):
    def run(name, **variables):
        env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SYSTEMROOT") if name in os.environ}
        env |= {"HOME": str(tmp_path), "HF_HOME": str(tmp_path / "hf"), "HF_TOKEN": "made-up", "NO_PROXY": "*"}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", **variables}
        hub.requests.clear()
        done = subprocess.run(
            [sys.executable, "-c", LOCATE, name], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def leave_in_cache(home, name, commit, files):
    """As a tool does that wanted only these files."""
    folder = home / "hf" / "hub" / f"models--{name.replace('/', '--')}"
    for path, content in {
        "refs/main": commit.encode(),
        **{f"snapshots/{commit}/{it}": files[it] for it in files},
    }.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


@pytest.mark.parametrize(
    ("commit", "left"), [(PINNED, ["onnx/model_quantized.onnx"]), (NEWEST, ["onnx/model.onnx", "tokenizer.json"])]
)
def test_the_default_encoder_is_the_same_whatever_the_cache_holds(hub, locate, tmp_path, commit, left):
    leave_in_cache(tmp_path, DEFAULT_ENCODER, commit, {file: hub.revisions[commit][file] for file in left})
    assert locate(DEFAULT_ENCODER) == "1 mean 128"
    assert locate(DEFAULT_ENCODER) == "1 mean 128"
    assert not hub.requests


def test_a_named_encoder_is_never_taken_from_a_part_of_its_files(hub, locate, tmp_path):
    left = {file: hub.revisions[NEWEST][file] for file in ("onnx/model.onnx", "tokenizer.json")}
    leave_in_cache(tmp_path, "someone/encoder", NEWEST, left)
    assert "could not be downloaded" in locate("someone/encoder", HF_HUB_OFFLINE="1")
    assert locate("someone/encoder") == "1 cls 64"
    assert locate("someone/encoder") == "1 cls 64"
    assert not hub.requests


def test_a_download_reports_nothing_about_the_user_and_leaves_only_the_encoder(hub, locate, tmp_path):
    (tmp_path / DEFAULT_ENCODER).parent.mkdir()  # A folder that happens to have the owner's name changes nothing.
    assert locate(DEFAULT_ENCODER, AI_AGENT="some-tool") == "1 mean 128"
    assert hub.requests
    for path, headers in hub.requests:
        assert DEFAULT_ENCODER in path
        assert "agent/" not in headers["User-Agent"]
        assert "Authorization" not in headers
    assert [path.name for path in (tmp_path / "hf").iterdir()] == ["hub"]


def test_a_cache_that_cannot_be_written_is_named_as_the_cause(locate, tmp_path):
    (tmp_path / "hf").write_text("a file where the folder should be")
    assert "HF_HOME" in locate(DEFAULT_ENCODER)


def test_only_an_encoders_needed_files_are_downloaded_after_their_size_is_announced(hub, tiny_encoder, tmp_path):
    tiny = tiny_encoder()
    tiny.write({"model.safetensors": tiny.weights | {"head": np.zeros(250_000)}})
    files = {path.name: path.read_bytes() for path in tiny.folder.iterdir()}
    hub.revisions[NEWEST] = files | {"onnx/model.onnx": b"unused", "pytorch_model.bin": b"unused"}
    env = {"HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "*", "no_proxy": "*"}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    command = [sys.executable, "-m", "wordprint", "train", "data.csv", "--encoder", "someone/encoder"]
    (tmp_path / "data.csv").write_text("text,label\n")
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True)
    assert "someone/encoder (2 MB)" in done.stderr
    assert {path.rpartition("/")[2] for path, _ in hub.requests if "/resolve/" in path} == set(files)


def test_multilingual_names_a_pinned_encoder(hub, locate, tiny_encoder):
    tiny = tiny_encoder()
    tiny.write_modules("Pooling")
    tiny.write({"sentence_bert_config.json": {"max_seq_length": 128}, "tokenizer_config.json": {}})
    tiny.write({"1_Pooling/config.json": {}})
    files = {path.relative_to(tiny.folder).as_posix(): path.read_bytes() for path in tiny.folder.rglob("*.*")}
    hub.revisions["e8f8c211226b894fcb81acc59f3b34ba3efd5f42"] = files
    assert locate("multilingual") == "0 mean 128"
    assert all("paraphrase-multilingual-MiniLM-L12-v2" in path for path, _ in hub.requests)
    assert not any("Authorization" in headers for _, headers in hub.requests)
