"""The page's server, as a real process on loopback."""

import json

import wordprint

from ..serve.clients import JSON
from .conftest import answer, read_rows, stop


def test_answers_outlast_a_crash_a_second_tab_and_a_spreadsheet(pile):
    original = pile.data.read_bytes()
    with pile.page() as server:
        first, second = (server.post("/show", tab=tab).json for tab in ("first", "second"))
        ids = [state["row"]["id"] for state in (first, second)]
        assert ids[0] != ids[1]
        after = answer(server, first, ["a"]).json
        answer(server, second, ['Café, "new"'], tab="second")
        assert server.post("/undo", tab="first").json["row"] == first["row"]
        assert [row["id"] for row in read_rows(pile.answers)] == ids[1:]
        skipped = after["row"]["id"]
        answer(server, after, None)
        assert answer(server, first, ["a|b"]).status == 422

        for foreign in ({"Origin": "http://example.com"}, {"Sec-Fetch-Site": "same-site"}, {"Host": "example.com"}):
            assert server.post("/undo", foreign, tab="second").status == 403
        assert server.request("POST", "/undo", '{"tab": "second"}', {"Content-Type": "text/plain"}).status == 415
        assert server.request("POST", "/answer", json.dumps({"tab": "first", "position": "0"}), JSON).status == 400
    assert [(row["id"], row["label"]) for row in read_rows(pile.answers)] == [(ids[1], 'Café, "new"'), (skipped, "")]

    saved = f"Label;ID;chosen;note\r\nb;{int(ids[1])};random;seen\r\n;{int(skipped)};random;"
    pile.answers.write_bytes(saved.encode("utf-16"))
    with pile.page() as server:
        state = answer(server, first, ["A"]).json  # The tab is from before the crash.
        assert (state["labelled"], [label["count"] for label in state["labels"]]) == (2, [1, 1, 0])
        while row := state["row"]:
            assert row["id"] not in (*ids, skipped)
            state = answer(server, state, [pile.truth[row["id"]]]).json
        assert "148 answers" in stop(server)
    assert read_rows(pile.answers)[0]["note"] == "seen"
    corpus = wordprint.read(pile.data, answers=pile.answers)
    assert dict(zip(corpus.ids, corpus.labels, strict=True)) == pile.truth | {ids[0]: "a", ids[1]: "b", skipped: None}
    assert pile.data.read_bytes() == original
