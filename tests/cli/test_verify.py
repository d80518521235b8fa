import csv
import hashlib
import io
import json
from pathlib import Path

import pytest

from wordprint.cli.main import run

from ..style.verification.writers import background, solved, work

PAIR = ["verify", "known", "letter.txt", "--background", "others"]
TABLES = ["verify", "--cases", "cases.csv", "--solved", "solved.csv"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {
        f"others/{label}/{name}.txt": text for text, label, name in zip(*background().values(), "ab" * 8, strict=True)
    }
    texts |= {"known/a.txt": work(100, 0), "known/b.txt": work(100, 1), "short.txt": "ba de"}
    texts["letter.txt"] = work(100, 2).replace(" . ", " .\n")
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for name, columns in (("solved.csv", solved()), ("cases.csv", solved(2, first=100))):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def test_one_case_is_told_in_words_and_recorded(capsys):
    assert run([*PAIR, "--record", "case.json", "--seed", "3"]) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("Weak support for one author", "log10 LR +0.", "Cllr", "pattern"))
    assert "not the probability" in shown and "moderate from 10" in " ".join(shown.split())
    record = json.loads(Path("case.json").read_text())["record"]
    hashes = {each["name"]: each["sha256"] for each in record["inputs"]}
    assert record["seed"] == 3 and hashes["letter.txt"] == hashlib.sha256(Path("letter.txt").read_bytes()).hexdigest()


def test_a_text_on_standard_input_is_one_case(capsys, monkeypatch):
    run([*PAIR, "--json"])
    (by_file,) = json.loads(capsys.readouterr().out)["cases"]
    assert "trials" not in by_file["calibration"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("letter.txt").read_bytes())))
    run(["verify", "known", "-", "--background", "others", "--json"])
    (piped,) = json.loads(capsys.readouterr().out)["cases"]
    assert piped["log10_lr"] == by_file["log10_lr"] > 0


def test_a_table_of_cases_gives_the_same_table_in_a_file_and_on_a_pipe(capsys):
    assert run([*TABLES, "-o", "out.csv"]) == 0
    assert "2 same author, 2 different authors" in capsys.readouterr().out
    assert run(TABLES) == 0
    piped = capsys.readouterr().out.splitlines()
    assert piped == Path("out.csv").read_text("utf-8-sig").splitlines() and piped[0] == "id,log10_lr,probability"
    rows = [(row["id"], float(row["log10_lr"]) > 0) for row in csv.DictReader(piped)]
    assert rows == [("Y100", True), ("Y101", True), ("N100", False), ("N101", False)]


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def write_pairs(name, columns):
    ids, texts = columns["group"][::2], columns["text"]
    write_lines(name, [{"id": id_, "pair": texts[2 * at : 2 * at + 2]} for at, id_ in enumerate(ids)])
    return [{"id": id_, "same": id_[0] == "Y"} for id_ in reversed(ids)]


def test_pans_pairs_give_the_same_answers_as_a_table(capsys):
    write_pairs("cases.jsonl", solved(2, first=100))
    truth = write_pairs("solved.jsonl", solved())
    write_lines("truth.jsonl", truth)
    pairs = ["verify", "--cases", "cases.jsonl", "--solved", "solved.jsonl", "--truth", "truth.jsonl"]
    assert run(TABLES) == 0
    expected = capsys.readouterr().out
    assert run(pairs) == 0 and capsys.readouterr().out == expected
    assert run(pairs[:-2]) == 2 and "--truth" in capsys.readouterr().err
    write_lines("truth.jsonl", truth[1:])
    assert run(pairs) == 2 and "no answer for case N7" in capsys.readouterr().err
    write_lines("cases.jsonl", [{"id": "odd", "pair": ["one text"]}])
    assert run(pairs) == 2 and "case odd must be a list of two texts" in capsys.readouterr().err


def test_the_page_says_what_a_ratio_means_and_gives_no_figure_for_a_case_not_judged():
    write_lines("two.jsonl", [{"id": "a", "pair": [work(100, 0), work(100, 1)]}, {"id": "b", "pair": ["ba", "de"]}])
    assert run(["verify", "--cases", "two.jsonl", "--solved", "solved.csv", "--report", "page.html"]) == 0
    page = Path("page.html").read_text("utf-8")
    assert all(part in page for part in ("not the probability", "The scale of support", "authors are not named"))
    assert "%" not in page.partition("not judged: too little text</td>")[2].partition("</tr>")[0]


def test_short_questioned_texts_can_be_pooled(capsys):
    Path("notes").mkdir()
    for number in range(8):
        Path(f"notes/{number}.txt").write_text(work(100, 10 + number, 30))
    asked = ["verify", "known", "notes", "--solved", "solved.csv", "--json"]
    assert run(asked) == 0 and "--pool" in capsys.readouterr().err
    assert run([*asked, "--pool"]) == 0
    (case,) = json.loads(capsys.readouterr().out)["cases"]
    assert (case["id"], case["verdict"]) == ("notes", "same author") and case["questioned_words"] > 240


def test_too_little_text_is_an_answer(capsys):
    assert run(["verify", "known", "short.txt", "--solved", "solved.csv"]) == 0
    assert "Not judged: too little text" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify"], "KNOWN and QUESTIONED"),
        (PAIR[:3], "--background"),
        ([*TABLES, "-o", "solved.csv"], "also an input"),
        ([*PAIR, "--record", "known/a.txt"], "ends in .json"),
        ([*TABLES, "--truth", "cases.csv"], "answers to PAN's pairs"),
        ([*TABLES, "--pool"], "pooled by group"),
        ([*TABLES, "--unit", "500"], "describe a --background"),
        (["verify", "others", *PAIR[2:]], "must be by one author"),
    ],
)
def test_faults_exit_with_2_and_lose_nothing(arguments, message, capsys):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert run(arguments) == 2
    assert message in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}
