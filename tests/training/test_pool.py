"""Unlabelled rows, labels that have no rows yet, and training again as labels arrive."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

import wordprint
from wordprint.errors import DataError
from wordprint.features.encoders.block import EncoderBlock
from wordprint.learners.learner import TextFit, TextLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import progress
from wordprint.training.pool import Pool
from wordprint.training.training import Method, run


def first(count, labels):
    return [*labels[:count], *[None] * (len(labels) - count)]


def test_unlabelled_rows_change_no_answer_of_train(tickets, ticket_model):
    unlabelled = [f"{text} please" for text in tickets.texts[:100]]
    model = wordprint.train(unlabelled + tickets.texts, [None] * 100 + tickets.labels, recipe="ngrams")
    assert model.summary.estimate == ticket_model.summary.estimate
    assert (model.predict(unlabelled).probabilities == ticket_model.predict(unlabelled).probabilities).all()


def test_new_labels_do_not_compute_the_features_again(toy_encoder):
    data, method = toy_encoder.texts(300), Method.of("fast", encoder=toy_encoder.folder)
    task = Pool(wordprint.read(["", *data.texts])).task([None, *first(15, data.labels)])
    run(task, method)
    stages = set()
    with progress.listening(SimpleNamespace(advance=lambda stage, *_: stages.add(stage))):
        training = run(task.pool.task([None, *first(60, data.labels)]), method)
    assert "Tuning" in stages and not [stage for stage in stages if "Encoding" in stage or "n-grams" in stage]
    assert training.model.summary.left_out == {"no text": 1, "no label": 240}
    assert training.held_out_probabilities().positions.tolist() == list(range(1, 61))
    assert training.model.evaluate(data.texts[60:], data.labels[60:]).accuracy > 0.95


@pytest.mark.parametrize(("recipe", "goal"), [("ngrams", "accuracy"), ("words", "macro-f1"), ("logistic", "accuracy")])
@pytest.mark.parametrize("several", [False, True])
def test_a_described_label_needs_no_rows(recipe, goal, several, tickets):
    labels = [[label] for label in tickets.labels] if several else tickets.labels
    task = Pool(wordprint.read(tickets.texts)).task(first(200, labels), {"jobs": "Asking about vacancies"})
    model = run(task, Method.of(recipe, goal)).model
    assert task.examples().descriptions == {"jobs": "Asking about vacancies"}
    assert model.summary.label_counts["jobs"] == 0 and "jobs" in model.summary.not_assessable
    assert not any("jobs" in answer for answer in model.predict(tickets.texts[:200]).labels)
    assert model.summary.estimate.micro_f1 > 0.5


@dataclass(frozen=True, kw_only=True)
class FromDescriptions(TextLearner):
    folder: str

    def fit(self, texts, examples, choices):
        encoder = EncoderBlock(model=self.folder).source().load()
        vectors = encoder.vectors([examples.descriptions[label] for label in examples.targets.labels])
        return TextFit(encoder, iter([Linear(vectors.T, np.zeros(len(vectors)))]))


def test_descriptions_alone_can_give_a_model_with_no_estimate(toy_encoder):
    data = toy_encoder.texts(60)
    task = Pool(wordprint.read(data.texts)).task([None] * 60, dict(zip("abc", data.texts, strict=False)))
    recipe = replace(
        wordprint.load_recipe("fast"), learners={"names": FromDescriptions(folder=str(toy_encoder.folder))}
    )
    model = run(task, Method(recipe)).model
    assert model.summary.estimate is None
    assert model.predict(data.texts).labels == data.labels
    for needs_rows in ("auto", "fast"):
        with pytest.raises(DataError, match="no row has a label yet"):
            run(task, Method.of(needs_rows))


def test_only_rows_drawn_at_random_make_the_estimate(tickets):
    pool, drawn = Pool(wordprint.read(tickets.texts)), np.random.default_rng(0).random(300) < 0.3
    training = run(pool.task(tickets.labels, random_sample=drawn), Method.of("ngrams"))
    assert training.held_out_probabilities(every_row=False).positions.tolist() == np.flatnonzero(drawn).tolist()
    only_those = wordprint.train(tickets.texts, np.where(drawn, tickets.labels, None).tolist(), recipe="ngrams")
    assert training.model.summary.estimate.n == only_those.summary.estimate.n
    assert training.model.summary.estimate.accuracy > only_those.summary.estimate.accuracy + 0.1
    assert run(pool.task(tickets.labels, random_sample=[False] * 300), Method.of("fast")).model.summary.estimate is None


def test_labels_must_match_the_rows(tickets):
    with pytest.raises(DataError, match="300 rows, but 2 values"):
        Pool(wordprint.read(tickets.texts)).task(["a", "b"])
