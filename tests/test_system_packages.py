"""Tests skip where a system package is missing. In CI that would hide them, so there it is a failure."""

import os
from pathlib import Path

import pytest

from wordprint.text import wordnet

from .browser import CHROMIUM, FIREFOX


@pytest.mark.skipif(os.environ.get("CI") != "true", reason="only CI must have every system package")
def test_ci_has_what_the_tests_need():
    found = {"chromium": CHROMIUM, "firefox-esr": FIREFOX, "wordnet-base": Path(wordnet.DEFAULT_FOLDER).is_dir()}
    assert [package for package, present in found.items() if not present] == []
