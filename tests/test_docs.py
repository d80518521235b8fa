"""The examples and links in the README and docs work.

Blocks fenced as sh or python run in order, page by page. A console block needs data or a server, and is not run.
A text block just after a sh block is what that prints, with "..." for what is left out.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import wordprint
from wordprint.cli.main import wordprint as group

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in found]


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def wording(output):
    """Output without its figures and layout, which may differ between machines."""
    return " ".join(re.sub(r"\d[\d.,]*", "0", output).split())


def shell(script, cli):
    """What the script prints. Plain commands run in this process, which saves starting one each."""
    printed = ""
    for line in filter(str.strip, script.replace("\\\n", " ").splitlines()):
        words = shlex.split(line, comments=True)
        if words[:1] == ["wordprint"] and not re.search(r"[<>*$]| [|&]", line):
            ran = cli(*words[1:])
            assert ran.status == 0, f"{line}\n{ran.err}"
            printed += ran.out
        elif words:
            env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
            printed += subprocess.check_output(["bash", "-eo", "pipefail", "-c", line], env=env, encoding="utf-8")
    return printed


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_examples_run(page, cli, ticket_model, monkeypatch):
    monkeypatch.setenv("COLUMNS", "110")  # The pages show this width, and a narrower table cuts its texts.
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    shutil.copytree(ROOT / "examples", "examples")
    if page.parent.name in ("guides", "reference"):
        ticket_model.save("tickets.wordprint")  # These pages use the model that the tutorial makes.
    previous = printed = None
    for language, code in BLOCK.findall(text):
        if language == "sh":
            printed = shell(code, cli)
        elif (previous, language) == ("sh", "text") and page.name != "README.md":  # That one needs a download.
            for part in code.split("..."):
                assert wording(part) in wording(printed)
        elif language == "python":
            exec(code, names)
        elif language == "toml" and "[learners." in code:
            Path("documented.toml").write_text(code)
            assert wordprint.load_recipe("documented.toml").learners
        previous = language


def test_the_help_and_the_manual_have_the_same_flags():
    def named(pages):
        return {flag for page in pages for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]+", page.read_text("utf-8"))}

    context = click.Context(group)
    params = [param for name in group.list_commands(context) for param in group.get_command(context, name).params]
    flags = {flag for param in params for flag in (*param.opts, *param.secondary_opts) if flag.startswith("--")}
    assert flags - named(page for page in PAGES if page.parent.name == "reference") == set()
    assert named(page for page in PAGES if page.parent.name != "benchmarks") - flags == {"--help"}


def test_a_mistyped_command_gets_a_suggestion(cli):
    ran = cli("share", "questions.csv")
    assert ran.status == 2
    assert "Did you mean 'shares'?" in ran.err


@pytest.mark.parametrize("page", [*PAGES, ROOT / "examples" / "README.md"], ids=name_of)
def test_links_and_anchors_resolve(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_every_page_is_in_an_index():
    indexes = [page for page in PAGES if page.name == "README.md"]
    listed = {target for index in indexes for target, _ in links(index)}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_pages_that_the_code_cites_exist():
    sources = [ROOT / "Makefile", *(ROOT / "src").rglob("*.py"), *(ROOT / "benchmarks").glob("*.py")]
    cited = {path for source in sources for path in re.findall(r"docs/[\w/-]+\.md", source.read_text("utf-8"))}
    assert cited
    assert [path for path in cited if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", ["architecture.md", "reference/model-file.md"])
def test_modules_that_a_page_names_exist(page):
    paths = [f"{path.as_posix()}/" for folder in ("src", "tests") for path in (ROOT / folder).rglob("*")]
    named = re.findall(r"`([\w/]+(?:\.py|/))`", prose(ROOT / "docs" / page))
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name.rstrip('/')}/") for path in paths)] == []
