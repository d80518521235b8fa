import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordprint
from wordprint import explain
from wordprint.analysis.explain.measured import MOST_TRIALS
from wordprint.analysis.explain.words import line_up
from wordprint.errors import DataError, SettingError
from wordprint.features.cues.label_words import LabelWordsBlock
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.linear.bayes import Bayes
from wordprint.learners.linear.cosine import Cosine
from wordprint.learners.linear.svm import Svm
from wordprint.model.ensemble import Ensemble

TOPICS = {
    "cooking": ["onions", "café", "frying", "butter", "厨房"],
    "sailing": ["anchors", "harbour", "rigging", "keel", "帆船"],
    "music": ["violins", "chord", "singing", "tempo", "音乐"],
}
FILLER = [
    "the",
    "we",
    "saw",
    "a",
    "very",
    "old",
    "thing",
    "today",
    "and",
    "don't",
    "then",
    "it",
    "was",
    "there",
    "很好",
]
FUSSY = "“We  don’t”—saw … the _very_ old ﬁne cafe\u0301 today\u200b! 👩‍👩‍👧 it was"


def sentence(chance, *labels):
    words = chance.choices(FILLER, k=6) + [word for label in labels for word in chance.sample(TOPICS[label], 2)]
    chance.shuffle(words)
    return " ".join(words) + "."


def corpus(labels=tuple(TOPICS), rows=90):
    chance, names = random.Random(0), [labels[row % len(labels)] for row in range(rows)]
    return [sentence(chance, name) for name in names], names


def recipe(block=None, **settings):
    features = {"main": block or NgramBlock()}
    return wordprint.Recipe(features=features, **{"learners": {"svm": Svm()}, "folds": 3} | settings)


def several_labels():
    chance = random.Random(0)
    labels = [chance.sample(sorted(TOPICS), chance.choice([1, 2])) for _ in range(120)]
    return wordprint.train([sentence(chance, *each) for each in labels], labels, recipe=recipe())


def on_sentences():
    chance, labels = random.Random(0), [*TOPICS] * 5
    documents = [" ".join(sentence(chance, label).capitalize() for _ in range(8)) for label in labels]
    return wordprint.train(documents, labels, recipe=recipe(), unit="sentence")


MAKERS = {
    "ngrams": lambda: wordprint.train(*corpus(), recipe="ngrams"),
    "two labels": lambda: wordprint.train(*corpus(("cooking", "music")), recipe="ngrams"),
    "stems": lambda: wordprint.train(*corpus(), recipe=recipe(clean=("html", "lower", "alphanumeric", "porter"))),
    "tokens": lambda: wordprint.train(*corpus(), recipe=recipe(NgramBlock(unit="token"))),
    "letters": lambda: wordprint.train(*corpus(), recipe=recipe(NgramBlock(unit="letters", min_max=True))),
    "characters": lambda: wordprint.train(*corpus(), recipe=recipe(NgramBlock(unit="char", orders=(1, 4)))),
    "several labels": several_labels,
    "pieces": on_sentences,
}


@pytest.fixture(scope="module")
def models():
    return {name: make() for name, make in MAKERS.items()}


@pytest.fixture(scope="module")
def cosine():
    return wordprint.train(*corpus(), recipe=recipe(learners={"cosine": Cosine()}))


@pytest.mark.parametrize("name", ["ngrams", "stems", "pieces"])
def test_a_text_taken_in_windows_has_the_same_weights(models, name, monkeypatch):
    text = " ".join([FUSSY, *corpus(rows=6)[0]])
    whole = explain(models[name], text)
    monkeypatch.setattr("wordprint.features.ngrams.vocabulary._LONG_BYTES", 100)
    monkeypatch.setattr("wordprint.features.ngrams.vocabulary._WINDOW_BYTES", 50)
    monkeypatch.setattr("wordprint.analysis.explain.exact._KEPT_BYTES", 100)
    in_windows = explain(models[name], text)
    assert in_windows.probability == whole.probability
    assert [word.weight for word in in_windows.words] == pytest.approx([word.weight for word in whole.words], abs=1e-8)


def top(result):
    return max(result.words, key=lambda word: word.weight)


@pytest.mark.parametrize("name", MAKERS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*FILLER, *TOPICS["music"], *FUSSY.split(), " ", ". ", "\n\n"]) | st.text(max_size=3)))
def test_exact_weights_add_up_to_the_log_odds_of_the_prediction(models, name, parts):
    model, text = models[name], " ".join(parts)
    result = explain(model, text, "music")
    assert result.exact
    assert result.baseline + sum(word.weight for word in result.words) == pytest.approx(result.score, abs=1e-3)
    assert result.probability == pytest.approx(model.predict([text]).probabilities[0, model.labels.index("music")])
    if result.trust == 1:
        assert 1 / (1 + math.exp(-result.score)) == pytest.approx(result.probability, abs=1e-6)
    assert all(text[word.start : word.end] == word.text for word in result.words)
    assert "".join(part for part, _ in result.segments()) == text


@pytest.mark.parametrize("name", MAKERS)
def test_the_deciding_word_is_found_in_the_original_text(models, name):
    text = f"{FUSSY.replace('cafe', 'x')}. Then — it was violins and _there_ “it” was."
    result = explain(models[name], text, "music")
    assert (top(result).text, top(result).start) == ("violins", text.index("violins"))
    assert result.strongest()[0][0].text == "violins"


def test_a_word_keeps_its_own_spelling_and_its_weight_whatever_its_normal_form(models):
    composed, apart = (explain(models["ngrams"], f"we don’t saw the {word} today") for word in ("café", "cafe\u0301"))
    assert [word.text for word in apart.words] == ["we", "don’t", "saw", "the", "cafe\u0301", "today"]
    assert [word.weight for word in apart.words] == pytest.approx([word.weight for word in composed.words])


def test_what_cleaning_drops_gets_no_weight(models):
    hidden = "<script>" + "var violins = tempo; " * 50 + "</script>"
    text = f"<p>we saw the old</p> {hidden} <b>thing and then violins</b> today"
    result = explain(models["stems"], text, "music")
    assert top(result).start == text.rindex("violins")
    assert not any(word.weight for word in result.words if word.text == "tempo")


def test_words_count_against_another_label(models):
    result = explain(models["ngrams"], "we saw the old harbour", "music")
    assert (result.label, result.predicted, next(iter(result.rivals))) == ("music", ("sailing",), "sailing")
    assert result.strongest()[1][0].text == "harbour"


def test_chinese_letters_join_into_terms(models):
    result = explain(models["ngrams"], "很好 音乐 很好")
    assert [word.text for word in result.words] == list("很好音乐很好")
    assert result.strongest()[0][0].text == "音乐"


def test_each_of_several_labels_has_its_own_words(models):
    text = "we saw the harbour and keel then violins and tempo"
    assert set(explain(models["several labels"], text).predicted) == {"sailing", "music"}
    for label in ("sailing", "music"):
        assert top(explain(models["several labels"], text, label)).text in TOPICS[label]


def test_a_long_text_has_an_excerpt_around_its_evidence(models):
    text = "We saw a very old thing. " * 300 + "Violins and tempo. " + "It was there today. " * 300
    result = explain(models["pieces"], text, "music")
    start, end = result.excerpt(10)
    assert result.pieces == 601
    assert "Violins and tempo" in text[start:end]
    assert "601 sentences" in " ".join(result.notes)


def test_empty_and_unfamiliar_texts_say_so(models):
    empty, foreign = explain(models["ngrams"], ""), explain(models["ngrams"], "ξψζ φωθ")
    assert (empty.words, empty.excerpt()) == ((), (0, 0))
    assert "no words" in empty.notes[0]
    assert foreign.trust == 0
    assert "unlike" in foreign.notes[0]


def test_other_members_are_measured_by_leaving_each_word_out(cosine):
    result = explain(cosine, "we saw the old harbour today", "sailing")
    assert not result.exact
    assert result.measured == ("cosine",)
    assert top(result).text == "harbour"
    assert all(word.measured == word.weight for word in result.words)
    assert "each word" in result.notes[-1]


@pytest.mark.parametrize("third", [Svm(emphasis=True), Cosine()])
def test_a_vote_marks_words_though_none_would_change_it(third):
    learners = {"svm": Svm(), "bayes": Bayes(), "third": third}
    model = wordprint.train(*corpus(), recipe=recipe(learners=learners, combine="vote"))
    text = "we saw the harbour and anchors and rigging and keel today"
    result = explain(model, text)
    assert {term.text for term in result.strongest(4)[0]} == {"harbour", "anchors", "rigging", "keel"}
    assert result.probability == model.predict([text]).confidence[0]
    guess = (1 - result.trust) / len(TOPICS)
    assert result.trust / (1 + math.exp(-result.score)) + guess == pytest.approx(result.probability, abs=1e-6)
    assert (result.exact, result.measured) == (False, ("third",) * isinstance(third, Cosine))
    assert "vote" in result.notes[-1]


def test_a_linear_member_whose_features_mix_words_is_measured():
    result = explain(wordprint.train(*corpus(), recipe=recipe(LabelWordsBlock())), "we saw violins and tempo")
    assert (result.exact, result.measured) == (False, ("svm",))


def test_measuring_agrees_with_deleting_and_leaves_the_exact_share_alone():
    mixed = recipe(learners={"svm": Svm(), "cosine": Cosine()}, combine="average")
    model = wordprint.train(*corpus(("cooking", "music")), recipe=mixed)
    whole, cut = (explain(model, text, "music") for text in ("we saw violins today", "we saw today"))

    def measured_score(result):
        return result.score - sum(word.weight - word.measured for word in result.words)

    assert whole.measured == ("cosine",)
    assert 0 < top(whole).measured < top(whole).weight
    assert top(whole).measured == pytest.approx(measured_score(whole) - measured_score(cut), abs=1e-3)


def test_work_on_a_long_text_is_bounded_and_goes_where_it_matters(cosine, monkeypatch):
    scored, logits = [], Ensemble.assess
    monkeypatch.setattr(Ensemble, "assess", lambda self, texts: scored.append(len(texts)) or logits(self, texts))
    result = explain(cosine, "zq " * 60 + "harbour " + "zq " * 40, "sailing")
    assert sum(scored) <= MOST_TRIALS + 2
    assert top(result).text == "harbour"
    assert "passages" in result.notes[-1]


def test_bad_calls_are_refused(models):
    with pytest.raises(SettingError, match="Did you mean music"):
        explain(models["ngrams"], "a text", "Musik")
    with pytest.raises(DataError, match="one text"):
        explain(models["ngrams"], ["a text"])


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from("abc"), min_size=1), st.lists(st.sampled_from("abcd")))
def test_lining_up_keeps_order_and_stays_in_range(expected, found):
    places = line_up(expected, found).tolist()
    assert places == sorted(places)
    assert len(places) == len(found)
    assert all(0 <= place < len(expected) for place in places)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.booleans(), min_size=1))
def test_lining_up_finds_what_is_left_of_distinct_words(kept):
    places = [place for place, keep in enumerate(kept) if keep]
    assert line_up([str(place) for place in range(len(kept))], list(map(str, places))).tolist() == places
