"""A member that reads the texts itself and can afford one split, as a fine-tuned encoder does."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import wordprint
from wordprint.features.encoders.block import EncoderBlock
from wordprint.learners.learner import TextFit, TextLearner
from wordprint.learners.linear.logistic import Logistic
from wordprint.training.task import prepare
from wordprint.training.training import Method, run


@dataclass(frozen=True, kw_only=True)
class Tuned(TextLearner):
    """Its fitted form is an ONNX encoder and a linear head."""

    costly = True
    folder: str
    fits: list = field(default_factory=list, compare=False)

    def fit(self, texts, examples, choices):
        self.fits.append(examples.rows)
        fitted = EncoderBlock(model=self.folder).source().fit(texts)
        return TextFit(fitted.extractor, Logistic(cost=10).fit(fitted.features.matrix, examples, choices))


class TunedOnce(Tuned):
    """It goes on from its fit on the split, by changing nothing."""

    def fit(self, texts, examples, choices):
        fit = super().fit(texts, examples, choices)
        scorers = list(fit.scorers)
        return TextFit(fit.extractor, iter(scorers), lambda _: TextFit(fit.extractor, iter(scorers)))


def training_of(learner, texts, labels, alone=False, **reading):
    base = replace(wordprint.load_recipe("words"), folds=5)
    recipe = replace(base, learners=({} if alone else base.learners) | {"tuned": learner})
    return run(prepare(wordprint.read(texts, labels, **reading)), Method(recipe))


@pytest.mark.parametrize(("kind", "fitted_on"), [(Tuned, [480, 600]), (TunedOnce, [480])])
def test_a_costly_member_joins_the_blend_on_one_split(kind, fitted_on, toy_encoder, tickets, tmp_path):
    """Only the encoder can label one half of the texts, and only n-grams the other."""
    known, new = toy_encoder.texts(300), toy_encoder.texts(60, start=300)
    learner = kind(folder=str(toy_encoder.folder))
    training = training_of(learner, known.texts + tickets.texts, known.labels + tickets.labels)
    model, estimate = training.model, training.model.summary.estimate
    assert (estimate.folds, estimate.n) == (1, 120)
    assert estimate.accuracy > max(member.accuracy for member in model.summary.members) + 0.05
    assert not set(training.held_out_probabilities(every_row=False).positions) & set(learner.fits[0])

    assert len(training.held_out_probabilities().positions) == 600
    wordprint.write_report(training, tmp_path / "report.html")
    assert [len(rows) for rows in learner.fits] == fitted_on

    replace(model, recipe=wordprint.load_recipe("words")).save(tmp_path / "model")  # No file can name `Tuned`.
    loaded = wordprint.load(tmp_path / "model")
    assert loaded.predict([*new.texts, "I forgot my password"]).labels == [*new.labels, "account"]


def test_a_costly_member_gets_one_split_of_whole_groups_even_where_they_are_few(toy_encoder):
    data, learner = toy_encoder.texts(90), TunedOnce(folder=str(toy_encoder.folder))
    groups = np.arange(90) % 9
    training = training_of(learner, data.texts, data.labels, alone=True, group=groups.tolist())
    (trained,), held = learner.fits, training.held_out_probabilities()
    assert training.model.summary.estimate.split == "grouped"
    assert set(held.labels) == set("abc") and not set(groups[held.positions]) & set(groups[trained])


def test_a_costly_member_with_several_labels_a_text(toy_encoder):
    data = toy_encoder.texts(300)
    labels = [[label, "x"] if label == "a" else [label] for label in data.labels]
    model = training_of(Tuned(folder=str(toy_encoder.folder)), data.texts, labels, alone=True).model
    assert model.summary.estimate.micro_f1 > 0.9
    assert model.predict(data.texts[:2]).labels == [["a", "x"], ["b"]]
