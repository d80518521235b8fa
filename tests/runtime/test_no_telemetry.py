"""Commands reach for no network and leave nothing behind. They run in a network namespace that has only loopback."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

MODEL = Path(__file__).parent.parent / "fixtures" / "format1-encoder.wordprint"
ISOLATED = ["unshare", "-rn", "strace", "-f", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]

# Runs inside the namespace, where loopback starts switched off.
SESSION = """
import fcntl, socket, struct, subprocess, sys, urllib.request

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
wordprint, model = [sys.executable, "-m", "wordprint"], sys.argv[1]
subprocess.run([*wordprint, "predict", model, "-"], input=b"my card is lost", check=True)
with subprocess.Popen([*wordprint, "serve", model, "--port", "8123"], stdout=-1, stderr=subprocess.STDOUT) as server:
    try:
        next(line for line in server.stdout if b"http://" in line)
        body, headers = b'{"texts": ["my card is lost"]}', {"Content-Type": "application/json"}
        print(urllib.request.urlopen(urllib.request.Request("http://127.0.0.1:8123/predict", body, headers)).read())
    finally:
        server.terminate()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Network namespaces and strace are Linux's.")
def test_predict_and_serve_with_an_encoder_try_no_connection_and_leave_no_file(tmp_path):
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("This system does not allow a network namespace.")
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    # Nothing else is inherited, since variables such as CI make some libraries keep quiet.
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR") if name in os.environ}
    done = subprocess.run(
        [*ISOLATED, "-o", trace, sys.executable, "-c", SESSION, MODEL],
        cwd=home,
        env=env | {"HOME": str(home), "TMPDIR": str(home)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("confidence") == 2
    addresses = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', trace.read_text())
    assert set(addresses) == {("8123", "127.0.0.1")}  # The one request of this test.
    assert list(home.rglob("*")) == []
