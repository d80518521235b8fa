"""Reading one document the way a user does: from a folder that holds it."""

import tempfile
from pathlib import Path

import wordprint


def text_of(content, name="a.txt", **reading):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
        return wordprint.read(folder, **reading).texts[0]
