import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

import wordprint

FIXTURES = Path(__file__).parent.parent / "fixtures"
LABELS = ("billing", "shipping", "account", "returns")
_RANDOM = np.random.default_rng(0)
WORDS = ["".join(_RANDOM.choice(list("bdfgklmnprstvaeiou"), 6)) for _ in range(400)]
COMMON, NEW = WORDS[:200], WORDS[390:]


def texts(seed, counts):
    """Texts and labels. A text has six common words and two telling ones, of which some are another label's."""
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(4), counts)
    random.shuffle(labels)

    def text(label):
        sources = np.where(random.random(2) < 0.8, label, random.integers(4, size=2))
        words = [*random.integers(200, size=6), *(200 + 30 * sources + random.integers(30, size=2))]
        return " ".join(WORDS[word] for word in random.permutation(words))

    return [text(label) for label in labels], [LABELS[label] for label in labels]


def topic(count, start=""):
    random = np.random.default_rng(9)
    return [start + " ".join([*random.choice(NEW, 3), *random.choice(COMMON, 5)]) for _ in range(count)]


def write(name, **columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return name


@pytest.fixture(scope="module")
def model():
    return wordprint.train(*texts(0, 750), recipe="fast")


@pytest.fixture
def model_path(model, cli):
    model.save("model.wordprint")
    return "model.wordprint"


@pytest.mark.parametrize("each", [1, 20, 125, 3000])
def test_like_texts_have_not_drifted(model, each):
    result = wordprint.drift(model, texts(1, each)[0])
    assert (result.drifted, result.topics, len(result.batch)) == (False, (), 0)
    assert (result.n, result.sampled) == (4 * each, min(4 * each, 10_000))
    assert ("too few" in result.verdict) == (each == 1)


def test_a_real_but_small_change_does_not_matter(model):
    result = wordprint.drift(model, texts(2, [2250, 2000, 2000, 1750])[0])
    assert not result.drifted
    assert result.mix.labels["billing"].now > result.mix.labels["returns"].now


def test_the_label_mix_is_corrected_for_errors(model):
    new, labels = texts(3, [1400, 200, 200, 200])
    result, prediction = wordprint.drift(model, new), model.predict(new)
    label, change = next(iter(result.mix.labels.items()))
    assert (result.drifted, result.topics, label, change.then, change.changed) == (True, (), "billing", 0.25, True)
    assert prediction.labels.count("billing") / 2000 < change.interval[0] < 0.7 < change.interval[1]
    assert result.accuracy.now == pytest.approx(np.mean(np.array(prediction.labels) == labels), abs=0.04)
    assert "equally common" in result.next_step


def test_a_new_topic_is_found_and_its_batch_trains(model, model_path, cli):
    known, labels = texts(4, 110)
    data = write("new.csv", text=known + topic(60, "=<b>x</b> "))
    ran = cli("drift", model_path, data, "--json", "--fail-if-drifted", "-o", "batch.csv", "--report", "page.html")
    (found,) = ran.json["topics"]
    assert (ran.status, ran.json["drifted"]) == (1, True)
    assert found["size"] == pytest.approx(60, abs=8) and set(found["words"]) & set(NEW)
    assert all(int(each["id"]) > len(known) for each in found["examples"])
    right = (np.array(model.predict(known).labels) == labels).sum()
    assert ran.json["accuracy"]["now"] == pytest.approx(right / 500, abs=0.05)
    page = Path("page.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page and "<b>x" not in page

    rows = list(csv.DictReader(Path("batch.csv").read_text("utf-8-sig").splitlines()))
    assert sum(row["text"].startswith("'=") for row in rows) >= 27
    write("batch.csv", **{name: [row[name] or "vouchers" for row in rows] for name in rows[0]})
    assert cli("drift", model_path, data, "-o", "batch.csv").status == 2  # The labels would be lost.
    write("old.csv", text=known, label=labels)
    assert "vouchers" in wordprint.train([Path("old.csv"), Path("batch.csv")], recipe="fast").labels

    ran = cli("drift", model_path, data, "--report", "page.html", "--no-quotes")
    assert ran.status == 0 and ran.words.startswith("Verdict These texts have drifted")
    assert not any(word in Path("page.html").read_text("utf-8") for word in WORDS)


@pytest.mark.parametrize("others", [(), ("ticket_id",), ("ticket_id", "group")])
def test_the_batch_joins_a_training_file_whatever_its_columns_are_called(cli, others):
    old, labels = texts(0, 150)
    columns = {"ticket_id": range(600), "group": [f"team {at % 60}" for at in range(600)]}
    write("old.csv", message=old, topic=labels, **{name: columns[name] for name in others})
    cli("train", "old.csv", "--label", "topic", "--recipe", "fast", "-o", "m")
    again = "drift", "m", write("new.csv", message=texts(4, 60)[0] + topic(60)), "-o", "batch.csv"
    cli(*again)
    rows = list(csv.DictReader(Path("batch.csv").read_text("utf-8-sig").splitlines()))
    write("batch.csv", **{name: [row[name] for row in rows] for name in rows[0]} | {"topic": ["vouchers"] * len(rows)})
    assert cli("train", "old.csv", "batch.csv", "--label", "topic", "--recipe", "fast", "-o", "m").status == 0
    assert wordprint.load("m").summary.label_counts["vouchers"] == len(rows) == 30
    assert "would be lost" in cli(*again).err


def test_an_encoder_finds_a_topic_where_no_word_was_known(toy_encoder):
    rows = toy_encoder.texts(480)
    known = [at for at, label in enumerate(rows.labels) if label != "c"]
    old = [rows.texts[at] for at in known[:200]], [rows.labels[at] for at in known[:200]]
    model, like = (
        wordprint.train(*old, recipe="fast", encoder=toy_encoder.folder),
        [rows.texts[at] for at in known[200:]],
    )
    assert not wordprint.drift(model, like).drifted
    new = [f"{text} {toy_encoder.words[2999 - 3 * (at % 4)]}" for at, text in enumerate(rows.texts[2:120:3])]
    (found,) = wordprint.drift(model, like + new).topics
    assert found.size == pytest.approx(40, abs=5)


def test_form_letters_and_gibberish_are_unfamiliar_but_no_topic(model):
    random = np.random.default_rng(0)
    letters = [f"Dear client {at}, I am away until Monday and will answer your message then." for at in range(80)]
    gibberish = ["".join(random.choice(list("cjqwxyz  "), 80)) for _ in range(80)]
    for odd in (letters, gibberish):
        result = wordprint.drift(model, texts(5, 105)[0] + odd)
        assert (result.drifted, result.topics, result.mix.changed) == (True, (), False)
        assert result.unfamiliar.now == pytest.approx(0.18, abs=0.03)
        assert any("form letter" in each for each in result.limits) == (odd is letters)


def test_a_topic_counts_only_if_it_is_spread_over_groups(model):
    new = texts(4, 110)[0] + topic(60)
    spread = [f"team {at % 5}" for at in range(500)]
    assert len(wordprint.drift(model, {"text": new, "group": spread}).topics) == 1
    one_author = [f"author {at % 40}" for at in range(440)] + ["the same"] * 60
    assert not wordprint.drift(model, {"text": new, "group": one_author}).topics


def test_training_texts_are_no_drift(model):
    result = wordprint.drift(model, texts(0, 750)[0])
    assert (result.drifted, result.accuracy) == (False, None) and "these very texts" in result.verdict
    assert result.mix.labels["billing"].now == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("days", "each", "unit", "last"), [(56, 400, "week", "2024-02-19"), (366, 3500, "month", "2024-12")]
)
def test_a_change_in_the_last_period_alone(model_path, cli, days, each, unit, last):
    known, new = texts(6, each)[0], topic(max(each // 30, 25))
    offsets = [*(at % days for at in range(len(known))), *[days - 1] * len(new)]
    dates = [date(2024, 1, 1) + timedelta(offset) for offset in offsets]
    data = write("new.csv", text=known + new, Opened=dates)
    result = cli("drift", model_path, data, "--json", "--report", "page.html").json
    assert result["drifted"] and last in result["verdict"] and result["period"] == unit
    assert [period["name"] for period in result["periods"] if period["drifted"]] == [last]
    assert sum(period["n"] for period in result["periods"]) == len(dates)
    assert result["topics"][0]["size"] == pytest.approx(len(new), rel=0.3)
    assert Path("page.html").read_text("utf-8").count("<svg") >= 4


def test_neither_a_month_just_begun_nor_a_cell_that_is_no_date_hides_a_change(model):
    new = texts(6, 600)[0] + topic(40)
    dates = ["unknown", *(f"2024-0{1 + at % 6}-15" for at in range(2359)), *["2024-07-01"] * 40, *["2024-06-20"] * 40]
    result = wordprint.drift(model, {"text": new, "opened": dates})
    assert result.drifted and "2024-06 to 2024-07" in result.verdict
    assert result.limits == ("The periods leave out 1 text with no readable date.",)


def test_a_mailbox_has_periods(model, tmp_path):
    mails = (
        f"From a@example.com Mon Jan  1 00:00:00 2024\nDate: 5 {('Jan', 'Jun')[at % 2]} 2024 10:00 +0000\n\n{text}\n\n"
        for at, text in enumerate(texts(7, 10)[0])
    )
    (tmp_path / "in.mbox").write_text("".join(mails), "utf-8")
    periods = wordprint.drift(model, tmp_path / "in.mbox").periods
    assert [(each.name, each.n) for each in periods] == [("2024-01", 20), ("2024-06", 20)]


def test_the_date_column_can_be_chosen_or_left_out(model_path, cli):
    columns = {"wait_time": range(100), "time": ["2024-01-02", "2024-06-02"] * 50, "wave": [1, 2, 3, ""] * 25}
    data = write("new.csv", text=texts(7, 25)[0], **columns)
    for flags, names in (([], ["2024-01", "2024-06"]), (["--time", "wave"], [*"123"]), (["--time", "none"], [])):
        assert [each["name"] for each in cli("drift", model_path, data, "--json", *flags).json["periods"]] == names
    assert "2024-06 50" in cli("drift", model_path, data).words


def test_several_labels_a_text():
    def rows(seed, counts):
        first, second = texts(seed, counts), texts(seed + 1, sum(counts) // 4)
        return [*map(" ".join, zip(first[0], second[0], strict=True))], [
            *map(set, zip(first[1], second[1], strict=True))
        ]

    old = rows(0, [400] * 4)
    model = wordprint.train(old[0], [*map(sorted, old[1])], recipe="fast")
    assert not wordprint.drift(model, rows(2, [100] * 4)[0]).drifted
    result = wordprint.drift(model, rows(4, [700, 20, 40, 40])[0])
    assert result.drifted and result.measure == "micro-F1"
    assert result.mix.labels["billing"].now == pytest.approx(1 - 0.125 * 0.75, abs=0.12)


@pytest.mark.parametrize("name", ["ngrams", "encoder", "multi-label", "pieces", "classic"])
def test_a_model_of_format_1_tells_what_it_can(name, tickets):
    result = wordprint.drift(FIXTURES / f"format1-{name}.wordprint", tickets.texts[:40] + topic(60))
    assert result.drifted and result.n == 100
    assert any("release 0.1" in each for each in result.limits)


def test_errors_have_another_status_than_drift(model_path, cli):
    ran = cli("drift", model_path, write("empty.csv", id=[1], text=[" "]), "--fail-if-drifted")
    assert ran.status == 2 and "no row has a text" in ran.err
    assert cli("drift", "missing.wordprint", "empty.csv", "--fail-if-drifted").status == 2
    assert cli("drift", model_path, write("new.csv", text=texts(8, 50)[0]), "--fail-if-drifted").status == 0
