"""A model's summary in words, for `train` and `info`."""

from wordprint.cli import terminal
from wordprint.corpus.corpus import Origin
from wordprint.model.caveats import no_estimate
from wordprint.model.model import Model
from wordprint.model.summary import Estimate, SizeLimit, Summary, TeacherScore
from wordprint.runtime.short_names import shortened
from wordprint.runtime.wording import counted, file_size

_WEAKEST = 3


def with_interval(share: float, interval: tuple[float, float]) -> str:
    return f"{share:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def _rows(summary: Summary, origin: Origin) -> str:
    unit = origin.unit or ("document" if origin.documents else "row")
    noun = f"{unit}-word piece" if unit.isdecimal() else unit
    rows = counted(summary.rows, f"labelled {noun}" if summary.unlabelled else noun)
    parts = [
        f"{rows} and {summary.unlabelled:,} unlabelled" if summary.unlabelled else rows,
        counted(len(summary.label_counts), "label"),
    ]
    text = ", ".join([*parts, counted(summary.groups, "group")] if summary.groups else parts)
    roles = {"text": " + ".join(origin.text), "label": origin.label, "group": origin.group, "time": origin.time}
    columns = ", ".join(f"{role}: {terminal.clip(name)}" for role, name in roles.items() if name)
    return f"{text} ({columns})" if columns else text


def _method(summary: Summary, estimate: Estimate, origin: Origin) -> str:
    if estimate.split == "time":
        how = f"On the latest {counted(estimate.n, 'row')} by {origin.time}, trained on the earlier ones"
    elif estimate.folds > 1:
        how = f"{estimate.folds}-fold cross-validation"
    else:
        how = f"A hold-out of {counted(estimate.n, 'row')}"
    if summary.picked:
        how += f" among the {summary.rows - summary.picked:,} rows that were not picked for labelling"
    together = ["groups"] * (summary.groups > 0 and not estimate.groups_ignored)
    if summary.duplicates:
        letters_split = estimate.groups_ignored and not summary.groups
        together.append("exact copies" if letters_split else counted(summary.duplicates, "duplicate"))
    how += f", with {' and '.join(together)} kept to one side." if together else "."
    return how + (
        f" A random split would claim {estimate.random_split:.1%}." if estimate.random_split is not None else ""
    )


def _show_estimate(model: Model, estimate: Estimate) -> None:
    name, score = ("Micro-F1", estimate.micro_f1) if model.multi_label else ("Accuracy", estimate.accuracy)
    terminal.field(name, f"{with_interval(score, estimate.micro_f1_interval)}; macro-F1 {estimate.macro_f1:.1%}")
    terminal.field("Estimated", _method(model.summary, estimate, model.origin))
    terminal.field("Baselines", f"random {estimate.random_baseline:.1%}, majority {estimate.baseline:.1%}")
    untested = set(model.summary.not_assessable)
    weakest = sorted((it.f1, label) for label, it in estimate.per_label.items() if label not in untested and it.f1 < 1)
    if weakest:
        short = shortened(estimate.per_label)
        terminal.field("Weakest", ", ".join(f"{short[label]} (F1 {f1:.0%})" for f1, label in weakest[:_WEAKEST]))
    if any(each.answered for each in estimate.coverage):
        shares = [
            f"{f'{each.answered:.0%}' if each.answered else 'none'} at {each.precision:.0%}"
            for each in estimate.coverage
        ]
        terminal.field("Can answer", f"{shares[0].replace(' at ', ' of texts at ')} precision, {', '.join(shares[1:])}")
    else:
        terminal.field("Can answer", "The held-out rows cannot show 90% precision for any share of texts.")


def _size(model: Model, size: SizeLimit) -> str:
    said = f"Cut from {file_size(size.unlimited_size)} to fit in {file_size(size.max_size)}"
    if size.ngrams < size.unlimited_ngrams:
        said += f", keeping {size.ngrams:,} of {counted(size.unlimited_ngrams, 'n-gram')}"
    if (now := model.summary.estimate) and size.unlimited_score is not None:
        said += f". That took {model.decision.kind.measure} from {size.unlimited_score:.1%} to {now.micro_f1:.1%}"
        said += f", and log loss from {size.unlimited_log_loss:.3f} to {now.log_loss:.3f}"
    return f"{said}."


def _show_teacher(summary: Summary, teacher: TeacherScore) -> None:
    scores = {"teacher": teacher.score, "student": summary.estimate and summary.estimate.micro_f1}
    for role, name in {"teacher": teacher.recipe, "student": "this model"}.items():
        score, rate = scores[role], summary.rates.get(role)
        figures = [] if score is None else [f"{score:.1%} on the held-out rows"]
        figures += [f"about {float(f'{rate:.2g}'):,.0f} texts a second on one thread"] if rate else []
        terminal.field(role.capitalize(), ", ".join([name, *figures]))


def show_left_out(reasons: dict[str, int]) -> None:
    if reasons:
        terminal.field("Left out", ", ".join(f"{counted(rows, 'row')} with {why}" for why, rows in reasons.items()))


def show_summary(model: Model) -> None:
    summary = model.summary
    terminal.field("Read", _rows(summary, model.origin))
    show_left_out(summary.left_out)
    goal = ", tuned for macro-F1" * (model.recipe.optimize == "macro-f1")
    terminal.field("Recipe", " ".join([f"{summary.recipe}{goal}.", *summary.choices, *summary.costs]))
    if summary.teacher:
        _show_teacher(summary, summary.teacher)
    if summary.estimate:
        _show_estimate(model, summary.estimate)
    else:
        terminal.field("Accuracy", no_estimate(summary))
    if summary.size_limit:
        terminal.field("Size", _size(model, summary.size_limit))
    for caveat in model.caveats:
        terminal.field("Note", caveat)
