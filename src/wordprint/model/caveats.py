"""What a model's estimate does not cover, in sentences that the terminal, the report and a comparison share."""

from wordprint.corpus.corpus import Origin
from wordprint.model.summary import Estimate, Summary, one_random_in
from wordprint.runtime.short_names import some
from wordprint.runtime.wording import counted, option

_NOTABLE_SHARE = 0.02  # If the labels that were never scored hold less of the data than this, the share is not given.


def unseen_labels(rows: int) -> str:
    return (
        f"Accuracy counts {counted(rows, 'held-out row')} as wrong for having a label that no row on the training "
        "side has: expect new labels about as often. Macro-F1 leaves those labels out."
    )


def _groups_ignored(summary: Summary, estimate: Estimate) -> str:
    groups = "groups" if summary.groups else "form letters"
    cause = (
        f"the same {groups} run through the whole period"
        if estimate.split == "time"
        else f"a label needs two {groups} for one to be held out"
    )
    return f"Accuracy on new {groups} cannot be estimated: {cause}. The figure is for known {groups} only."


def _not_assessable(summary: Summary, estimate: Estimate) -> str:
    labels, counts, scored = summary.not_assessable, summary.label_counts, estimate.per_label
    if estimate.split == "time":
        why = "not among both the earlier and the latest rows"
    elif estimate.folds == 1:
        why = "not on both sides of the hold-out"
    elif all(counts[label] == 1 for label in labels):
        why = "only one example"
    else:
        why = "too few groups" if estimate.split == "grouped" else "too few different examples"
    unscored = sum(counts[label] for label in labels if label not in scored or not scored[label].support)
    share = unscored / sum(counts.values())
    extent = f" The figure says nothing of {share:.0%} of the data." if share >= _NOTABLE_SHARE else ""
    return f"Trained on, but not assessable ({why}): {some(labels)}.{extent}"


def no_estimate(summary: Summary) -> str:
    """Why a model has no estimate, and what would give it one."""
    if not (needed := summary.random_rows_needed):
        return (
            "Cannot be estimated, nor confidence calibrated: that takes two labels with two different texts each. "
            "Variants of one text count as one."
        )
    texts = summary.rows + summary.unlabelled + summary.left_out.get("no label", 0)
    rows = counted(needed, "more row" if summary.rows > summary.picked else "row")
    return (
        f"No estimate, so confidence is cautious and no precision is promised. These take {rows} labelled at random, "
        f"or about {one_random_in(texts) * needed} answers in wordprint label."
    )


def caveats(summary: Summary, origin: Origin) -> tuple[str, ...]:
    estimate, found = summary.estimate, []
    if estimate and estimate.groups_ignored:
        found.append(_groups_ignored(summary, estimate))
    if estimate and summary.not_assessable and not (summary.picked or (summary.unlabelled and not summary.teacher)):
        found.append(_not_assessable(summary, estimate))
    if estimate and estimate.unseen:
        found.append(unseen_labels(estimate.unseen))
    if origin.date_columns and not origin.time:
        found.append(f"Texts drift. To estimate on the latest rows, add {option('time', origin.date_columns[0])}.")
    return tuple(found)
