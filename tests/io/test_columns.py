import pytest

from wordprint import read, train
from wordprint.errors import DataError, SettingError
from wordprint.io import limits

N = 60
COLUMNS = {
    "prose": [f"my card number {n} was declined at the shop again" for n in range(N)],
    "short": [f"trouble with card {n}" for n in range(N)],
    "key": [f"T-{n:03}" for n in range(N)],
    "three": [("cards", "billing", "shipping")[n % 3] for n in range(N)],
    "team": [("Cards", "Finance", "Depot")[(n + (n % 10 == 0)) % 3] for n in range(N)],
    "two": [("low", "high")[n % 2] for n in range(N)],
    "book": [f"book {n % 9}" for n in range(N)],
    "date": [f"2024-03-{n % 28 + 1:02}" for n in range(N)],
    "person": [f"Ann B. Smith{n}" for n in range(N)],
    "odd": [n % 2 for n in range(N)],
    "third": [int(n % 3 == 0) for n in range(N)],
}


def data(**kinds):
    return {name: COLUMNS[kind] for name, kind in kinds.items()}


def trained(table, **options):
    return train(table, recipe="majority", **options)


@pytest.mark.parametrize(
    ("table", "roles"),
    [
        (data(id="key", text="prose", author="three"), ("text", "author", "id", None)),
        (data(TicketId="key", created="date", body="prose", queue="three"), ("body", "queue", "TicketId", None)),
        (data(Beschreibung="prose", Abteilung="three", Kunde="person"), ("Beschreibung", "Abteilung", None, None)),
        (data(title="short", text="prose", label="three", label_text="team"), ("text", "label", None, None)),
        (data(review="prose", category="three", priority="two"), ("review", "category", None, None)),
        (data(text="prose", sentiment="three", split="two"), ("text", "sentiment", None, None)),
        (data(text="prose", group="three"), ("text", "group", None, None)),
        (data(text="prose", label="three", group="book"), ("text", "label", None, "group")),
        ({"sentence": ["good", "bad"], "mood": ["up", "down"]}, ("sentence", "mood", None, None)),
    ],
)
def test_clear_columns_are_found(table, roles):
    origin = trained(table).origin
    assert (*origin.text, origin.label, origin.id, origin.group) == roles


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (data(title="short", body="prose", queue="three"), "could be the text: title, body.*text="),
        (data(body="prose", priority="two", queue="three", group="team"), "label: priority, queue, group.*label="),
        (data(text="prose", category="three", sentiment="two"), "could be the label: category, sentiment"),
        (data(id="key", text="prose"), "no label column among id, text.*label="),
        (data(id="key", label="three"), "no text column among id, label.*text="),
    ],
)
def test_unclear_columns_are_listed_with_the_keyword(table, message):
    with pytest.raises(DataError, match=message):
        trained(table)


def test_a_repeated_header_name_is_no_silent_choice(tmp_path):
    (tmp_path / "a.csv").write_text("text,text,label\nfirst one,second one,a\n")
    with pytest.raises(DataError, match=r"text, text \(2\)"):
        read(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", text="text (2)").texts == ["second one"]


def test_sorting_by_a_column_does_not_hide_it(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 1000)
    with pytest.raises(DataError, match="could be the label: desk, priority"):
        trained({**data(text="prose"), "desk": sorted(COLUMNS["three"]), **data(priority="two")})


def test_named_columns_are_joined_and_the_rest_kept():
    table = data(Subject="short", Body="prose", queue="three", label="two", time="date")
    corpus = read(table, text=["subject", " BODY"], label="queue")
    assert corpus.texts[0] == f"{COLUMNS['short'][0]}\n\n{COLUMNS['prose'][0]}"
    assert corpus.table.column_names == ["text", "id", "label", "input_label", "input_time"]
    assert corpus.origin.date_columns == ("time",)


def test_a_wrong_name_lists_the_columns():
    with pytest.raises(SettingError, match=r"no column 'tag' among text, label\. Choose one with label="):
        read(data(text="prose", label="two"), label="tag")


def test_prediction_prefers_the_columns_of_training():
    model = train(data(subject="short", body="prose", queue="three"), recipe="fast", text=["subject", "body"])
    both = model.predict(data(Subject="short", Body="prose", note="prose", queue="three"))
    joined = read(data(subject="short", body="prose"), text=["subject", "body"]).texts
    assert both.probabilities.tolist() == model.predict(joined).probabilities.tolist()
    assert both.probabilities.tolist() != model.predict(COLUMNS["prose"]).probabilities.tolist()
    assert len(model.predict(["a text"])) == 1
    assert "only body is here" in model.predict(data(body="prose")).notes[0]


@pytest.mark.parametrize(("label", "kind", "reason"), [("label", "three", "coincides"), ("priority", "two", "a label")])
def test_a_destination_team_is_no_group(label, kind, reason):
    table = data(text="prose", group="team", **{label: kind})
    corpus = read(table, label=label)
    assert not corpus.has("group")
    assert reason in corpus.origin.notes[0]
    assert read(table, label=label, group="group").groups == COLUMNS["team"]


def test_a_dropped_group_leaves_the_pieces_of_a_document_together():
    corpus = read(data(text="prose", label="three", group="team"), unit=5)
    assert corpus.groups[:3] == ["document 1", "document 1", "document 2"]


def test_books_are_groups_even_where_one_is_most_of_its_author():
    books = [f"{author} {n < 3}" for n, author in enumerate(COLUMNS["three"])]
    table = {**data(text="prose", author="three"), "group": books}
    assert read(table, label="author").groups == books
    assert not read(table, label="author", group="none").has("group")


def test_labels_that_differ_by_case_or_space_are_merged():
    corpus = read(list("abcdefg"), ["Spam", "spam ", "spam", "Café, bar", "Cafe\u0301, bar", "Café, bar", " "])
    assert corpus.labels == ["spam"] * 3 + ["Café, bar"] * 3 + [None]
    assert "'Spam' as 'spam'" in corpus.origin.notes[0]


def test_joined_labels_are_refused_split_or_kept_on_request():
    texts, labels = list("abcd"), ["joy", "anger", "joy| anger", ""]
    with pytest.raises(DataError, match="multi_label="):
        read(texts, labels)
    assert read(texts, labels, multi_label="|").labels == [["joy"], ["anger"], ["joy", "anger"], None]
    assert read(texts, labels, multi_label="none").labels[2] == "joy| anger"
    assert read(texts[:2], ["cards|lost", "cards|stolen"]).labels == ["cards|lost", "cards|stolen"]


@pytest.mark.parametrize(
    "labels", [[["joy", "Joy"], ["joy", "anger"], [], None], ["['joy']", '["joy","anger"]', "[]", ""]]
)
def test_lists_of_labels(labels):
    assert read(list("abcd"), labels).labels == [["joy"], ["joy", "anger"], [], None]


def test_a_column_of_zero_and_one_for_each_label():
    table = data(id="key", comment_text="prose", rude="odd", spam="third")
    assert read(table).labels[:4] == [["spam"], ["rude"], [], ["rude", "spam"]]
    assert read({**table, **data(site="three")}, label="rude,spam").labels[3] == ["rude", "spam"]
    with pytest.raises(
        SettingError, match=r"2 columns \(rude, site\).*site holds values such as 'cards'.*label='site'"
    ):
        read({**table, **data(site="three")}, label="rude,site")
    with pytest.raises(DataError, match=r"row 1 \(id T-000\): spam holds 'maybe'.*Mend the cell"):
        read({**table, "spam": ["maybe", *table["spam"][1:]]}, label="rude,spam")


def test_one_hot_columns_are_one_label():
    assert read({"text": list("abcd"), "x": [1, 0, 1, 0], "z": [0, 1, 0, 1]}).labels == list("xzxz")


def times(*cells):
    return read({"text": ["a"] * len(cells), "when": cells}, time="when").table["time"].to_pylist()


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-21 13:30",
        "2024-03-21T15:30:00.000+02:00",
        "2024-03-21T13:30:00Z",
        "21/03/2024 13:30",
        "3/21/24 1:30 PM",
        "21.03.2024 13:30:00",
        "Thu, 21 Mar 2024 08:30:00 -0500",
        "Thu Mar 21 13:30:00 +0000 2024",
        "March 21st, 2024 at 1:30 pm",
        "21/Mar/24 1:30 PM",
        "1711027800",
    ],
)
def test_forms_of_time(cell):
    assert times(cell, "") == [1711027800, None]


def test_the_order_of_day_and_month_comes_from_the_whole_column(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 30)
    assert times(*["01/02/2024"] * 9, "01/13/2024")[0] == times("2024-01-02")[0]
    with pytest.raises(DataError, match="01/02/2024, could have the day or the month first"):
        times("01/02/2024", "03/04/2024")
    with pytest.raises(DataError, match="row 2: '01/13/2024'"):
        times("13/01/2024", "01/13/2024")
    with pytest.raises(DataError, match="row 2: 'soon'"):
        times("2024-01-02", "soon")


@pytest.mark.parametrize("cell", ["March", "21 March", "Sat 2024", "at 10 12", "99-May-05", "30 Feb 2024", "UTC 2024"])
def test_a_date_is_never_completed_by_guessing(cell):
    with pytest.raises(DataError, match="is not a date"):
        times(cell)


def test_a_year_of_two_digits_does_not_depend_on_the_clock():
    assert times("1 Sept 68", "Febr 1 69", "March 2024") == times("2068-09-01", "1969-02-01", "2024-03")
