import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import wordprint
from wordprint import Recipe, compare, load_recipe
from wordprint.analysis.compare.results import holm
from wordprint.analysis.compare.variants import Sweep
from wordprint.errors import DataError, SettingError
from wordprint.features.cues.measures import CueBlock
from wordprint.features.ngrams import NgramBlock
from wordprint.features.ngrams.vocabulary import Counter, Vocabulary
from wordprint.learners.linear.svm import Svm
from wordprint.learners.network import Network

TWO_BLOCKS = Recipe(
    name="two",
    features={"words": NgramBlock(orders=(1, 1)), "length": CueBlock(cues=("words",))},
    learners={"svm": Svm(cost=1)},
)


def rows(count, seed):
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=count)
    words = [[*random.integers(60, size=8), *(20 * label + random.integers(8, size=3))] for label in labels]
    return [" ".join(f"w{word}" for word in text) for text in words], ["abc"[label] for label in labels]


TRAIN, TEST = wordprint.read(*rows(200, 0)), wordprint.read(*rows(100, 1))


@pytest.fixture
def table(tmp_path):
    with (tmp_path / "data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(TRAIN.texts, TRAIN.labels, strict=True)])
    return str(tmp_path / "data.csv")


def test_recipes_are_ranked_on_the_same_folds_and_only_real_gaps_are_marked():
    twin = replace(load_recipe("bayes"), name="twin", folds=2)
    result = compare(TRAIN, ["majority", "bayes", twin])
    assert [standing.name for standing in result.ranking] == ["bayes", "twin", "majority"]
    best, same, worst = result.ranking
    assert (best.gap, same.gap.change, same.gap.real, worst.gap.real) == (None, 0, False, True)
    assert (result.n, result.folds, result.tests, best.features) == (200, 5, 3, 60)
    estimate = wordprint.train(TRAIN, recipe="bayes").summary.estimate
    assert (best.accuracy, best.interval, best.macro_f1) == (estimate.accuracy, estimate.interval, estimate.macro_f1)


def test_a_test_set_gives_what_evaluate_would_less_the_rows_that_were_trained_on():
    leaky = wordprint.read([*TEST.texts, *TRAIN.texts[:30], "w1"], [*TEST.labels, *TRAIN.labels[:30], None])
    result, model = compare(TRAIN, "fast", test=leaky), wordprint.train(TRAIN, recipe="fast")
    assert (result.split, result.n) == ("test", 100)
    assert result["fast"].accuracy == model.evaluate(TEST).accuracy
    assert result["fast"].training_accuracy == model.evaluate(TRAIN).accuracy
    assert "30 rows that the training data has too" in " ".join(result.notes)
    with pytest.raises(DataError, match="also in the training data"):
        compare(TRAIN, "fast", test=TRAIN)


def test_only_named_groups_count_as_shared_with_the_test_set():
    def notes(**reading):
        train, test = (
            {"text": it.texts, "label": it.labels, "who": [f"writer {row % 20}" for row in range(len(it))]}
            for it in (TRAIN, TEST)
        )
        return " ".join(compare(train, "bayes", test=test, **reading).notes)

    assert "shares 20 of its groups" in notes(group="who")
    assert "shares" not in notes(unit="paragraph")


def test_equal_scores_are_a_tie_and_not_a_lead(tmp_path, cli):
    data, twin, page = (tmp_path / name for name in ("data.json", "twin.toml", "page.html"))
    data.write_text(json.dumps({"text": TRAIN.texts, "label": TRAIN.labels}))
    twin.write_text(replace(load_recipe("bayes"), name="twin").to_toml())
    assert (
        "bayes ties with twin" in cli("compare", data, "--recipe", "bayes", "--recipe", twin.name, "--report", page).out
    )
    assert " ties at " in page.read_text("utf-8")


def test_variants_of_a_recipe_with_a_long_path_can_be_told_apart(tmp_path, cli):
    data, recipe = tmp_path / "data.json", tmp_path / f"{'long' * 20}.toml"
    data.write_text(json.dumps({"text": TRAIN.texts, "label": TRAIN.labels}))
    recipe.write_text(load_recipe("bayes").to_toml())
    table = cli("compare", data, "--recipe", recipe, "--sweep", "smoothing=1,2").out.split("\n\n")[0]
    assert "smoothing=1" in table
    assert "smoothing=2" in table


def test_features_are_computed_once_and_yet_count_in_every_time(monkeypatch):
    calls = []

    def counted(real):
        return lambda self, texts: calls.append(len(texts)) or real(self, texts)

    for owner, method in ((Counter, "fit"), (Vocabulary, "extract")):
        monkeypatch.setattr(owner, method, counted(getattr(owner, method)))
    result = compare(TRAIN, "logistic", test=TEST, sweep="cost=0.1,1,10")
    assert (calls.count(200), calls.count(100)) == (2, 1)  # To learn from, for the training accuracy, and to test.
    first, *later = (result[f"logistic cost={cost}"] for cost in (0.1, 1, 10))
    assert first.shared_seconds == 0
    assert all(0 < standing.shared_seconds < standing.seconds for standing in later)


def test_an_ablation_is_set_against_its_whole_recipe():
    result = compare(TRAIN, [TWO_BLOCKS, "bayes"], ablate=True)
    needed, idle = result["two without words"].gap, result["two without length"].gap
    assert (needed.against, needed.real, idle.against, idle.real, result.tests) == ("two", True, "two", False, 3)
    assert list(result["two without words"].recipe.learners) == ["svm"]
    own = replace(TWO_BLOCKS, learners={"a": Svm(features=("words",)), "b": Svm()})
    result = compare(TRAIN, own, ablate=True, folds=2)
    assert [list(result[f"two without {block}"].recipe.learners) for block in own.features] == [["b"], ["a", "b"]]


def test_several_labels_a_text_and_a_networks_history():
    labels = [[label, *["d"] * ("w1 " in text)] for text, label in zip(TRAIN.texts, TRAIN.labels, strict=True)]
    network = replace(TWO_BLOCKS, learners={"net": Network(hidden=(8,), rate=0.05, epochs=6)})
    result = compare(TRAIN.texts, [network, "random", "cosine"], labels=labels, folds=2)
    assert result.multi_label
    assert result.ranking[0].name == "two" and result["random"].gap.real
    assert result["two"].interval[0] < result["two"].score < result["two"].interval[1]
    assert len(result["two"].histories["net"].dead) == 6


def test_holm():
    assert holm([0.04, 0.01, 0.03], 3) == pytest.approx([0.06, 0.03, 0.06])
    assert holm([0.01, 0.5], 6) == pytest.approx([0.06, 1])


@pytest.mark.parametrize(
    ("written", "read", "expected"),
    [
        ("learners.network.hidden=[5],[9, 3]", lambda it: it.learners["network"].hidden, [(5,), (9, 3)]),
        ("weight=tfidf, presence", lambda it: it.features["stems"].weight, ["tfidf", "presence"]),
        ("oversample.rows=none,9", lambda it: getattr(it.learners["network"].oversample, "rows", 0), [0, 9]),
        ("deviation=none,7", lambda it: getattr(it.features["stems"].select, "deviation", 0), [0, 7]),
        ("min_max=false", lambda it: [block.min_max for block in it.features.values()], [[False, False]]),
        ("clean=[],[lower,'regex:a,]']", lambda it: it.clean, [(), ("lower", "regex:a,]")]),
    ],
)
def test_a_sweep_changes_the_setting(written, read, expected):
    assert [read(recipe) for recipe in Sweep.of(written).variants(load_recipe("stems-mlp"))] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": "cots=1,2"}, "Did you mean cost"),
        ({"sweep": "cost"}, "as in cost=0.1,1,10"),
        ({"sweep": "cost=1,-1"}, "cost=-1 in fast: learners.svm"),
        ({"sweep": "folds=2,3"}, "same folds"),
        ({"sweep": "passes=" + ",".join(map(str, range(1, 42)))}, "limit is 40"),
        ({"ablate": True}, "no recipe here has two"),
    ],
)
def test_a_wrong_call_is_refused_before_the_data_is_read(options, message):
    with pytest.raises(SettingError, match=message):
        compare("no-such-file.csv", "fast", **options)


def test_the_command_prints_a_table_or_json(table, cli):
    arguments = ["compare", table, "--recipe", "bayes", "--recipe", "majority"]
    assert "bayes leads, by more than chance explains." in cli(*arguments).out
    assert cli(*arguments, "--json").json["ranking"][1]["gap"]["real"] is True
    refused = cli("compare", table, "--recipe", "rank-band-mlp")
    assert refused.status == 2 and "rank-band-mlp: select" in refused.err


def test_under_time_the_baseline_is_of_the_earlier_rows_and_the_figures_are_those_of_train():
    labels = ["a"] * 85 + ["b"] * 75 + ["a"] * 4 + ["b"] * 30 + ["new"] * 6
    days = [*np.random.default_rng(0).permutation(160).tolist(), *range(160, 200)]
    table = {"text": [f"{text} {label}" for text, label in zip(TRAIN.texts, labels, strict=True)], "label": labels}
    result = compare(table | {"day": days}, ["fast", "majority"], time="day")
    estimate = wordprint.train(table | {"day": days}, recipe="fast", time="day").summary.estimate
    assert result.baseline == estimate.baseline == result["majority"].accuracy == 0.1
    assert (result["fast"].accuracy, result["fast"].macro_f1) == (estimate.accuracy, estimate.macro_f1)
    assert any("counts 6 held-out rows as wrong" in note for note in result.notes)
