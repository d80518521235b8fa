from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordprint
from wordprint.cli import options as flags
from wordprint.cli import outputs, reporting, terminal
from wordprint.runtime.short_names import shortened, some
from wordprint.runtime.wording import counted

if TYPE_CHECKING:
    from wordprint.model.evaluation.results import Against, Evaluation, Scores

_LABELS_SHOWN, _CHANGES_SHOWN, _LABEL_WIDTH = 20, 4, 48


def _show_against(against: "Against", multi_label: bool, short: dict[str, str]) -> None:
    verdict = "Worse than" if against.worse else "Better than" if against.better else "Not clearly different from"
    low, high = (100 * end for end in against.interval)
    chance = "p < 0.001" if against.p_value < 0.001 else f"p = {against.p_value:.3f}"
    terminal.field(
        "Against",
        f"{verdict} {against.model_name}: {'mean F1' if multi_label else 'accuracy'} {against.score:.1%} against "
        f"{against.old_score:.1%} on {counted(against.n, 'row')} new to both, {100 * against.change:+.1f} points "
        f"(95% interval {low:+.1f} to {high:+.1f}, {chance}).",
    )
    for name, changes in (("Gained", against.gained), ("Lost", against.lost)):
        if changes:
            moves = (
                f"{short[each.label]} (F1 {each.old_f1:.0%} to {each.f1:.0%})" for each in changes[:_CHANGES_SHOWN]
            )
            more = f" and {len(changes) - _CHANGES_SHOWN:,} more" * (len(changes) > _CHANGES_SHOWN)
            terminal.field(name, ", ".join(moves) + more)


def _show_labels(result: "Scores", short: dict[str, str]) -> None:
    scores = list(result.per_label.items())
    if len(scores) > _LABELS_SHOWN:
        scores = sorted(scores, key=lambda item: item[1].f1)[:_LABELS_SHOWN]
    terminal.say()
    terminal.table(
        ["label", "rows", "precision", "recall", "F1"],
        [
            [short[label], f"{it.support:,}", f"{it.precision:.1%}", f"{it.recall:.1%}", f"{it.f1:.1%}"]
            for label, it in scores
        ],
    )
    if len(scores) < len(result.per_label):
        terminal.say(f"These are the weakest {len(scores)} of {len(result.per_label):,} labels. --json has them all.")
    if result.confusions:
        terminal.say()
        rows = [[short[it.label], short[it.predicted], f"{it.count:,}"] for it in result.confusions[:5]]
        terminal.table(["label", "taken for", "rows"], rows)


def _show_overlap(result: "Evaluation") -> None:
    if result.without_overlap is None:
        rows = f"{result.n:,} of {counted(result.n, 'row')}"
        terminal.field("Overlap", f"{rows} were also in training. So this says nothing about new texts.")
    elif left_out := result.n - result.without_overlap.n:
        rows = f"{left_out:,} of {counted(result.n, 'row')} were also in training"
        terminal.field(
            "Overlap",
            f"{rows}{', for one model or both' * bool(result.against)}, and are left out of these figures. "
            f"With them, {'micro-F1' if result.multi_label else 'accuracy'} would be {result.micro_f1:.1%}.",
        )


def _show(result: "Evaluation") -> None:
    from wordprint.cli.summary import with_interval

    scores, short = result.headline, shortened(result.per_label, _LABEL_WIDTH)
    new = " not seen in training" * (scores.n < result.n)
    left_out = f"; left out {result.unlabelled:,} with no label" if result.unlabelled else ""
    terminal.field("Scored", f"{result.model_name} on {counted(scores.n, 'row')}{new}{left_out}")
    macro = f"macro-F1 {scores.macro_f1:.1%}; majority baseline {scores.baseline:.1%}"
    if result.multi_label:
        terminal.field("Micro-F1", f"{scores.micro_f1:.1%}; {macro}")
        terminal.field("Exact set", with_interval(scores.accuracy, scores.interval))
    else:
        terminal.field("Accuracy", f"{with_interval(scores.accuracy, scores.interval)}; {macro}")
    loss = "" if scores.log_loss is None else f"log loss {scores.log_loss:.3f}, "
    terminal.field("Confidence", f"{loss}calibration error {scores.ece:.3f}")
    _show_overlap(result)
    if unseen := scores.unseen_labels:
        terminal.field(
            "Unseen",
            f"{counted(sum(unseen.values()), 'row')} counted as wrong. The model lacks: {some(unseen, 10)}.",
        )
    if result.against:
        _show_against(result.against, result.multi_label, short)
    _show_labels(scores, short)


def _named(result: "Evaluation", model_path: str, against: str | None) -> "Evaluation":
    """The models are called by the names of their files, with their folders if only those differ."""
    name = Path(model_path).name
    if result.against and result.against.model_name == name:
        return replace(result, model_name=model_path, against=replace(result.against, model_name=against))
    return replace(result, model_name=name)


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
    as_json: bool,
    report: reporting.Report,
    **reading: Any,
) -> int:
    """Score a model on labelled data.

    DATA is as for train, and should be new to the model. The columns that it was trained on are preferred.
    """
    if fail_if_worse and not against:
        raise click.UsageError("--fail-if-worse needs --against, to name the model to compare with.")
    outputs.check([report.path], data, model_path, against, reading["metadata"])
    result = wordprint.evaluate(wordprint.load(model_path), flags.source(data), against=against or None, **reading)
    report.result = result = _named(result, model_path, against)
    terminal.notes(result.notes)
    if as_json:
        terminal.print_json(result)
    else:
        _show(result)
    return int(fail_if_worse and result.against is not None and result.against.worse)
