"""The model of one fold, which can explain a held-out answer. Features and settings are reused, so it is quick."""

from dataclasses import replace

from wordprint.corpus.folds import Split
from wordprint.model.ensemble import Member
from wordprint.model.model import Model
from wordprint.runtime import threads
from wordprint.runtime.limits import serial_blas
from wordprint.training import members
from wordprint.training.training import Training


def fold_model(training: Training, split: Split) -> Model:
    """The model as it was when it answered this split's held-out rows, which it has never seen."""
    model, validation = training.model, training.validation
    weights = validation.blend.weights
    names = [name for name, weight in zip(validation.members, weights, strict=True) if weight > 0]
    blend = replace(validation.blend, weights=weights[weights > 0])

    def refit(name: str) -> Member:
        trial, final = validation.members[name], next(it for it in model.ensemble.members if name in it.learners)
        view, (scorer,) = members.fit(validation.task, trial.spec, split.train, [trial.choice])
        blocks = tuple(replace(block, transform=own) for block, own in zip(final.blocks, view.transforms, strict=True))
        return Member((name,), blocks, scorer, trial.calibration.scale, trial.calibration.offsets)

    with serial_blas():
        refitted = tuple(threads.run(refit, names))
    return replace(model, ensemble=replace(model.ensemble, members=refitted, blend=blend), pooling=None)
