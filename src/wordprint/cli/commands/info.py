from typing import TYPE_CHECKING

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, terminal
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    from wordprint.model.summary import Summary


def _show_members(summary: "Summary") -> None:
    rows = [
        [each.name, each.setting, f"{each.weight:.2f}", f"{each.accuracy:.1%}", f"{each.log_loss:.3f}"]
        for each in summary.members
        if each.accuracy is not None
    ]
    if rows:
        terminal.say()
        terminal.table(["learner", "chose", "weight", "accuracy alone", "log loss alone"], rows)


def _show_labels(summary: "Summary") -> None:
    scores = summary.estimate.per_label if summary.estimate else {}
    names = shortened(summary.label_counts, 36)
    room = max(terminal.width() - max(5, *map(terminal.cells, names.values())) - 18, 30)
    rows = []
    for label, count in summary.label_counts.items():
        features = list(summary.strongest.get(label, ()))
        while len(" | ".join(features)) > room and len(features) > 1:
            features.pop()
        f1 = "-" if label in summary.not_assessable else f"{scores[label].f1:.0%}"
        rows.append([names[label], f"{count:,}", f1, terminal.clip(" | ".join(features), room)])
    terminal.say()
    terminal.table(["label", "rows", "F1", "strongest features"], rows)


@click.command("info")
@click.argument("model_path", metavar="MODEL")
@click.option("--recipe", "as_recipe", is_flag=True, help="Print the model's recipe as TOML, to edit or train again.")
@flags.as_json
def command(model_path: str, as_recipe: bool, as_json: bool) -> None:
    """Describe a model: its data, estimate and strongest features."""
    from wordprint.cli.summary import show_summary
    from wordprint.model.storage import codec
    from wordprint.model.storage.file import FORMAT
    from wordprint.runtime.plain import plain

    outputs.check([], [], model_path)
    with terminal.showing_progress():
        model = wordprint.load(model_path)
    if as_json:
        facts = {"format": FORMAT, "labels": model.labels, "multi_label": model.multi_label, "seed": model.seed}
        terminal.print_json(
            {**facts, **plain(model.summary), "read": model.origin, "settings": codec.dump(model.recipe)}
        )
    elif as_recipe:
        terminal.say(model.recipe.to_toml().rstrip())
    else:
        terminal.field("Model", f"{model_path}, format {FORMAT}, seed {model.seed}")
        show_summary(model)
        _show_members(model.summary)
        _show_labels(model.summary)
