"""`predict` gives the user's own columns back, and every label's probability."""

import pytest

TABLE = 'Ticket ID,subject,text,label,"cost, net"\n007,Hi,I was charged twice,Old,1.50\n008,,where is my parcel,,=2\n'


@pytest.fixture
def predict(cli, ticket_model, tmp_path):
    ticket_model.save(tmp_path / "model")
    (tmp_path / "new.csv").write_text(TABLE)
    return lambda *flags, data="new.csv": cli("predict", "model", data, *flags)


def test_all_columns_come_back_as_typed(predict):
    first, second = predict("--keep", "all", "--json").json["predictions"]
    assert list(first) == ["id", "label", "confidence", "Ticket ID", "subject", "text", "input_label", "cost, net"]
    assert [first[name] for name in ("label", "Ticket ID", "input_label", "cost, net")] == [
        "billing",
        "007",
        "Old",
        "1.50",
    ]
    assert second["text"] == "where is my parcel"
    assert predict("--keep", "all").rows[1]["cost, net"] == "'=2"


def test_named_columns_can_be_renamed_and_survive_declining(predict):
    ran = predict(
        "--keep", "SUBJECT,text", "--keep", "cost, net", "--min-precision", "0.8", "--columns", "S=subject,label"
    )
    assert ran.rows == [{"S": "Hi", "label": "billing"}, {"S": "", "label": "shipping"}]


def test_a_missing_column_is_named(predict):
    ran = predict("--keep", "owner")
    assert ran.status == 2 and "no column 'owner' among Ticket ID" in ran.err


def test_each_piece_keeps_its_own_text(predict, tmp_path):
    (tmp_path / "long.csv").write_text("who,text\nAda,I was charged twice for this. My parcel never came at all.\n")
    rows = predict("--keep", "all", "--unit", "sentence", data="long.csv").rows
    assert [(row["who"], row["text"][:5]) for row in rows] == [("Ada", "I was"), ("Ada", "My pa")]


def test_documents_keep_their_text(predict, tmp_path):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail" / "a.txt").write_text("I was charged twice")
    (row,) = predict("--keep", "all", data="mail").rows
    assert row["text"] == "I was charged twice" and "input_id" not in row


def test_probabilities_have_a_column_each(predict, ticket_model):
    row = predict("--probabilities").rows[0]
    found = [float(row[f"probability_{label}"]) for label in ticket_model.labels]
    assert found == pytest.approx(ticket_model.predict(["I was charged twice"]).probabilities[0], abs=1e-6)


def test_python_keeps_columns_too(ticket_model):
    table = ticket_model.predict([{"id": "a", "text": "I was charged twice", "n": 3}], keep="all").table()
    assert table.drop_columns("confidence").to_pylist() == [
        {"id": "a", "label": "billing", "text": "I was charged twice", "n": "3"}
    ]
