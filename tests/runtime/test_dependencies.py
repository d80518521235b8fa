import ast
import re
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture(scope="module")
def importers():
    """For each third-party package, the source files that import it anywhere."""
    found = defaultdict(set)
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for module in [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]:
                    found[module.partition(".")[0]].add(path.name)
    return {name: files for name, files in found.items() if name not in {"wordprint", *sys.stdlib_module_names}}


def normalised(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_every_package_that_the_source_imports_is_declared(importers):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra not in ("dev", "bench")]
    declared = {normalised(name) for names in (project["dependencies"], *extras) for name in names}
    providers = packages_distributions()
    assert not {
        package: files
        for package, files in importers.items()
        if not declared & {normalised(name) for name in providers.get(package, [package])}
    }


def test_libraries_with_telemetry_are_imported_only_where_it_is_switched_off(importers):
    assert importers["onnxruntime"] == {"runtime.py"}
    assert importers["huggingface_hub"] == {"hub.py"}
