"""Shares, their intervals and the check on the sample, on invented texts whose labels are all known."""

import csv
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

import wordprint
from wordprint.analysis.shares import NoRandomSampleError
from wordprint.analysis.shares.estimator import Estimator, ScoredRows
from wordprint.errors import DataError, SettingError

from ..report.page import Page

ROWS, LABELS = 1200, np.array(["billing", "cards", "fraud"])
FILLER = [f"{a}{b}{c}" for a in "bdgklmnp" for b in "aeiou" for c in ("x", "st", "nd")]


def population(seed=0):
    """One word in a text names its label three times in four. The north has far more of cards."""
    random = np.random.default_rng(seed)
    north = random.random(ROWS) < 0.4
    kinds = np.where(random.random(ROWS) < 0.05, 2, random.random(ROWS) < np.where(north, 0.7, 0.2))
    cues = np.where(random.random(ROWS) < 0.75, LABELS[kinds], "")
    texts = [" ".join([*random.choice(FILLER, random.integers(4, 14)), cue]) for cue in cues]
    dates = [f"{day}/{month}/2024" for day, month in random.integers(1, [29, 5], (ROWS, 2))]
    regions = np.where(north, "north", "south").tolist()
    return {"text": texts, "label": LABELS[kinds].tolist(), "region": regions, "created": dates}


DATA = population()
TRUTH, EVERY = np.array(DATA["label"]), np.arange(ROWS)


def drawn(count, seed=1):
    return np.random.default_rng(seed).permutation(ROWS) < count


def labelled(mask, data=DATA, **columns):
    return data | {"label": [label if on else None for label, on in zip(data["label"], mask, strict=True)]} | columns


def answers(mask, chosen):
    rows = np.flatnonzero(mask)
    return {"id": [str(row + 1) for row in rows], "label": TRUTH[rows].tolist(), "chosen": [chosen] * len(rows)}


def shares(data, **settings):
    return wordprint.shares(data, **{"recipe": "fast", "threads": 1} | settings)


def holds(found, truth=TRUTH):
    return all(each.low <= np.mean(truth == each.label) <= each.high for each in found)


def widths(found):
    return np.array([each.high - each.low for each in found])


def saved(columns, name):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def filled_in(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = {column: [row[column] for row in rows] for column in rows[0]}
    saved(columns | {"label": [TRUTH[int(row["id"]) - 1] for row in rows]}, name)
    return {int(row["id"]) - 1 for row in rows}


@pytest.fixture(scope="module")
def by_region():
    return shares(labelled(drawn(300)), by="region")


def test_the_model_narrows_intervals_that_hold_the_truth_and_add_up(by_region):
    assert holds(by_region.shares)
    assert (widths(by_region.shares) < 0.8 * widths(by_region.alone)).all()
    assert 450 < by_region.effective_rows < ROWS
    # The variance goes as 1/300 - 1/1200, which is a quarter of that at 686 rows.
    assert by_region.answers_to_halve == 390
    for each in by_region.subgroups:
        assert holds(each.shares, TRUTH[np.array(DATA["region"]) == each.value])
        assert sum(it.share for it in each.shares) == pytest.approx(1)


def test_a_planted_gap_is_found_at_its_size_and_no_other(by_region):
    north = np.array(DATA["region"]) == "north"
    gaps = {each.label: each for each in by_region.differences}
    assert (gaps["cards"].first, gaps["cards"].second) == ("north", "south")
    assert gaps["cards"].low < np.mean(TRUTH[north] == "cards") - np.mean(TRUTH[~north] == "cards") < gaps["cards"].high
    assert {each.label for each in by_region.real_differences} == {"billing", "cards"}


def test_a_useless_model_costs_no_width_and_leaves_wilsons_interval():
    result = shares(labelled(drawn(100), text=population(1)["text"]))
    assert (result.power, result.effective_rows, result.shares) == (0, 100, result.alone)
    for each in result.shares[:2]:
        plain = binomtest(round(100 * each.share), 100).proportion_ci(method="wilson")
        assert each.share == pytest.approx(np.mean(TRUTH[drawn(100)] == each.label))
        assert (each.low, each.high) == pytest.approx((plain.low, plain.high), abs=0.006)


def test_the_counts_are_exact_when_every_row_is_labelled_and_bounded_when_most_are():
    for each in shares(DATA).shares:
        assert each.low == each.share == each.high == np.mean(each.label == TRUTH)
    nearly = shares(labelled(drawn(ROWS - 3)))
    assert holds(nearly.shares)
    assert ((widths(nearly.shares) > 0) & (widths(nearly.shares) < 3.01 / ROWS)).all()


def test_small_blank_and_unsampled_subgroups_get_wide_intervals():
    sample = drawn(200)
    regions = np.array(DATA["region"], object)
    regions[np.flatnonzero(~sample)[:5]], regions[:24] = "unseen", " "
    regions[np.flatnonzero(~sample)[-5:]] = "unseen"
    found = {each.value: each for each in shares(labelled(sample, region=regions.tolist()), by="region").subgroups}
    assert list(found) == ["north", "south", "unseen", "(blank)"]
    assert [(each.low, each.high) for each in found["unseen"].shares] == [(0, 1)] * 3
    assert holds(found["(blank)"].shares, TRUTH[:24])
    assert (widths(found["(blank)"].shares) > 0.3).all()


def test_dates_go_by_month_even_as_the_column_of_times():
    frame = labelled(drawn(25))
    for result in (shares(frame, by="created"), shares(wordprint.read(frame, time="created"), by="time")):
        assert [each.value for each in result.subgroups] == ["2024-01", "2024-02", "2024-03", "2024-04"]
        assert result.subgroups[1].rows == sum("/2/" in date for date in DATA["created"])
        assert (result.differences[0].first, result.differences[0].second) == ("2024-02", "2024-01")


def test_many_subgroups_are_compared_with_the_largest_and_too_many_are_refused():
    result = shares(labelled(drawn(25), shop=[str(min(row % 40, 20)) for row in EVERY]), by="shop")
    assert [each.value for each in result.subgroups] == [str(number) for number in range(21)]
    assert {each.second for each in result.differences} == {"20"}
    with pytest.raises(DataError, match="1,200 different values, and the limit is 1,000"):
        shares(labelled(drawn(25), shop=[f"s{row}" for row in EVERY]), by="shop")
    with pytest.raises(SettingError, match=r"no column 'shop' .* Choose one with by="):
        shares(DATA, by="shop")
    with pytest.raises(SettingError, match="is the text or the label"):
        shares(labelled(drawn(25)), by="label")


def test_several_labels_a_text_need_not_add_up():
    lists = [[label] + ["long"] * (len(text) > 40) for label, text in zip(DATA["label"], DATA["text"], strict=True)]
    result = shares(labelled(drawn(300), DATA | {"label": lists}))
    assert sum(each.share for each in result.shares) > 1.3
    assert all(each.low <= np.mean([each.label in row for row in lists]) <= each.high for each in result.shares)


def test_whole_groups_count_for_less_than_their_rows_but_single_rows_of_groups_do_not():
    groups = np.random.default_rng(0).permutation(60)[np.argsort(np.argsort(TRUTH, kind="stable")) // 20]
    frame = {"text": population(1)["text"], "label": DATA["label"], "group": groups.astype(str).tolist()}
    whole, single = (shares(labelled(mask, frame), group="group") for mask in (groups < 15, drawn(300)))
    assert (whole.sampled_groups, single.sampled_groups) == (15, None)
    assert holds(whole.shares)
    assert (widths(whole.shares[:2]) > 3 * widths(single.shares[:2])).all()
    with pytest.raises(NoRandomSampleError, match="only 2 groups"):
        shares(
            labelled(np.isin(groups, [*groups[TRUTH == "cards"][:1], *groups[TRUTH == "billing"][:1]]), frame),
            group="group",
        )


def test_picked_rows_do_not_correct():
    random, unlabelled = drawn(200), {"text": DATA["text"]}
    picked = answers(~random & (TRUTH == "cards") & (EVERY < 700), "uncertain")
    result = shares(unlabelled, answers=[picked, answers(random, "random")])
    assert (result.random_rows, result.picked) == (200, len(picked["id"]))
    assert holds(result.shares)
    assert all(abs(each.share - np.mean(each.label == TRUTH)) < 0.06 for each in result.shares)
    with pytest.raises(NoRandomSampleError, match="every labelled row was picked"):
        shares(unlabelled, answers=picked)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (EVERY < 0, "no row has a label"),
        (np.argsort(np.argsort(TRUTH, kind="stable")) < 200, "every labelled row has the label billing"),
        (np.argsort(np.argsort(TRUTH, kind="stable")) >= 900, "'cards' is in|'fraud' is in|'billing' is in"),
        (np.array(["/3/" in date for date in DATA["created"]]), "created is 2024-03 in 100% of them and 0% of"),
        (drawn(150) & (np.array(DATA["region"]) == "south"), "region is"),
        (np.array(["bax" in text for text in DATA["text"]]), "'bax' is in 100% of them"),
        (drawn(100) & np.array([len(text) > 45 for text in DATA["text"]]), "they are longer texts"),
    ],
)
def test_rows_that_are_no_random_sample_are_refused(mask, message):
    with pytest.raises(NoRandomSampleError, match=message):
        shares(labelled(mask))


def test_equal_numbers_of_each_label_are_refused_unless_the_labels_are_that_even():
    quota = np.any([(label == TRUTH) & (np.cumsum(label == TRUTH) <= 25) for label in LABELS], axis=0)
    with pytest.raises(NoRandomSampleError):
        shares(labelled(quota))
    two = {"text": population(1)["text"], "label": np.where(TRUTH == "cards", "cards", "other").tolist()}
    halves = np.any([mask & (np.cumsum(mask) <= 50) for mask in (TRUTH == "cards", TRUTH != "cards")], axis=0)
    with pytest.raises(NoRandomSampleError, match="2 labels have exactly 50 rows each"):
        shares(labelled(halves, two))
    assert shares(labelled(halves, two, chosen=np.where(halves, "random", "").tolist())).random_rows == 100
    kinds = [FILLER[row % 4] for row in EVERY]
    with pytest.raises(NoRandomSampleError, match="4 labels have exactly 30 rows each"):
        shares(labelled(EVERY < 120, {"text": DATA["text"], "label": kinds}))
    telling = [f"{text} {kind}y {kind}y" for text, kind in zip(DATA["text"], kinds, strict=True)]
    assert shares(labelled(EVERY < 120, {"text": telling, "label": kinds})).random_rows == 120


def test_a_skew_in_the_labels_that_no_model_sees_is_shown_by_a_random_batch():
    skewed = drawn(300) & ((TRUTH == "cards") | (EVERY % 4 == 0))
    frame = labelled(skewed, text=population(1)["text"])
    assert "taken to be a random sample" in shares(frame).notes[-1]
    batch = drawn(300, seed=3) & ~skewed
    result = shares(frame, answers=answers(batch, "random"))
    assert result.random_rows == batch.sum()
    assert holds(result.shares)


def test_subgroups_that_were_sampled_at_different_rates_are_weighted_by_their_size():
    north = np.array(DATA["region"]) == "north"
    sample = np.where(north, drawn(600), drawn(100))
    result = shares(labelled(sample), by="region")
    assert result.stratified
    assert holds(result.shares)
    assert sum(each.share for each in result.shares) == pytest.approx(1)
    assert not holds(result.shares, TRUTH[sample])
    more = np.zeros(ROWS, bool)
    more[np.random.default_rng(0).permutation(EVERY[~sample])[: result.answers_to_halve]] = True
    ratio = widths(shares(labelled(sample | more), by="region").alone).sum() / widths(result.alone).sum()
    assert ratio == pytest.approx(0.5, abs=0.08)
    for biased in (sample & north, sample & ((TRUTH == "cards") | (EVERY % 5 == 0))):
        with pytest.raises(NoRandomSampleError):
            shares(labelled(biased), by="region")


def test_a_batch_is_drawn_from_all_rows_whatever_column_looks_like_a_label():
    channels = ["web", "app", ""] * (ROWS // 3)
    ids = wordprint.random_rows({"text": DATA["text"], "channel": channels}, 50).table["id"].to_pylist()
    assert {channels[int(id_) - 1] for id_ in ids} == set(channels)


def test_the_first_days_of_one_month_are_refused_and_the_label_is_found_beside_the_subgroup():
    dates = [f"2024-03-{1 + row // 40:02}" for row in EVERY]
    with pytest.raises(NoRandomSampleError, match="they are earlier by created"):
        shares(labelled(EVERY < 100, created=dates))
    frame = {"text": DATA["text"], "code": labelled(drawn(25))["label"], "region": DATA["region"]}
    assert shares(frame, by="region").label_column == "code"


def test_random_samples_pass_wherever_they_stand_and_whatever_marks_them():
    for seed in range(8):
        assert shares(labelled(drawn(25, seed)), seed=seed).random_rows == 25
    first = EVERY < 100
    assert holds(shares(labelled(first, coder=np.where(first, "Ada", "").tolist())).shares)


def test_the_command_that_a_refusal_offers_leads_to_an_answer(cli):
    march = np.array(["/3/" in date for date in DATA["created"]])
    saved(labelled(march), "my data.csv")
    refusal = cli("shares", "my data.csv", "--by", "region", "--recipe", "fast")
    assert refusal.status == 2
    offered = cli(*shlex.split(refusal.err.partition("wordprint ")[2]))
    batch = filled_in("random.csv")
    assert (len(batch), march[list(batch)].any()) == (400, False)
    assert cli("shares", "my data.csv", "--next", 5, "-o", "random.csv").status == 2

    ran = cli(*shlex.split(offered.out.partition("wordprint ")[2]), "-o", "out.csv")
    assert "400 of them at random" in ran.words
    assert "created is 2024-03" in ran.words
    with Path("out.csv").open() as file:
        table = list(csv.DictReader(file))
    assert list(table[0]) == ["region", "label", "share", "low", "high"]
    assert [row["region"] for row in table] == [""] * 3 + ["north"] * 3 + ["south"] * 3
    assert all(float(row["low"]) <= np.mean(row["label"] == TRUTH) <= float(row["high"]) for row in table[:3])
    assert cli(*shlex.split(ran.out.rpartition("wordprint ")[2])).status == 0
    assert not filled_in("random2.csv") & batch


def test_a_batch_joins_a_sample_that_was_random_and_the_subgroup_is_never_taken_for_the_label():
    first = answers(drawn(100), "")
    frame = {"text": DATA["text"], "queue": DATA["region"]}
    ids = wordprint.random_rows({"text": DATA["text"]}, 50, answers=first).table["id"].to_pylist()
    result = shares(frame, by="queue", answers=[first, answers(np.isin(EVERY + 1, np.array(ids, int)), "random")])
    assert (result.random_rows, len(result.subgroups), len(result.shares)) == (150, 2, 3)


def test_of_large_data_a_part_is_scored_and_the_shares_are_still_of_all():
    parts = [population(seed) for seed in range(10)]
    frame = {name: [cell for part in parts for cell in part[name]] for name in ("text", "label")}
    result = shares(labelled(np.arange(12_000) < 200, frame))
    assert (result.rows, result.scored) == (12_000, 10_200)
    assert holds(result.shares, np.array(frame["label"]))


@pytest.mark.parametrize("sharpness", [0, 2, 4])
def test_intervals_hold_the_truth_for_rare_labels_and_small_subgroups(sharpness):
    random, prior, size = np.random.default_rng(sharpness), np.array([0.6, 0.37, 0.025, 0.005]), 2000
    truth = random.choice(4, size, p=prior)[:, None] == np.arange(4)
    odds = prior * np.exp(sharpness * (sharpness * truth + random.normal(size=truth.shape)) + 0.1 * random.random())
    probabilities, held = odds / odds.sum(axis=1, keepdims=True), []
    for _ in range(150):
        sample = random.permutation(size) < 200
        known = truth & sample[:, None]
        estimator = Estimator(
            ScoredRows(known, probabilities, sample, sample, sample & False, np.ones(size), None, True)
        )
        for rows in (size, 300, 40):
            found, true = estimator.estimate(np.arange(rows), rows), truth[:rows].mean(axis=0)
            assert (found.low < found.high).all()
            held.append((found.low <= true) & (true <= found.high))
    coverage = np.reshape(held, (150, 3, 4)).mean(axis=0)
    assert coverage.mean() >= 0.95
    assert coverage.min() >= 0.9


def test_a_model_that_fits_a_few_groups_by_chance_is_seldom_used():
    random, groups, used = np.random.default_rng(0), EVERY // 12, []
    for _ in range(100):
        first, noise, sample = (random.random(100) < 0.5)[groups], random.random(100)[groups], groups < 30
        truth, probabilities = np.c_[first, ~first] & sample[:, None], np.c_[noise, 1 - noise]
        evidence = ScoredRows(truth, probabilities, sample, sample, sample & False, np.ones(ROWS), groups, True)
        used.append(Estimator(evidence).estimate(EVERY, ROWS).power > 0)
    assert np.mean(used) < 0.1


def test_the_page_plots_the_months_and_ends_with_what_was_done(by_region, tmp_path):
    def page_of(result):
        wordprint.write_report(result, tmp_path / "page.html")
        return Page(tmp_path / "page.html")

    page, plain, exact = map(page_of, (by_region, shares(labelled(drawn(25)), by="created"), shares(DATA, by="region")))
    assert page.sections == ["shares", "subgroups", "differences", "methods"]
    assert "a linear support vector machine (Hsieh et al., 2008) on word 1–2-grams" in page.words("methods")
    authors = ["Angelopoulos", "Angelopoulos", "Brown", "Hsieh", "Newcombe", "Wilson", "Zrnic"]
    assert [work.partition(",")[0] for work in page.all("//ul[@class='works']/li")] == authors
    assert len(plain.tree.xpath("//section[@id='subgroups']//svg")) == len(plain.all("//details[@class='case']"))
    assert "Angelopoulos" not in plain.words()
    assert "Every text was labelled" in exact.words("methods")
