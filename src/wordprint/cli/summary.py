"""A model's summary in words, for `train` and `info`."""

import shlex
from collections.abc import Iterable

from wordprint.cli import terminal
from wordprint.corpus.corpus import Origin
from wordprint.model.model import Model
from wordprint.model.summary import Estimate, Summary
from wordprint.runtime.wording import counted

_WEAKEST = 3
_NOTABLE_SHARE = 0.02


def some(names: Iterable[str], most: int = 5) -> str:
    listed = [terminal.clip(name) for name in names]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def with_interval(share: float, interval: tuple[float, float]) -> str:
    return f"{share:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def _rows(summary: Summary, origin: Origin) -> str:
    unit = origin.unit or ("document" if origin.documents else "row")
    parts = [
        counted(summary.rows, f"{unit}-word piece" if unit.isdecimal() else unit),
        counted(len(summary.label_counts), "label"),
    ]
    text = ", ".join([*parts, counted(summary.groups, "group")] if summary.groups else parts)
    roles = {"text": " + ".join(origin.text), "label": origin.label, "group": origin.group, "time": origin.time}
    columns = ", ".join(f"{role}: {terminal.clip(name)}" for role, name in roles.items() if name)
    return f"{text} ({columns})" if columns else text


def _method(summary: Summary, estimate: Estimate, origin: Origin) -> str:
    if estimate.split == "time":
        how = f"On the latest {counted(estimate.n, 'row')} by {origin.time}, trained on the earlier ones"
    else:
        how = (
            f"{estimate.folds}-fold cross-validation"
            if estimate.folds > 1
            else f"A hold-out of {counted(estimate.n, 'row')}"
        )
    together = ["groups"] * (summary.groups > 0 and not estimate.groups_ignored)
    if summary.duplicates:
        letters_split = estimate.groups_ignored and not summary.groups
        together.append("exact copies" if letters_split else counted(summary.duplicates, "duplicate"))
    how += f", with {' and '.join(together)} kept to one side." if together else "."
    return how + (
        f" A random split would claim {estimate.random_split:.1%}." if estimate.random_split is not None else ""
    )


def _unscored(summary: Summary) -> str:
    assert summary.estimate
    scored = summary.estimate.per_label
    untested = [label for label in summary.not_assessable if label not in scored or not scored[label].support]
    share = sum(summary.label_counts[label] for label in untested) / sum(summary.label_counts.values())
    return f" The figure says nothing of {share:.0%} of the data." if share >= _NOTABLE_SHARE else ""


def _cautions(summary: Summary, origin: Origin) -> list[str]:
    estimate, cautions = summary.estimate, []
    if estimate and estimate.groups_ignored:
        groups = "groups" if summary.groups else "form letters"
        cause = (
            f"the same {groups} run through the whole period"
            if estimate.split == "time"
            else f"a label needs two {groups} for one to be held out"
        )
        cautions.append(
            f"Accuracy on new {groups} cannot be estimated: {cause}. The figure is for known {groups} only."
        )
    if estimate and summary.not_assessable:
        if estimate.split == "time":
            why = "not among both the earlier and the latest rows"
        elif estimate.folds == 1:
            why = "not on both sides of the hold-out"
        elif all(summary.label_counts[label] == 1 for label in summary.not_assessable):
            why = "only one example"
        else:
            why = "too few groups" if estimate.split == "grouped" else "too few different examples"
        cautions.append(f"Trained on, but not assessable ({why}): {some(summary.not_assessable)}.{_unscored(summary)}")
    if estimate and estimate.unseen:
        cautions.append(
            f"Accuracy counts {counted(estimate.unseen, 'held-out row')} as wrong for having a label that no row on "
            "the training side has: expect new labels about as often. Macro-F1 leaves those labels out."
        )
    if origin.date_columns and not origin.time:
        cautions.append(
            f"Texts drift. To estimate on the latest rows, add --time {shlex.quote(origin.date_columns[0])}."
        )
    return cautions


def _show_estimate(model: Model, estimate: Estimate) -> None:
    if model.multi_label:
        terminal.field(
            "Micro-F1",
            f"{with_interval(estimate.micro_f1, estimate.micro_f1_interval)}; macro-F1 {estimate.macro_f1:.1%}",
        )
    else:
        terminal.field(
            "Accuracy", f"{with_interval(estimate.accuracy, estimate.interval)}; macro-F1 {estimate.macro_f1:.1%}"
        )
    terminal.field("Estimated", _method(model.summary, estimate, model.origin))
    terminal.field("Baselines", f"random {estimate.random_baseline:.1%}, majority {estimate.baseline:.1%}")
    untested = set(model.summary.not_assessable)
    weakest = sorted((it.f1, label) for label, it in estimate.per_label.items() if label not in untested and it.f1 < 1)
    if weakest:
        terminal.field(
            "Weakest", ", ".join(f"{terminal.clip(label)} (F1 {f1:.0%})" for f1, label in weakest[:_WEAKEST])
        )
    if any(each.answered for each in estimate.coverage):
        shares = [
            f"{f'{each.answered:.0%}' if each.answered else 'none'} at {each.precision:.0%}"
            for each in estimate.coverage
        ]
        terminal.field("Can answer", f"{shares[0].replace(' at ', ' of texts at ')} precision, {', '.join(shares[1:])}")
    else:
        terminal.field("Can answer", "The held-out rows cannot show 90% precision for any share of texts.")


def show_summary(model: Model) -> None:
    summary = model.summary
    terminal.field("Read", _rows(summary, model.origin))
    if summary.left_out:
        terminal.field(
            "Left out", ", ".join(f"{counted(rows, 'row')} with {why}" for why, rows in summary.left_out.items())
        )
    goal = ", tuned for macro-F1" * (model.recipe.optimize == "macro-f1")
    terminal.field("Recipe", " ".join([f"{summary.recipe}{goal}.", *summary.choices, *summary.costs]))
    if summary.estimate:
        _show_estimate(model, summary.estimate)
    else:
        terminal.field(
            "Accuracy",
            "Cannot be estimated, nor confidence calibrated: that takes two labels with two different texts each. "
            "Variants of one text count as one.",
        )
    for caution in _cautions(summary, model.origin):
        terminal.field("Note", caution)


def show_training(model: Model, origin: Origin, path: str) -> None:
    show_summary(model)
    terminal.field("Saved", path, wrap=False)
    terminal.field(
        "Next", f"wordprint predict {shlex.quote(path)} {'NEW_FOLDER' if origin.documents else 'NEW.csv'}", wrap=False
    )
