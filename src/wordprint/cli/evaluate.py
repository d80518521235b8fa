from dataclasses import replace
from typing import TYPE_CHECKING

import click

from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    from wordprint.corpus.options import ReadOptions
    from wordprint.model.evaluation import Against, Evaluation

_LABELS_SHOWN, _CHANGES_SHOWN = 20, 4


def _show_against(against: "Against", multi_label: bool) -> None:
    verdict = "Worse than" if against.worse else "Better than" if against.better else "Not clearly different from"
    low, high = (100 * end for end in against.interval)
    chance = "p < 0.001" if against.p_value < 0.001 else f"p = {against.p_value:.3f}"
    terminal.field(
        "Against",
        f"{verdict} the other model: {'mean F1' if multi_label else 'accuracy'} {against.score:.1%} against "
        f"{against.old_score:.1%} on {counted(against.n, 'row')} new to both, {100 * against.change:+.1f} points "
        f"(95% interval {low:+.1f} to {high:+.1f}, {chance}).",
    )
    for name, changes in (("Gained", against.gained), ("Lost", against.lost)):
        if changes:
            moves = (
                f"{terminal.clip(each.label)} (F1 {each.old_f1:.0%} to {each.f1:.0%})"
                for each in changes[:_CHANGES_SHOWN]
            )
            more = f" and {len(changes) - _CHANGES_SHOWN:,} more" * (len(changes) > _CHANGES_SHOWN)
            terminal.field(name, ", ".join(moves) + more)


def _show_labels(result: "Evaluation") -> None:
    scores = list(result.per_label.items())
    if len(scores) > _LABELS_SHOWN:
        scores = sorted(scores, key=lambda item: item[1].f1)[:_LABELS_SHOWN]
    terminal.say()
    terminal.table(
        ["label", "rows", "precision", "recall", "F1"],
        [
            [terminal.clip(label, 50), f"{it.support:,}", f"{it.precision:.1%}", f"{it.recall:.1%}", f"{it.f1:.1%}"]
            for label, it in scores
        ],
    )
    if len(scores) < len(result.per_label):
        terminal.say(f"These are the weakest {len(scores)} of {len(result.per_label):,} labels. --json has them all.")
    if result.confusions:
        terminal.say()
        rows = [[terminal.clip(it.label), terminal.clip(it.predicted), f"{it.count:,}"] for it in result.confusions[:5]]
        terminal.table(["label", "taken for", "rows"], rows)


def _show(result: "Evaluation") -> None:
    from wordprint.cli.summary import some, with_interval

    left_out = f"; left out {result.unlabelled:,} with no label" if result.unlabelled else ""
    terminal.field("Scored", counted(result.n, "row") + left_out)
    macro = f"macro-F1 {result.macro_f1:.1%}; majority baseline {result.baseline:.1%}"
    if result.multi_label:
        terminal.field("Micro-F1", f"{result.micro_f1:.1%}; {macro}")
        terminal.field("Exact set", with_interval(result.accuracy, result.interval))
    else:
        terminal.field("Accuracy", f"{with_interval(result.accuracy, result.interval)}; {macro}")
    loss = "" if result.log_loss is None else f"log loss {result.log_loss:.3f}, "
    terminal.field("Confidence", f"{loss}calibration error {result.ece:.3f}")
    if (overlap := result.overlap).n:
        name, rest = (
            ("micro-F1", overlap.micro_f1_without) if result.multi_label else ("accuracy", overlap.accuracy_without)
        )
        without = "So this says nothing about new texts." if rest is None else f"Without them, {name} is {rest:.1%}."
        terminal.field("Overlap", f"{overlap.n:,} of {counted(result.n, 'row')} were also in training. {without}")
    if unseen := result.unseen_labels:
        terminal.field(
            "Unseen",
            f"{counted(sum(unseen.values()), 'row')} counted as wrong. The model lacks: {some(unseen, 10)}.",
        )
    if result.against:
        _show_against(result.against, result.multi_label)
    _show_labels(result)


@click.command("evaluate")
@click.argument("model_path", metavar="MODEL")
@flags.data
@click.option("--against", metavar="OTHER_MODEL", help="Another model to compare with, row by row.")
@click.option("--fail-if-worse", is_flag=True, help="Exit with status 1 if MODEL is worse by more than chance.")
@flags.reading("time")
@flags.resources
@flags.as_json
@reporting.report
def command(
    model_path: str,
    data: tuple[str, ...],
    against: str | None,
    fail_if_worse: bool,
    options: "ReadOptions",
    as_json: bool,
    report: reporting.Report,
) -> int:
    """Score a model on labelled data.

    DATA is as for train, and should be new to the model. The columns that it was trained on are preferred.
    """
    from wordprint.corpus.intake import take_in
    from wordprint.model.evaluation import score
    from wordprint.model.file import load

    if fail_if_worse and not against:
        raise click.UsageError("--fail-if-worse needs --against, to name the model to compare with.")
    outputs.check([report.path], data, model_path, against, options.metadata)
    model, other = load(model_path), load(against) if against else None
    result = score(model, take_in(flags.source(data), replace(options, labelled=True, like=model.origin)), other)
    report.result = result
    for note in result.notes:
        terminal.note(note)
    if as_json:
        terminal.print_json(result)
    else:
        _show(result)
    return int(fail_if_worse and result.against is not None and result.against.worse)
