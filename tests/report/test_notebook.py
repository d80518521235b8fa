import wordprint
from wordprint import explain

from .page import Page


def shown(result):
    page = Page(result._repr_html_())
    assert not page.tree.xpath("//script | //*[@id or @src]")
    return page


def test_a_result_shows_the_verdict_of_its_page(hostile, kind, hostile_page):
    assert shown(hostile[kind]).verdict == Page(hostile_page).verdict


def test_a_corpus_shows_its_size_labels_and_first_rows(tickets):
    page = shown(wordprint.read(tickets.path))
    assert page.verdict.startswith("300 texts from")
    assert "billing 50" in page.words()
    assert page.all("//q") == tickets.texts[:5]
    assert "<script>" in shown(wordprint.read(["<script>", ""])).words()
    assert "a and b" in shown(wordprint.read(["one", "two"], [["a", "b"], ["a"]])).words()


def test_a_prediction_shows_its_answers_and_refusals(ticket_model):
    assert "shipping" in shown(ticket_model.predict(["my parcel never arrived"] * 50)).words()
    assert "1 declined" in shown(ticket_model.predict(["zzz"], min_precision=0.99)).verdict


def test_an_explanation_shows_its_text_with_the_strongest_word_marked(ticket_model):
    text = "my parcel <script> costs $5 or $6"
    explanation = explain(ticket_model, text)
    page = shown(explanation)
    assert page.all("//blockquote") == [text]
    assert explanation.strongest()[0][0].text in page.all("//blockquote/mark[@class='for']")
    assert "guess" in shown(explain(ticket_model, "")).words()
