"""A command works whatever state the cache of compiled kernels is in. Each run is a new process, as a command is."""

import os
import shutil
import subprocess
import sys

import pytest

NAMES = ("intact", "empty_index", "empty_code", "garbled_index", "cut_code", "altered_code", "folder_for_index")
PROGRAM = """
import sys
from types import SimpleNamespace

from wordprint.runtime import progress
from wordprint.runtime.kernels import kernel

{kernels}

with progress.listening(SimpleNamespace(announce=lambda message: print(message, file=sys.stderr))):
    for each in ({names}):
        assert each(1) == 0x1122334455667789
        if each.stats.cache_misses:
            print(each.__name__)
""".format(
    kernels="\n".join(f"@kernel\ndef {name}(x):\n    return x + 0x1122334455667788" for name in NAMES),
    names=", ".join(NAMES),
)


@pytest.fixture(autouse=True)
def program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)


def run(folder, prologue=""):
    """The kernels that had to be compiled, and what the user was told."""
    command = [sys.executable, "-B", "-c", f"{prologue}\nimport program"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


def test_damaged_files_are_compiled_again_and_mended(tmp_path):
    def change(pattern, damage):
        (path,) = tmp_path.glob(f"cache/*/program.{pattern}")
        before = path.read_bytes()
        assert damage(before) != before
        path.write_bytes(damage(before))

    assert run(tmp_path)[0] == list(NAMES)
    change("empty_index*.nbi", lambda _: b"")
    change("empty_code*.nbc", lambda _: b"")
    change("garbled_index*.nbi", lambda data: data[::-1])
    change("cut_code*.nbc", lambda data: data[: len(data) // 2])
    change("altered_code*.nbc", lambda data: data[:-600] + bytes(300) + data[-300:])
    (index,) = tmp_path.glob("cache/*/program.folder_for_index*.nbi")
    index.unlink()
    index.mkdir()
    assert run(tmp_path)[0] == list(NAMES[1:])
    shutil.rmtree(index)
    assert run(tmp_path)[0] == ["folder_for_index"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot limit the size of files.")
def test_a_full_disk_stops_nothing_and_is_told_once(tmp_path):
    compiled, told = run(tmp_path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert compiled == list(NAMES)
    assert told.count("NUMBA_CACHE_DIR") == 1
