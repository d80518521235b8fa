"""train, predict, evaluate, info and export, as a user types them."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

import wordprint

COMMAND = [sys.executable, "-m", "wordprint"]


@pytest.fixture
def model(ticket_model, tmp_path):
    ticket_model.save(tmp_path / "tickets.wordprint")
    return "tickets.wordprint"


def table(name, *rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def test_train_ends_on_one_screen(cli, tickets):
    ran = cli("train", tickets.path)
    assert ran.status == 0
    assert len(ran.out.splitlines()) <= 24
    for fact in (
        "300 rows, 6 labels",
        "95% interval",
        "5-fold",
        "majority 16.7%",
        "Weakest",
        "predict tickets.wordprint",
    ):
        assert fact in ran.words
    assert wordprint.load("tickets.wordprint").summary.rows == 300


def test_train_json(cli, tickets):
    estimate = cli("train", tickets.path, "--recipe", "fast", "--json").json["estimate"]
    assert estimate["interval"][0] < estimate["accuracy"] < estimate["interval"][1] <= 1
    assert (estimate["split"], round(estimate["baseline"], 2)) == ("random", 0.17)


def test_a_date_column_is_suggested_then_used(cli, tickets):
    rows = [
        (f"2024-{row // 28 + 1:02}-{row % 28 + 1:02}", *pair)
        for row, pair in enumerate(zip(tickets.texts, tickets.labels, strict=True))
    ]
    table("dated.csv", ("created", "text", "label"), *rows)
    assert "--time created" in cli("train", "dated.csv", "--recipe", "fast").words
    assert "latest 60 rows by created" in cli("train", "dated.csv", "--recipe", "fast", "--time", "created").words


def test_predict_keeps_every_row_in_order(cli, model):
    table("new.csv", ("id", "text"), ("007", "I forgot my password"), ("=1+1", ""), ("9", "where is my parcel"))
    rows = cli("predict", model, "new.csv", "--top", "2").rows
    assert list(rows[0]) == ["id", "label", "confidence", "label_2", "confidence_2"]
    assert [row["id"] for row in rows] == ["007", "'=1+1", "9"]
    assert (rows[0]["label"], rows[2]["label"]) == ("account", "shipping")
    assert float(rows[1]["confidence"]) < 0.2


def test_predict_writes_a_competition_file_and_declines(cli, model):
    table("new.csv", ("Id", "Text"), (1, "I forgot my password and cannot log in"), (2, "hmm"))
    cli("predict", model, "new.csv", "-o", "out.csv", "--columns", "Id=id,Category=label", "--min-precision", "0.85")
    assert Path("out.csv").read_text().splitlines() == ["Id,Category", "1,account", "2,"]


def test_a_precision_out_of_reach_names_one_that_is_not(cli, model):
    table("new.csv", ("text",), ("I forgot my password and cannot log in",))
    ran = cli("predict", model, "new.csv", "--min-precision", "0.99")
    assert ran.rows[0]["label"] == ""
    most = ran.err.partition("--min-precision ")[2].split()[0].rstrip(".")
    assert cli("predict", model, "new.csv", "--min-precision", most).rows[0]["label"] == "account"


def test_file_standard_input_and_the_api_agree(cli, model, ticket_model):
    text = 'My parcel, "the big one", is late'
    Path("line.txt").write_text(text + "\n")
    piped = subprocess.run([*COMMAND, "predict", model, "-"], input=text, capture_output=True, text=True, check=True)
    assert piped.stdout.splitlines() == cli("predict", model, "line.txt").out.splitlines()
    assert piped.stdout.splitlines()[1] == f"1,shipping,{ticket_model.predict([text]).confidence[0].round(4)}"


def test_output_piped_to_head_ends_quietly(cli, model):
    Path("many.txt").write_text("where is my parcel\n" * 20_000)
    with subprocess.Popen(
        [*COMMAND, "predict", model, "many.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def imported_by(*arguments):
    script = "import sys; from wordprint.cli.main import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], input="hello", capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


def test_start_up_imports_only_what_it_needs(cli, model, tickets):
    assert not imported_by("train", tickets.path, "--recipe", "fast", "-o", "x") & {"scipy.linalg", "scipy.special"}
    assert not imported_by("--help") & {"numpy", "pyarrow", "numba"}
    assert not imported_by("predict", model, "-") & {"pandas", "sklearn", "matplotlib", "onnxruntime", "scipy.stats"}


def test_evaluate_counts_unseen_labels_and_training_rows(cli, model, tickets):
    rows = [
        (tickets.texts[0], tickets.labels[0].upper()),
        ("I forgot my password", "account"),
        ("any jobs going?", "jobs"),
    ]
    table("test.csv", ("text", "label"), *rows, ("no label", ""))
    result = cli("evaluate", model, "test.csv", "--json").json
    assert (result["n"], result["unlabelled"], result["unseen_labels"]) == (3, 1, {"jobs": 1})
    assert result["accuracy"] == pytest.approx(2 / 3)
    assert (result["overlap"]["n"], result["overlap"]["accuracy_without"]) == (1, 0.5)
    assert {"macro_f1", "log_loss", "ece", "per_label"} <= set(result)
    assert "1 of 3 rows were also in training" in cli("evaluate", model, "test.csv").words


def test_fail_if_worse_fails_only_for_a_real_loss(cli, tickets):
    wordprint.train(tickets.texts[:200], tickets.labels[:200], recipe="ngrams").save("good")
    wordprint.train(tickets.texts[:20], tickets.labels[:20], recipe="fast").save("poor")
    worse = cli("evaluate", "poor", tickets.path, "--against", "good", "--fail-if-worse")
    assert worse.status == 1
    assert "on 100 rows new to both" in worse.words
    assert "Lost" in worse.out
    assert cli("evaluate", "poor", tickets.path, "--against", "good").status == 0
    assert cli("evaluate", "good", tickets.path, "--against", "poor", "--fail-if-worse").status == 0
    assert cli("evaluate", "good", tickets.path, "--against", "good", "--fail-if-worse").status == 0


def test_a_multi_label_model_remembers_its_separator(cli, tickets):
    rows = [
        (text, f"{label}|question" if "?" in text else label)
        for text, label in zip(tickets.texts, tickets.labels, strict=True)
    ]
    table("tags.csv", ("text", "label"), *rows)
    assert "Micro-F1" in cli("train", "tags.csv", "--recipe", "ngrams", "--multi-label").out
    assert cli("evaluate", "tags.wordprint", "tags.csv", "--json").json["micro_f1"] > 0.9
    table("new.csv", ("text",), ("Where is my parcel?",))
    assert cli("predict", "tags.wordprint", "new.csv").rows[0]["label"] == "question|shipping"


def test_info_shows_features_and_the_recipe(cli, model):
    assert "parcel" in cli("info", model).out
    Path("again.toml").write_text(cli("info", model, "--recipe").out)
    assert wordprint.load_recipe("again.toml") == wordprint.load_recipe("ngrams")


def test_labels_cannot_control_the_terminal(cli, tickets):
    table(
        "odd.csv",
        ("text", "label"),
        *((text, f"\x1b]0;{label}\x07") for text, label in zip(tickets.texts, tickets.labels, strict=True)),
    )
    assert not set(cli("train", "odd.csv", "--recipe", "fast").out + cli("info", "odd.wordprint").out) & {
        "\x1b",
        "\x07",
    }


def test_export_splits_by_group_and_seed(cli, tickets):
    table(
        "all.csv",
        ("text", "label", "group"),
        *((*pair, row // 5) for row, pair in enumerate(zip(tickets.texts, tickets.labels, strict=True))),
    )
    files = cli("export", "all.csv", "-o", "part.jsonl.gz", "--split", "70/15/15", "--json").json["files"]
    assert list(files) == ["part.train.jsonl.gz", "part.validation.jsonl.gz", "part.test.jsonl.gz"]
    assert list(files.values()) == pytest.approx([210, 45, 45], abs=20)
    assert sum(len(set(wordprint.read(name).groups)) for name in files) == 60
    first = Path("part.test.jsonl.gz").read_bytes()
    cli("export", "all.csv", "-o", "part.jsonl.gz", "--split", "70/15/15")
    assert Path("part.test.jsonl.gz").read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "missing.csv"], "missing.csv"),
        (["train", "data.csv", "-o", "data.csv"], "also an input"),
        (["train", "data.csv", "-o", "nowhere/model"], "does not exist"),
        (["train", "data.csv", "--recipe", "fsat"], "Did you mean fast?"),
        (["train", "data.csv", "--sed", "1"], "--seed"),
        (["predict", "tickets.wordprint", "data.csv", "-o", "data.csv"], "also an input"),
        (["predict", "tickets.wordprint", "data.csv", "--columns", "Id=nope"], "nope"),
        (["predict", "tickets.wordprint", "data.csv", "--min-precision", "95"], "such as 0.95"),
        (["predict", "data.csv", "tickets.wordprint"], "not a wordprint model"),
        (["evaluate", "tickets.wordprint", "data.csv", "--fail-if-worse"], "--against"),
        (["export", "data.csv", "-o", "out.csv", "--split", "70/40"], "add up to 100"),
    ],
)
def test_faults_take_a_line_or_two_and_lose_nothing(cli, model, tickets, arguments, cause):
    Path("data.csv").write_bytes(tickets.path.read_bytes())
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
    assert len(ran.err.splitlines()) <= 2
    assert Path("data.csv").read_bytes() == tickets.path.read_bytes()
