from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.runtime.short_names import shortened

if TYPE_CHECKING:
    from wordprint.analysis.compare.results import Comparison, Standing

_NAME_WIDTH = 60


def _method(result: "Comparison") -> str:
    if result.split == "test":
        return f"Trained on {result.rows:,} rows, and tested on {result.n:,} others."
    if result.split == "time":
        return f"On the latest {result.n:,} of {result.rows:,} rows, trained on the earlier ones."
    how = f"The same {result.folds} folds" if result.folds > 1 else f"The same hold-out of {result.n:,}"
    how += f" of {result.n:,}" * (result.folds > 1 and result.n < result.rows)
    return (
        f"{how} of {result.rows:,} rows, with {'groups and ' * (result.split == 'grouped')}duplicates kept to one side."
    )


def _cells(standing: "Standing", name: str) -> list[str]:
    gap, (low, high) = standing.gap, standing.interval
    return [
        name,
        f"{standing.score:.1%}",
        f"{100 * low:4.1f}-{100 * high:.1f}",
        f"{100 * gap.change:+z.1f}" if gap else "",
        "" if not gap else f"{gap.p_value:.3f}" if gap.p_value >= 0.001 else "<0.001",
        "" if not gap else "yes" if gap.real else "no",
        f"{standing.training_accuracy:.1%}",
        f"{standing.macro_f1:.1%}",
        f"{standing.features:,}",
        f"{standing.seconds:.1f} s",
    ]


def _verdict(result: "Comparison") -> str:
    best = next(standing.name for standing in result.ranking if not standing.gap)
    gaps = {standing.name: standing.gap for standing in result.ranking if standing.gap}
    parts = {name: gap for name, gap in gaps.items() if gap.ablation}
    level = [name for name, gap in gaps.items() if name not in parts and not gap.real]
    sentences = []
    if len(gaps) > len(parts):
        rest = f"but these rows cannot tell it from {', '.join(level)}" if level else "by more than chance explains"
        sentences.append(f"{best} leads, {rest}.")
        if tied := [name for name in level if gaps[name].change == 0]:
            rest = ", ".join(name for name in level if name not in tied)
            sentences = [
                f"{best} ties with {', '.join(tied)}{f', and these rows cannot tell it from {rest}' * bool(rest)}."
            ]
    real = [f"{name} is {'better' if gap.change > 0 else 'worse'}." for name, gap in parts.items() if gap.real]
    if parts:
        sentences += real or ["No block makes a difference that these rows can show."]
    return " ".join(sentences)


def _show(result: "Comparison") -> None:
    short = shortened((standing.name for standing in result.ranking), _NAME_WIDTH)
    ablated = any(standing.gap and standing.gap.ablation for standing in result.ranking)
    score, training = ("Row F1", "Train exact") if result.multi_label else ("Accuracy", "Training")
    header = ["Recipe", score, "95% interval", "Gap", "p", "Real", training, "Macro-F1", "Features", "Time"]
    terminal.table(header, [_cells(standing, short[standing.name]) for standing in result.ranking])
    terminal.say()
    if result.tests:
        terminal.field("Verdict", _verdict(result))
        terminal.field(
            "Gap",
            f"Points from the best{' or, without a block, from the whole recipe' * ablated}. Real means p < 0.05 in a "
            f"paired test{f', corrected for {result.tests:,} comparisons' * (result.tests > 1)}.",
        )
    terminal.field("Scored", _method(result))
    terminal.field("Baseline", f"majority {result.baseline:.1%}{' (micro-F1)' * result.multi_label}")
    if any(standing.shared_seconds for standing in result.ranking):
        terminal.field("Time", "To train each alone. Shared features were computed once, but count in every time.")


@click.command("compare")
@flags.data
@click.option(
    "--recipe",
    "recipes",
    metavar="NAME",
    multiple=True,
    help="A built-in recipe or a TOML file. Repeat it for each.  [default: auto, ngrams, fast and four baselines]",
)
@click.option("--test", metavar="DATA", help="Score on these rows, and not by cross-validation.")
@click.option("--sweep", metavar="KEY=A,B", help="Try each value of a setting, as in cost=0.1,1,10.")
@click.option("--ablate", is_flag=True, help="Also run each recipe without each of its feature blocks.")
@click.option("--folds", type=int, metavar="N", help="Folds for every recipe. 1 holds out a fifth.  [default: 5]")
@flags.reading()
@flags.seed
@flags.resources
@flags.as_json
@reporting.report
def command(
    data: tuple[str, ...], recipes: tuple[str, ...], as_json: bool, report: reporting.Report, **settings: Any
) -> None:
    """Rank recipes on the same rows, and tell which differences are real.

    DATA is as for train. With --sweep or --ablate and no --recipe, the recipe is ngrams.
    List the recipes with: wordprint recipes
    """
    outputs.check([report.path], data, settings["test"], *recipes, settings["metadata"])
    report.result = result = wordprint.compare(flags.source(data), recipes, **settings)
    terminal.notes(result.notes)
    if as_json:
        terminal.print_json(result)
    else:
        _show(result)
