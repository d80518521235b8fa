"""The findings in words. No sentence here quotes a text, so that a page without quotes can show them all."""

import numpy as np

from wordprint.analysis.drift.results import Figures, LabelMix
from wordprint.analysis.drift.sample import Sample
from wordprint.analysis.drift.scored import Scored
from wordprint.model.declining import FEWEST_TO_COMPARE
from wordprint.model.model import Model
from wordprint.runtime.wording import counted, listed, option

_MANY_COPIES = 0.05  # Copies that make up this share of the texts are pointed out. It is a judgement, not tuned.
_FEW_HELD_OUT = 300  # With fewer held-out rows, the result says that it is weak. This too is a judgement.


def _mix(mix: LabelMix) -> str:
    moves = [each for each in mix.labels.items() if each[1].changed] or list(mix.labels.items())
    named = ", ".join(f"{listed([label])} from {it.then:.0%} to {it.now:.0%}" for label, it in moves[:3])
    return f"The label mix has changed: {named}{', and others' * (len(moves) > 3)}."


def reasons(found: Figures, topics: list[float], measure: str) -> list[str]:
    """`topics` has the share of each new topic that matters among these texts."""
    said = []
    if topics:
        subject = "A new topic makes" if len(topics) == 1 else f"{len(topics)} new topics make"
        said.append(f"{subject} up {sum(topics):.0%} of the texts.")
    if (it := found.unfamiliar) and it.changed:
        said.append(f"{it.now:.0%} of the texts are unfamiliar, against {it.then:.0%} in training.")
    if found.mix and found.mix.changed:
        said.append(_mix(found.mix))
    if (it := found.accuracy) and it.changed:
        said.append(f"The {measure} to expect has fallen from {it.then:.0%} to {it.now:.0%}.")
    return said


def verdict(whole: bool, latest: str | None, scored: Scored, independent: float) -> str:
    """`latest` names the latest period, if its texts have drifted."""
    if whole:
        return "These texts have drifted from what the model was trained on."
    if latest:
        return f"The latest texts ({latest}) have drifted from what the model was trained on."
    if independent == 0:
        return "The model was trained on these very texts, so they cannot show drift."
    if independent < FEWEST_TO_COMPARE:
        return "No drift was found, but there are too few independent texts to tell."
    if not scored.held_out or scored.held_out.effective_rows < _FEW_HELD_OUT:
        return "No drift was found, as far as this model can tell."
    return "No drift was found: these texts are like those that the model was trained on."


def next_step(model: Model, found: Figures | None, topics: bool, batch: int, independent: float) -> str:
    """`found` has the figures of the texts that have drifted, if any have."""
    if found is None:
        return "Nothing needs doing." if independent >= FEWEST_TO_COMPARE else "Check a few hundred new texts."
    label = f"Label the batch of {counted(batch, 'text')}"
    if topics:
        return f"{label}, with a new label where none fits. Add it to the training data, and train again."
    if any(each and each.changed for each in (found.unfamiliar, found.accuracy)):
        return (
            f"{label}, add it to the training data, and train again. Until then, predict with "
            f"{option('min_precision')} to leave the doubtful texts to a person."
        )
    counts = model.summary.label_counts.values()
    balanced = " The training labels were equally common, so this may be the natural mix and no change over time."
    return (
        "The model still fits these texts, but counting its labels would understate the change, and its confidence "
        f"assumes the old mix.{balanced * (max(counts) <= 1.05 * min(counts))} Predict with {option('min_precision')}, "
        f"which allows for the new mix, or {label.lower()} and train on it too."
    )


def limits(scored: Scored, sample: Sample, unfamiliar: np.ndarray) -> list[str]:
    model, uniform, said = scored.model, sample.uniform, []
    if not (model.summary.estimate and model.curve):
        said.append(
            "The model had too few labelled rows to measure its errors, so neither the label mix nor the accuracy can "
            "be told, and only a plain new topic can be found. Train on more rows."
        )
    elif not scored.held_out:
        said.append(
            "The model was saved by release 0.1 and kept no held-out answers. Only very strange texts count as "
            "unfamiliar, a new topic is easier to miss, and the accuracy rests on the model's own confidence, so it "
            "may be too high. Train it again for the full check."
        )
    elif (rows := round(scored.held_out.effective_rows)) < _FEW_HELD_OUT:
        said.append(f"The model's held-out rows count as only {rows:,}, so only a large change can be seen.")
    if (seen := scored.trained_on[uniform].mean()) >= _MANY_COPIES:
        said.append(f"{seen:.0%} of the texts were in the training data. They count only toward the label mix.")
    copies = np.bincount(scored.original[uniform & unfamiliar], minlength=1)
    if copies.max() >= max(_MANY_COPIES * uniform.sum(), 3):
        share = copies.max() / uniform.sum()
        said.append(f"{share:.0%} of the texts are copies of one unfamiliar text or form letter, which is no topic.")
    if sample.blank:
        said.append(f"Left out {counted(sample.blank, 'row')} with no text.")
    if sample.unit and (undated := sample.n - sum(sample.sizes.values())):
        said.append(f"The periods leave out {counted(undated, 'text')} with no readable date.")
    return said
