"""The paragraph that ends a training's page says what that training did."""

import wordprint


def test_it_has_the_estimate_and_only_the_learners_that_have_weight(training, page_of):
    page, summary = page_of(training), training.model.summary
    (paragraph,), works = page.all("//p[@class='methods']"), page.all("//ul[@class='works']/li")
    assert "5-fold cross-validation on 300 texts" in paragraph
    assert f"Accuracy was {summary.estimate.accuracy:.1%}" in paragraph
    used = [each.name for each in summary.members if each.weight]
    assert f"of {len(used)} models" in paragraph
    assert any("Baselines and bigrams" in work for work in works) == any("nbsvm" in name for name in used)
    assert not [work for work in works if work.partition(",")[0] not in paragraph]
    assert page.words("method").endswith(works[-1])


def test_it_follows_the_split(tickets, page_of):
    frame = {"text": tickets.texts, "label": tickets.labels, "day": [str(row * 7 % 300) for row in range(300)]}
    (paragraph,) = page_of(wordprint.train(frame, recipe="fast", time="day")).all("//p[@class='methods']")
    assert "from the latest fifth by date" in paragraph
    assert "It is a linear support vector machine (Hsieh et al., 2008) on word 1–2-grams." in paragraph
    assert "cross-validation" not in paragraph
