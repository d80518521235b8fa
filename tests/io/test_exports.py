"""Other tools' exports. The texts are model-written and model-labelled."""

import csv
import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import wordprint
from wordprint import read
from wordprint.errors import DataError

NAMES = ["cards", "login", "parcels"]
TOPICS = ["my card was declined at", "the password is refused on", "the parcel never came to"]
LABELS = [NAMES[n % 3] for n in range(24)]
TEXTS = [f"{TOPICS[n % 3]} stop {n}" for n in range(24)]
ROWS = list(zip(TEXTS, LABELS, strict=True))
BY_LABEL = {name: [text for text, label in ROWS if label == name] for name in NAMES}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(rows):
    csv.writer(out := io.StringIO()).writerows(rows)
    return out.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8", newline="")
        return path

    return save


@pytest.fixture(scope="module")
def model():
    return wordprint.train(TEXTS, LABELS)


def annotation(*choices, kind="choices", **fields):
    return {"result": [{"from_name": "topic", "type": kind, "value": {kind: list(choices)}}], **fields}


def task(number, *annotations, **data):
    return {"id": number, "annotations": list(annotations), "data": {"text": TEXTS[number], **data}, "project": 7}


def minimal(number, topic, annotator=1):
    return {"text": TEXTS[number], "id": number, "topic": topic, "annotator": annotator, "lead_time": 3.0}


def question(number, label, answer):
    return {"text": TEXTS[number], "label": label, "_input_hash": number, "answer": answer}


SURVEY = [
    ["StartDate", "EndDate", "Status", "Progress", "ResponseId", "Q1", "Q2"],
    ["Start Date", "End Date", "Response Type", "Progress", "Response ID", "Pick an area", "Tell us more"],
    [json.dumps({"ImportId": name}) for name in "abcdefg"],
    *(
        ["2025-03-01 09:00:00", "2025-03-01 09:02:00", ("Spam", "IP Address")[n % 2], 100, f"R_{n}", label, text]
        for n, (text, label) in enumerate(ROWS)
    ),
]
EXPORTS = {
    "tasks.json": [task(n, annotation(label), label="imported") for n, label in enumerate(LABELS)],
    "min.json": [minimal(n, label, n % 2) for n, label in enumerate(LABELS)],
    "studio.csv": as_csv([minimal(0, ""), *(minimal(n, x, n % 2).values() for n, x in enumerate(LABELS))]),
    "binary.jsonl": as_lines(question(n, label, "accept") for n, label in enumerate(LABELS)),
    "choice.jsonl": as_lines(
        {
            "text": text,
            "options": [{"id": at, "text": name} for at, name in enumerate(NAMES)],
            "accept": [NAMES.index(label)],
            "answer": "accept",
        }
        for text, label in ROWS
    ),
    "doccano.jsonl": as_lines({"id": n, "text": x, "label": [y], "Comments": []} for n, (x, y) in enumerate(ROWS)),
    "cats.jsonl": as_lines({"text": x, "cats": {name: float(name == y) for name in NAMES}} for x, y in ROWS),
    "nlu.yml": "version: '3.1'\nnlu:\n- synonym: card\n  examples: |\n    - plastic\n"
    + "".join(
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {x.replace('stop', '[stop](place)')}\n" for x in texts)
        for name, texts in BY_LABEL.items()
    ),
    "watson.json": {
        "intents": [{"intent": y, "examples": [{"text": x} for x in xs]} for y, xs in BY_LABEL.items()],
        "counterexamples": [{"text": "good morning"}],
    },
    "bot.json": [{"tag": y, "patterns": xs, "responses": ["One moment."]} for y, xs in BY_LABEL.items()],
    "alexa.json": {"model": {"language": {"intents": [{"name": y, "samples": xs} for y, xs in BY_LABEL.items()]}}},
    "snips.json": {
        "intents": {
            y: {"utterances": [{"data": [{"text": x[:5]}, {"text": x[5:]}]} for x in xs]} for y, xs in BY_LABEL.items()
        }
    },
    "keyed.json": BY_LABEL,
    "texts.json": {"intents": [{"intent": y, "text": xs, "responses": ["Hello."]} for y, xs in BY_LABEL.items()]},
    "asked.json": [{"category": y, "questions": xs} for y, xs in BY_LABEL.items()],
    "pairs.json": [[x, {"cats": {name: name == y for name in NAMES}}] for x, y in ROWS],
    "prompts.csv": as_csv([["Q1", "Q2"], ["Describe the problem", "Pick the nearest area:"], *ROWS]),
    "three_headers.csv": as_csv(SURVEY),
    "two_headers.csv": as_csv(SURVEY[:2] + SURVEY[3:]),
    "no_ids.csv": as_csv(row[3:4] + row[5:] for row in SURVEY),
    "questions.csv": as_csv([["Q1", "Q2"], ["What happened?", "Which area is it?"], *ROWS]),
    "monkey.csv": as_csv(
        [
            ["Respondent ID", "Collector ID", "Start Date", "Area", "Story"],
            ["", "", "", "Response", "Open-Ended Response"],
            *([100 + n, 7 + n % 2, "03/01/2025 09:00:00 AM", y, x] for n, (x, y) in enumerate(ROWS)),
        ]
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_scored_and_predicted_with_no_options(save, model, name):
    path = save(name, EXPORTS[name])
    corpus = read(path)
    assert sorted(zip(corpus.texts, corpus.labels, strict=True)) == sorted(ROWS)
    assert wordprint.evaluate(model, path).accuracy == 1
    assert list(model.predict(path).labels) == corpus.labels


@pytest.mark.parametrize(
    "records",
    [
        [{"text": x, "label": y, "answer": "yes", "options": ["yes"], "accept": True} for x, y in ROWS],
        [{"transcript": x, "label": y, "phrases": ["a b", "c d"]} for x, y in ROWS],
        [{"text": x.split(), "label": y} for x, y in ROWS],
        [{"text": x, "label": y, "cats": {"cards": 0.2, "login": 0.8}} for x, y in ROWS],
        [{"text": x, "label": y, "annotations": [{"note": 1}], "data": {"shop": "a"}} for x, y in ROWS],
        [{"text": x, "label": y, "examples": ["a", "b"]} for x, y in ROWS],
        [{"text": x, "label": y, "cats": {"name": "Tom"}} for x, y in ROWS],
        [{"text": x, "label": y, "messages": [{"role": "user"}]} for x, y in ROWS],
        {"Beschreibung": TEXTS, "Abteilung": LABELS},
    ],
)
def test_an_ordinary_table_is_not_taken_for_an_export(save, records):
    corpus = read(save("plain.json", records))
    assert (corpus.texts, corpus.labels, corpus.origin.notes) == (TEXTS, LABELS, ())


@pytest.mark.parametrize("cells", [("other", "NA", "none"), ("spam?", "?", "?"), ("other", "missing", "refused")])
def test_an_odd_first_row_is_no_header(save, cells):
    rows = [["text", "label", "age", "rating"], ["Is this right?", *cells], *([*x, 30, 4] for x in ROWS)]
    assert len(read(save("odd.csv", as_csv(rows)))) == 25


def test_one_column_with_a_surveys_name_makes_no_survey(save):
    rows = [["text", "status", "Distribution Channel"], *([*x, "web"] for x in ROWS)]
    assert read(save("sales.csv", as_csv(rows))).labels == LABELS


def test_label_studio_may_give_a_file_for_each_task_or_annotation(save, tmp_path):
    for n, label in enumerate(LABELS[:6]):
        save(f"synced/{n}.json", task(n, annotation(label)) if n % 2 else annotation(label, task=task(n)))
    corpus = read(tmp_path / "synced")
    assert (corpus.texts, corpus.labels, len(corpus.origin.notes)) == (TEXTS[:6], LABELS[:6], 1)


def test_several_choices_are_read_without_label_studios_own_columns(save):
    records = [{"text": TEXTS[0], "topic": "cards"}, {"text": TEXTS[1], "topic": {"choices": NAMES}}]
    assert read(save("min.json", records), label="topic").labels == [["cards"], NAMES]


def test_prodigy_needs_no_hashes_and_its_answer_may_be_the_label(save):
    answers = [("cards", "accept"), ("login", "reject")]
    path = save("a.jsonl", as_lines({"text": x, "label": x, "answer": answer} for x, answer in answers))
    assert (read(path).labels, read(path, label="answer").labels) == (["cards", None], ["accept", "reject"])


@pytest.mark.parametrize(
    "record",
    [
        lambda given: {"data": "a", "label": given, "source": "web"},
        lambda given: {"text": "a", "labels": given, "meta": {"source": "web"}, "annotation_approver": None},
        lambda given: {"text": "a", "annotations": [{"label": x, "user": 1} for x in given], "annotation_approver": 1},
    ],
)
def test_older_versions_of_doccano(save, record):
    path = save("old.jsonl", as_lines({"id": n} | record(given) for n, given in enumerate([[5], [6], []])))
    assert read(path, text=next(iter(record([])))).labels == ["5", "6", None]


def test_survey_headers_go_from_workbooks_and_frames(save, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "survey.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(SURVEY[:2] + SURVEY[3:]):
            sheet.write_row(at, 0, row)
    corpus = read(tmp_path / "survey.xlsx")
    assert (corpus.labels, corpus.origin.label, corpus.sheet_rows()[0]) == (LABELS, "Q1", 3)
    assert read(pd.read_csv(save("survey.csv", as_csv(SURVEY)))).labels == LABELS


@pytest.mark.parametrize("name", ["tasks.json", "min.json", "cats.jsonl", "binary.jsonl", "doccano.jsonl"])
def test_an_export_may_be_loaded_into_a_frame_first(save, name):
    assert read(pd.read_json(save(name, EXPORTS[name]), lines=name.endswith("l"))).labels == LABELS


def test_surveymonkey_choices_are_named_after_their_question(save):
    rows = [["Respondent ID", "Collector ID", "Story", "Area, if any", ""], ["", "", "", "cards", "login"]]
    rows += [[1, 7, TEXTS[0], "cards", "login"], [2, 7, TEXTS[1], "", "login"]]
    columns = ["Area, if any: cards", "Area, if any: login"]
    corpus = read(save("monkey.csv", as_csv(rows)), label=columns, multi_label=True)
    assert corpus.labels == [["cards", "login"], ["login"]]


def test_label_studio_annotators_are_merged(save):
    tasks = [
        task(0, annotation("cards"), annotation("login"), annotation("cards")),
        task(1, annotation("cards"), annotation("login", ground_truth=True)),
        task(2, annotation("cards", was_cancelled=True)),
        task(3, annotation("cards"), annotation("login")),
        task(4) | {"predictions": [annotation("cards")]},
        task(5, annotation(["cards", "lost"], kind="taxonomy")),
    ]
    expected = ["cards", "login", None, None, None, "cards/lost"]
    corpus = read(path := save("tasks.json", tasks))
    assert corpus.labels == expected == read(path, label="annotations", text="data.text").labels
    assert "1 task whose annotators tie" in corpus.origin.notes[1]


def test_label_studio_rows_give_several_choices(save):
    both = {"choices": ["cards", "login"]}
    rows = [minimal(0, both), minimal(0, "cards", 2), minimal(0, both, 3), minimal(1, "login"), minimal(2, None)]
    cells = [[json.dumps(x) if x == both else x for x in row.values()] for row in rows]
    for path in save("min.json", rows), save("min.csv", as_csv([rows[0], *cells])):
        assert read(path).labels == [["cards", "login"], ["login"], None]


def test_prodigy_rejections_are_not_labels(save):
    answers = [(0, "login", "reject"), (0, "cards", "accept"), (1, "cards", "reject"), (2, "cards", "ignore")]
    corpus = read(save("a.jsonl", as_lines(question(*each) for each in answers)))
    assert corpus.labels == ["cards", None, None]
    assert "1 accepted, 2 rejected and 1 ignored" in corpus.origin.notes[0]
    assert read(save("b.jsonl", as_lines(question(*x) for x in answers[1:]))).labels == ["cards", "not cards", None]


def test_an_empty_list_is_unlabelled_only_in_doccano(save):
    records = [{"id": n, "text": TEXTS[n], "label": labels} for n, labels in enumerate([NAMES, []])]
    assert read(save("plain.jsonl", as_lines(records))).labels == [NAMES, []]
    assert read(save("all.jsonl", as_lines(x | {"Comments": []} for x in records))).labels == [NAMES, None]


def test_cats_may_be_several_none_or_one_score(save):
    def labels(*cats):
        return read(save("cats.jsonl", as_lines({"text": "a", "cats": each} for each in cats))).labels

    assert labels({"a": True, "b": 0.9}, {"a": 0, "b": 0.1}, {}) == [["a", "b"], [], None]
    assert labels({"spam": 1.0}, {"spam": 0.0}) == ["spam", "not spam"]


def test_class_labels_are_named_unless_the_model_knows_their_numbers(tmp_path, model):
    def saved(numbers, feature):
        metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
        pq.write_table(pa.table({"text": TEXTS[: len(numbers)], "label": numbers}, metadata=metadata), path)
        return path

    path, classes = tmp_path / "test.parquet", {"_type": "ClassLabel", "names": NAMES}
    assert read(saved([[0, 2], []], {"_type": "List", "feature": classes})).labels == [["cards", "parcels"], []]
    with pytest.raises(DataError, match="holds 3, for which the file lists no name"):
        read(saved([3], classes))
    assert read(saved([0, 1, -1], classes)).labels == ["cards", "login", None]
    for each in model, wordprint.train(TEXTS, [NAMES.index(label) for label in LABELS]):
        result = wordprint.evaluate(each, path)
        assert (result.accuracy, result.unlabelled) == (1, 1)


def test_partitions_are_columns(tmp_path):
    labels = [*(f"{label}/eu" for label in LABELS[:-1]), None]
    table = pa.table({"text": TEXTS, "queue": labels, "year": [2025] * 24, "priority": ["low", "high"] * 12})
    pq.write_to_dataset(table, tmp_path, ["queue", "year"])
    (tmp_path / "_SUCCESS").touch()
    for data in tmp_path, f"{tmp_path}/**/*.parquet":
        corpus = read(data)
        assert dict(zip(corpus.texts, corpus.labels, strict=True)) == dict(zip(TEXTS, labels, strict=True))


def test_rasa_projects_keep_words_as_typed(save, tmp_path):
    save("domain.yml", "intents: []\n")
    save("data/stories.yml", "stories: []\n")
    save("data/nlu.yml", 'nlu:\n- intent: no\n  examples:\n  - text: |\n      not [Rome]{"entity": "city"}: [sic]\n')
    corpus = read(tmp_path)
    assert (corpus.texts, corpus.labels) == (["not Rome: [sic]"], ["no"])
    with pytest.raises(DataError, match="line 3: not valid YAML"):
        read(save("bad.yml", "nlu:\n- intent: a\n examples: b\n"))


def test_a_dialogflow_agent_is_read_once_unpacked(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "agent.zip", "w") as archive:
        for name, texts in BY_LABEL.items():
            save(f"agent/intents/{name}.json", {"name": name})
            path = save(f"agent/intents/{name}_usersays_en.json", [{"data": [{"text": x}]} for x in texts])
            archive.write(path, f"intents/{path.name}")
    corpus = read(tmp_path / "agent")
    assert sorted(zip(corpus.texts, corpus.labels, strict=True)) == sorted(ROWS)
    with pytest.raises(DataError, match=r"is a Dialogflow agent\. Unpack it"):
        read(tmp_path / "agent.zip")


SPAN = {"start": 0, "end": 2, "labels": ["WHO"]}
UNREAD = {
    "a.jsonl": (as_lines({"text": x, "label": [[0, 2, "WHO"]]} for x in TEXTS), "span annotations"),
    "b.jsonl": (as_lines({"text": x, "spans": [SPAN], "answer": "accept", "_view_id": "ner"} for x in TEXTS), "span"),
    "c.json": ([task(n, {"result": [{"from_name": "ner", "value": SPAN}]}) for n in range(9)], "span annotations"),
    "d.csv": (as_csv([["text", "label"], *([x, json.dumps([SPAN])] for x in TEXTS)]), "span annotations"),
    "e.jsonl": (as_lines({"text": x, "tags": ["B-WHO", "O", "O"]} for x in TEXTS), "span annotations"),
    "f.txt": ("% notes\n@RELATION a\n\n@ATTRIBUTE text string\n@DATA\n'a b'\n", "Weka ARFF"),
    "g.txt": ("".join(f"[3/1/25, 9:00:07 AM] Ann: {x}\n" for x in TEXTS), "chat log"),
    "h.jsonl": (as_lines({"messages": [{"role": "user", "content": x}]} for x in TEXTS), "chat log"),
    "i.yml": ("stories: []\n", "no key nlu"),
}


@pytest.mark.parametrize("name", UNREAD)
def test_what_is_not_read_is_named(save, model, name):
    content, message = UNREAD[name]
    with pytest.raises(DataError, match=message):
        wordprint.train(path := save(name, content))
    if "span" in message:
        assert model.predict(path).labels[0] == "cards"
