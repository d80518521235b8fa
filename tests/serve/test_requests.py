"""What a real server answers."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import wordprint
from wordprint import explain
from wordprint.runtime.plain import plain
from wordprint.serve import Limits, create_app

from .clients import JSON, TOKEN, call

TEXTS = ["I was charged twice", "Where is my parcel?", "", "密码 🙂 \0", "cut short \ud83d", "the thing"]
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def rows(model, texts, top=1, min_precision=None):
    return model.predict(texts, min_precision=min_precision).table(top).drop_columns("id").to_pylist()


def close(expected):
    return [pytest.approx(row, abs=1.1e-4) for row in expected]


@pytest.mark.parametrize("options", [{}, {"top": 3}, {"top": 10**30}, {"min_precision": 0.8, "top": 2}], ids=str)
@pytest.mark.parametrize("repeats", [0, 1, 10, 400])
def test_predictions_are_the_librarys(server, ticket_model, options, repeats):
    reply = server.post("/predict", texts=TEXTS * repeats, **options)
    notes = ticket_model.predict(TEXTS * repeats, min_precision=options.get("min_precision")).notes
    assert reply.json.pop("predictions") == close(rows(ticket_model, TEXTS * repeats, **options))
    assert reply.json.get("notes", []) == list(notes)
    assert bool(notes) == (repeats > 1 and "min_precision" in options)


def test_unsure_texts_are_declined(server):
    sure, unsure = server.post("/predict", texts=[TEXTS[0], ""], min_precision=0.8, top=None).json["predictions"]
    assert (sure["label"], unsure["label"]) == ("billing", None)


def test_strange_texts_are_declined_at_any_precision(server):
    reply = server.post("/predict", texts=["", "xqzj vvkw pzzt", "Где моя посылка"], min_precision=0.3)
    assert [row["label"] for row in reply.json["predictions"]] == [None] * 3


def test_concurrent_clients_get_their_own_answers(server, tickets):
    def ask(row):
        return server.post("/predict", texts=tickets.texts[row : row + row % 3], top=1 + row % 2).body

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(80))) == list(map(ask, range(80)))


@pytest.mark.parametrize("text", [*TEXTS, "refund please " * 2000], ids=lambda text: ascii(text[:20]))
def test_explanations_are_the_librarys(server, ticket_model, text):
    result = server.post("/explain", text=text, label="shipping").json
    assert set(result.pop("strongest")) == {"for", "against"}
    assert result == plain(explain(ticket_model, text, "shipping"))


def test_several_labels_are_a_list(locked_server):
    (row,) = locked_server.post("/predict", BEARER, texts=["apple water note"], top=2).json["predictions"]
    assert (row["label"], row["label_2"]) == (["<b>fruit</b>", "river"], "طعام")


BAD = [
    ("/predict", b"", 400, "not JSON"),
    ("/predict", b'{"texts": ["a",]}', 400, "line 1, column"),
    ("/predict", b'{"texts": ["caf\xe9"]}', 400, "not UTF-8"),
    ("/predict", b"[" * 9_000, 400, "JSON"),
    ("/explain", b'{"text":' * 200_000, 400, "nested too deeply"),
    ("/predict", b'{"texts": [], "top": %b}' % (b"9" * 5000), 400, "too long a number"),
    ("/predict", b'["a"]', 422, "field texts"),
    ("/predict", b'{"text": "a"}', 422, "field texts"),
    ("/predict", b'{"texts": "a"}', 422, "list of strings, not a string"),
    ("/predict", b'{"texts": null}', 422, "not null"),
    ("/predict", b'{"texts": ["a", 1]}', 422, "texts[1] must be a string"),
    ("/predict", b'{"texts": [], "min_precison": 0.9}', 422, "no field 'min_precison'"),
    ("/predict", b'{"texts": [], "\\ud800": 1}', 422, "no field"),
    ("/predict", b'{"texts": [], "top": true}', 422, "top must be"),
    ("/predict", b'{"texts": [], "top": 0}', 422, "top must be"),
    ("/predict", b'{"texts": [], "min_precision": 95}', 422, "below 1"),
    ("/predict", b'{"texts": [], "min_precision": NaN}', 422, "below 1"),
    ("/predict", json.dumps({"texts": [""] * 10_001}).encode(), 413, "limit is 10,000"),
    ("/predict", b" " * (Limits.body_bytes + 1), 413, "4,000,000 bytes"),
    ("/predict", [b" " * 100_000] * 50, 413, "4,000,000 bytes"),
    ("/explain", json.dumps({"text": "a" * 100_001}).encode(), 413, "limit is 100,000"),
    ("/explain", b'{"text": ["a"]}', 422, "not a list"),
    ("/explain", b'{"text": "a", "label": "biling"}', 422, "Did you mean billing"),
    ("/predict/", b"{}", 404, "POST /predict"),
    ("/health", b"{}", 405, "GET /health"),
]


@pytest.mark.parametrize(("path", "body", "status", "reason"), BAD, ids=[case[3] for case in BAD])
def test_bad_requests_get_a_reason(server, path, body, status, reason):
    reply = server.request("POST", path, body)
    assert reply.status == status and reason in reply.json["error"]


def test_a_chunked_body_with_a_bom_is_the_same_request(server):
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    reply = server.request("POST", "/predict", [b'\xef\xbb\xbf{"texts": ["caf\xc3', b'\xa9"]}'], headers)
    assert reply.json == server.post("/predict", texts=["café"]).json


@pytest.mark.parametrize(
    "kind", [None, "text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"]
)
def test_what_another_sites_form_can_post_is_refused(server, kind):
    assert server.request("POST", "/predict", '{"texts": []}', {"Content-Type": kind} if kind else {}).status == 415


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:8000")],
        *[(host, 403) for host in ("foreign.test", "localhost.foreign.test", "127.0.0.1.foreign.test", "")],
        *[(host, 403) for host in ("foreign.test@localhost", "localhost:80@foreign.test", "0.0.0.0")],
    ],
)
def test_a_foreign_host_header_is_refused(server, host, status):
    assert server.request("GET", "/health", headers={"Host": host}).status == status
    assert server.post("/predict", {"Host": host}, texts=[]).status == status


def test_every_answer_carries_the_policy_and_lets_no_other_site_in(server):
    for method, path in (("GET", "/"), ("GET", "/nothing"), ("OPTIONS", "/predict")):
        headers = server.request(method, path, headers={"Origin": "http://foreign.test"}).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "access-control-allow-origin" not in headers


def test_the_description_matches_the_answers(server, locked_server, ticket_model):
    described = server.request("GET", "/openapi.json").json
    schemas = described["components"]["schemas"]
    assert set(described["paths"]) == {"/predict", "/explain", "/health"} and not described["security"]
    assert schemas["Label"]["enum"] == list(ticket_model.labels)
    explanation = server.post("/explain", text="refund").json
    assert set(explanation) == set(schemas["Explanation"]["required"])
    assert set(explanation["words"][0]) == set(schemas["Explanation"]["properties"]["words"]["items"]["required"])
    assert set(server.post("/predict", texts=[""]).json["predictions"][0]) == set(schemas["Prediction"]["required"])
    assert locked_server.request("GET", "/openapi.json", headers=JSON | BEARER).json["security"]


def test_records_are_joined_as_in_training(tickets):
    table = [
        {"Subject": a[:12], "Body": a[12:], "label": b} for a, b in zip(tickets.texts, tickets.labels, strict=True)
    ]
    model = wordprint.train(table, text=["Subject", "Body"], recipe="fast")
    records = [{"body": "charged twice", "subject": "Money", "x": [1]}, {"Subject": None, "Body": "late parcel"}]
    reply = asyncio.run(call(create_app(model), "/predict", {"records": records}))
    assert reply.json["predictions"] == close(rows(model, ["Money\n\ncharged twice", "late parcel"]))
    refused = asyncio.run(call(create_app(model), "/predict", {"records": [{"note": "late parcel"}]}))
    assert refused.status == 422 and "Subject, Body" in refused.json["error"]


def test_a_records_nested_fields_are_read_as_in_training(tickets):
    records = [{"subject": text[:12], "ticket": {"body": text[12:]}} for text in tickets.texts]
    model = wordprint.train(records, tickets.labels, text=["subject", "ticket.body"], recipe="fast")
    reply = asyncio.run(call(create_app(model), "/predict", {"records": records[:1]}))
    assert reply.json["predictions"] == close(rows(model, [f"{tickets.texts[0][:12]}\n\n{tickets.texts[0][12:]}"]))
