"""The flags with which a scholar says what counts as style. Each has the name of a keyword in `style/controls.py`."""

from typing import Any

import click

from wordprint.cli.options import Command

_FLAGS = (
    click.option("--word-list", metavar="LIST", help="Count only the words in this file, which has one a line."),
    click.option("--stop-words", metavar="LIST", help="Count none of the words in this file."),
    click.option("--lemmas", metavar="LANG", help="Count each word as its dictionary form in a language, such as en."),
    click.option("--no-dialogue", is_flag=True, help="Leave out quoted speech, and paragraphs that open with a dash."),
    click.option("--no-punctuation", is_flag=True, help="Leave out punctuation marks and symbols."),
)


def controls(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def other_inputs(settings: dict[str, Any]) -> list[str | None]:
    """The files that a command reads beside its texts, and so must not write over."""
    return [settings[name] for name in ("metadata", "word_list", "stop_words")]
