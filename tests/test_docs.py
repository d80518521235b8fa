"""The examples in the README and docs work. Blocks fenced as sh or python run in order, page by page."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordprint

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shell(script, cli):
    """Plain commands run in this process, which saves starting one each."""
    for line in filter(str.strip, script.replace("\\\n", " ").splitlines()):
        words = shlex.split(line, comments=True)
        if words[:1] == ["wordprint"] and not re.search(r"[<>*$]| [|&]", line):
            ran = cli(*words[1:])
            assert ran.status == 0, f"{line}\n{ran.err}"
        elif words:
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(["bash", "-eo", "pipefail", "-c", line], env=os.environ | {"PATH": path}, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_and_links_lead_somewhere(page, cli):
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    shutil.copytree(ROOT / "examples", "examples")
    for language, code in BLOCK.findall(text):
        if language == "sh":
            shell(code, cli)
        elif language == "python":
            exec(code, names)
        elif language == "toml" and "[learners." in code:
            Path("documented.toml").write_text(code)
            assert wordprint.load_recipe("documented.toml").learners
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link
