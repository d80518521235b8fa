"""Small models: quantising by default, many labels, and a limit on the file."""

import numpy as np
import pytest

import wordprint
from wordprint.errors import SettingError
from wordprint.sklearn import WordprintClassifier


def made_up(labels, each, seed=0):
    """Texts of made-up words, of which a quarter are among their label's own 12."""
    random, words = (
        np.random.default_rng(seed),
        ["".join("bcdfghklmn"[int(d)] + "a" for d in str(n)) for n in range(9000)],
    )
    numbers = np.arange(labels * each) % labels
    own, common = (
        1000 + 7 * numbers[:, None] + random.integers(12, size=(len(numbers), 16)),
        random.zipf(1.2, (len(numbers), 16)),
    )
    chosen = np.where(random.random(own.shape) < 0.25, own, common % len(words))
    return [" ".join(words[at] for at in row) for row in chosen], [f"label {number}" for number in numbers]


def saved(model, path):
    model.save(path)
    return wordprint.load(path), path.stat().st_size


@pytest.fixture(scope="module")
def forty():
    return made_up(40, 100)


@pytest.fixture(scope="module")
def unlimited(forty):
    return wordprint.fit(*forty, recipe="words")


def test_weights_are_quantised_by_default_and_the_saved_model_is_the_one_that_was_judged(unlimited, tmp_path):
    model, (texts, labels) = unlimited.model, made_up(40, 25, seed=1)
    loaded, size = saved(model, tmp_path / "model")
    ngrams = len(model.ensemble.extractors[0].extractor.keys)
    assert size < ngrams * 40 * 2 / 2  # Half of what the weights alone take in half precision.
    assert (loaded.predict(texts).probabilities == model.predict(texts).probabilities).all()
    assert model.summary.estimate.accuracy == unlimited.validation.judged.accuracy
    assert loaded.evaluate(texts, labels).accuracy == pytest.approx(model.summary.estimate.accuracy, abs=0.04)
    explanation = wordprint.explain(loaded, texts[0])
    assert explanation.exact
    assert explanation.probability == pytest.approx(loaded.predict(texts[:1]).confidence[0])


@pytest.mark.parametrize("size", [80_000, 40_000])
def test_a_limit_is_met_and_the_estimate_tells_its_cost(size, forty, unlimited, tmp_path):
    model, written = saved(wordprint.train(*forty, recipe="words", max_size=size), tmp_path / "model")
    limit, estimate, result = model.summary.size_limit, model.summary.estimate, model.evaluate(*made_up(40, 25, seed=1))
    assert 0.7 * size < written <= size
    assert (limit.max_size, limit.unlimited_score) == (size, unlimited.model.summary.estimate.accuracy)
    assert limit.ngrams < limit.unlimited_ngrams
    assert result.accuracy == pytest.approx(estimate.accuracy, abs=0.05)
    assert result.ece < 0.08
    assert "no fingerprints" in result.notes[0]


def test_a_limit_that_the_model_meets_changes_nothing(tickets, tmp_path):
    for name, size in (("free", None), ("limited", "5MB")):
        wordprint.train(tickets.path, recipe="fast", max_size=size).save(tmp_path / name)
    assert (tmp_path / "free").read_bytes() == (tmp_path / "limited").read_bytes()


def test_the_command_says_what_the_limit_cost_and_auto_leaves_out_the_encoder(cli, tickets, tmp_path):
    said = cli("train", tickets.path, "--max-size", "40kB", "-o", tmp_path / "model").words
    assert "encoder is left out: it would not fit" in said
    assert "to fit in 40 kB, keeping" in said and "That took accuracy from" in said
    assert (tmp_path / "model").stat().st_size <= 40_000
    assert cli("info", tmp_path / "model", "--json").json["size_limit"]["max_size"] == 40_000


def test_several_labels_a_text_and_the_estimator_take_a_limit(forty, tmp_path):
    texts, labels = forty[0][:800], np.arange(800)[:, None] % 40 % [2, 3, 5] == 0
    fitted = WordprintClassifier("fast", max_size="30kB").fit(texts, labels.astype(int))
    assert saved(fitted.model_, tmp_path / "model")[1] <= 30_000
    assert fitted.model_.summary.size_limit and fitted.score(texts, labels.astype(int)) > 0.3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_size": "small"}, "not a size"),
        ({"max_size": 1}, "No model fits"),
        ({"max_size": "1MB", "codebook": ["a", "b"]}, "encoder takes at least 20 MB"),
    ],
)
def test_an_impossible_limit_is_refused_before_the_data_is_read(settings, message):
    with pytest.raises(SettingError, match=message):
        wordprint.train("no such file.csv", **settings)


def test_an_encoder_that_was_asked_for_and_cannot_fit_is_refused(toy_encoder):
    with pytest.raises(SettingError, match=r"takes at least .* with no encoder"):
        wordprint.train("no such file.csv", recipe="fast", encoder=toy_encoder.folder, max_size="10kB")


def test_a_limit_below_what_the_labels_take_is_refused():
    with pytest.raises(SettingError, match=r"its 110 labels .* at least"):
        wordprint.train(*made_up(110, 5), recipe="fast", max_size="10kB")


def test_many_labels_give_one_model_on_any_number_of_threads(tmp_path):
    (texts, labels), new = made_up(300, 10), made_up(300, 2, seed=1)
    for threads in (1, 2):
        model, _ = saved(wordprint.train(texts, labels, recipe="words", threads=threads), tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert model.evaluate(*new).accuracy > 0.75
    assert wordprint.explain(model, new[0][0]).probability == pytest.approx(model.predict(new[0][:1]).confidence[0])
