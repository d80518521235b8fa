import subprocess
import sys

import pytest

from wordprint.errors import SettingError
from wordprint.text import buffers, cleaning, tokens


def cleaned(text, *steps):
    return cleaning.clean(buffers.from_strings([text]), steps).to_pylist()[0]


@pytest.mark.parametrize(
    ("steps", "text", "expected"),
    [
        (["lower"], "ÉCOLE Ü", "école ü"),
        (["html"], "a&lt;br&gt;b <a href='x'>c</a> &amp;amp; &#233;<!-- x --><style>p {}</style>", "a b  c  & é  "),
        (["html"], "x<y and z>3, AT&T, ?a=1&copy=2", "x<y and z>3, AT&T, ?a=1&copy=2"),
        (["alphanumeric"], "it's 3.5%,\u00a0हिन्दी_x", "it s 3 5 हिन्दी x"),
        ([r"regex:[\w']+"], "it's a:b हिन्दी", "it's a b हिन्दी"),
        (["regex:(a|b):c"], "a:c b:d b:c", "a:c b:c"),
        (["treebank"], 'I can\'t go. "Stop." It is 3.5 km.', "I ca n't go . `` Stop . '' It is 3.5 km ."),
        (["snowball"], "Running, generously; the dog’s", "run, generous; the dog"),
        (["porter"], "generously s", "gener s"),
        (["snowball:german"], "Häuser", "haus"),
        (["lemmas"], "The mice were running.", "the mouse be run."),
        (["stop-words"], "The cat isn’t on it, Sam", "cat , Sam"),
        (["stop-words:der, die"], "Der Hund the", "Hund the"),
        (["treebank", "snowball", "stop-words"], "The dogs don't bark", "dog bark"),
    ],
)
def test_steps(steps, text, expected):
    assert cleaned(text, *steps) == expected
    assert cleaned("", *steps) == ""


def test_spelling_changes_only_what_it_can_mend():
    assert cleaned("Becuase teh dog, don't xqzjvk 4ever café", "spelling") == "Because the dog, don't xqzjvk 4ever café"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("snowbal", "Did you mean snowball"),
        ("lower:x", "nothing after a colon"),
        ("regex:[a", "not a regular expression"),
        ("regex:" + "a" * 501, "limit is 500"),
        ("regex:(a{2000}){2000}", "multiply to over"),
        ("snowball:klingon", "Choose among arabic"),
    ],
)
def test_a_wrongly_written_step_is_refused(step, message):
    with pytest.raises(SettingError, match=message):
        cleaning.check(step)


def test_an_unknown_lemma_language_is_refused():
    with pytest.raises(SettingError, match="no lemmas for the language xx"):
        cleaned("a", "lemmas:xx")


def test_a_pattern_that_runs_away_is_stopped(monkeypatch):
    monkeypatch.setattr(tokens, "_PATTERN_SECONDS", 0.05)
    with pytest.raises(SettingError, match="nested repeats"):
        cleaned("a" * 60 + "!", "regex:(?:a|aa)+$")


def test_without_the_extra_a_recipe_loads_and_training_names_the_install_command():
    script = """
import sys
sys.modules["nltk"] = None
from wordprint.cli.main import run
assert run(["recipes", "stems-mlp"]) == 0
sys.exit(run(["export", "-", "--recipe", "stems-mlp", "-o", sys.argv[1]]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "never.npz"], input="text,label\na b,x\n", capture_output=True, text=True
    )
    assert done.returncode == 2
    assert 'pip install ".[english]"' in done.stderr


def test_an_accent_is_composed_wherever_it_falls_in_a_long_ascii_text():
    for before in range(600):
        assert cleaned("x" * before + "e\u0301" + "x" * 300) == "x" * before + "é" + "x" * 300
