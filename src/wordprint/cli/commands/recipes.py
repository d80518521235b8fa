import textwrap

import click

from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal

_AUTO = "The default. It picks among these by the size of the data, and adds a sentence encoder where that helps."
_BEST = "What auto picks, and a fine-tuned encoder. It takes up to half an hour, and needs the finetune extra."


@click.command("recipes")
@click.argument("name", required=False)
@flags.as_json
def command(name: str | None, as_json: bool) -> None:
    """List the built-in recipes, or print one to edit.

    For example: wordprint recipes cues-svm > mine.toml
    """
    from wordprint.model.recipe import built_in, load_recipe, source_of
    from wordprint.model.storage import codec

    outputs.check([], [], name)
    if name == "auto":
        raise click.UsageError("auto has no text of its own: it picks a recipe for the data. Start from ngrams.")
    if name and as_json:
        terminal.print_json(codec.dump(load_recipe(name)))
    elif name:
        load_recipe(name)
        terminal.say(source_of(name).replace("\r\n", "\n").rstrip())
    else:
        about = {"auto": _AUTO, "best": _BEST} | {each: load_recipe(each).about for each in built_in()}
        if as_json:
            return terminal.print_json({"recipes": about})
        indent = max(map(len, about)) + 2
        for each, text in about.items():
            terminal.say(each.ljust(indent) + f"\n{'':{indent}}".join(textwrap.wrap(text, terminal.width() - indent)))
        terminal.note("Print one to edit with: wordprint recipes NAME > mine.toml")
    return None
