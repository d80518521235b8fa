import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import InputTags, estimator_checks
from sklearn.utils.validation import validate_data

import wordprint
from wordprint.errors import DataError, SettingError
from wordprint.sklearn import WordprintClassifier, WordprintVectorizer

NEW = ["I was charged twice", "Where is my parcel?", "I forgot my password", "I want to send this back"]


def spelt(X):
    """Each row of numbers as a text whose words tell, coarsely and finely, where each number lies."""
    rows = np.asarray(X, float)
    return [
        " ".join(f"c{at}s{s}v{int(np.floor(x * s)) % 10**6}" for at, x in enumerate(row) for s in (1, 2, 4, 8))
        for row in rows
    ]


class TakesNumbers:
    """scikit-learn's checks bring numbers, and skip an estimator of text. With this they run the real methods."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags()
        return tags

    def _spelt(self, X, fitting=False):
        """Some checks also expect a change in the number of columns to be refused, which text does not have."""
        return spelt(validate_data(self, X, reset=fitting))


class Classifier(TakesNumbers, WordprintClassifier):
    def fit(self, X, y):
        return super().fit(self._spelt(X, fitting=True), y)

    def predict(self, X):
        return super().predict(self._spelt(X))

    def predict_proba(self, X):
        return super().predict_proba(self._spelt(X))


class Vectorizer(TakesNumbers, WordprintVectorizer):
    def fit(self, X, y=None):
        return super().fit(self._spelt(X, fitting=True), y)

    def fit_transform(self, X, y=None):
        return super().fit_transform(self._spelt(X, fitting=True), y)

    def transform(self, X):
        return super().transform(self._spelt(X))


# These validate a matrix of numbers, which only the adapter above would see, or need a method that is not offered.
ABOUT_MATRICES = (
    "check_complex_data",
    "check_dtype_object",
    "check_estimator_sparse",
    "check_estimators_empty_data_messages",
    "check_estimators_nan_inf",
    "check_fit1d",
    "check_fit2d_predict1d",
    "check_n_features_in",
    "check_array_api",
    "check_classifiers_one_label_sample_weights",
    "check_classifiers_multilabel_output_format_decision_function",
)


def name_of(check):
    return name_of(check.func) if isinstance(check, partial) else check.__name__


CHECKS = [
    pytest.param(estimator, check, id=f"{type(estimator).__name__}-{name_of(check)}")
    for each in (Classifier("fast"), Vectorizer("fast", settings={"min_rows": 1}))
    for estimator, check in estimator_checks.estimator_checks_generator(each)
    if not name_of(check).startswith(ABOUT_MATRICES)
]


@pytest.mark.parametrize(("estimator", "check"), CHECKS)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_checks_that_learn_are_among_those_run():
    names = {case.id.split("-")[1] for case in CHECKS}
    assert {"check_classifiers_train", "check_classifiers_classes", "check_transformer_general"} <= names


@pytest.fixture(scope="module")
def fitted(tickets):
    return WordprintClassifier("ngrams").fit(tickets.texts, tickets.labels)


def test_the_classifier_is_the_librarys_model(fitted, ticket_model, tmp_path):
    expected = ticket_model.predict(NEW)
    assert fitted.predict(NEW).tolist() == expected.labels
    np.testing.assert_allclose(fitted.predict_proba(NEW), expected.probabilities, atol=1e-6)
    fitted.model_.save(tmp_path / "m.wordprint")
    assert wordprint.load(tmp_path / "m.wordprint").predict(NEW).labels == expected.labels


@pytest.mark.parametrize(
    "classes",
    [
        np.array([100, 2, -1], np.int16),
        np.array([10.0, 9.0, 1.0]),
        np.array([True, False]),
        np.array(["Joy", "joy", "joy "], object),
        np.array(["a|b", "a", "b"]),
        np.array(["", "NA", "None"]),
    ],
    ids=str,
)
def test_classes_keep_their_type_spelling_and_order(classes):
    texts = [
        f"{word} {row}" for row in range(12) for word in ("apple pie", "river bank", "night train")[: len(classes)]
    ]
    y = np.tile(classes, 12)
    model = WordprintClassifier("fast").fit(texts, y)
    assert model.classes_.tolist() == sorted(classes.tolist())
    assert model.predict(texts).dtype == model.classes_.dtype == y.dtype
    assert model.predict(texts).tolist() == y.tolist() == model.classes_[model.predict_proba(texts).argmax(1)].tolist()


def test_a_class_with_no_text_keeps_its_column(tickets):
    model = WordprintClassifier("fast").fit([*tickets.texts, None], [*tickets.labels, "aaa"])
    probabilities = model.predict_proba(NEW)
    assert model.classes_[0] == "aaa" and not probabilities[:, 0].any()
    assert model.predict(NEW).tolist() == model.classes_[probabilities.argmax(1)].tolist()


@pytest.mark.parametrize("form", [np.array, csr_array, lambda y: pd.DataFrame(y).add_prefix("topic ")])
def test_indicator_targets(form):
    y = (np.random.default_rng(0).random((150, 12)) < 0.3).astype(int)
    y[:, 3], y[:9] = 0, 0
    texts = [" ".join(["about", *(f"topic{at}" for at in np.flatnonzero(row))]) for row in y]
    model = WordprintClassifier("fast", settings={"orders": (1, 1)}).fit(texts, form(y))
    assert model.classes_.tolist() == list(range(12))
    assert (model.predict(texts) == y).mean() > 0.99
    assert ((model.predict_proba(texts) > 0.5) == y).mean() > 0.99


FORMS = {
    "tuple": tuple,
    "iterator": iter,
    "array": np.array,
    "column": lambda texts: np.array(texts, object)[:, None],
    "series": lambda texts: pd.Series(texts, index=[7, 3, 9, 1]),
    "frame": lambda texts: pd.DataFrame({"body": texts}),
    "polars": pl.Series,
    "polars frame": lambda texts: pl.DataFrame({"body": texts}),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_x(fitted, form):
    np.testing.assert_array_equal(fitted.predict_proba(FORMS[form](NEW)), fitted.predict_proba(NEW))


def test_missing_texts_are_empty_and_no_texts_give_no_rows(fitted):
    np.testing.assert_array_equal(fitted.predict_proba([None, np.nan, pd.NA]), fitted.predict_proba([""] * 3))
    assert fitted.predict([]).shape == (0,)


@pytest.mark.parametrize("estimator", [WordprintClassifier("fast"), WordprintVectorizer()], ids=repr)
@pytest.mark.parametrize(
    ("X", "reason"),
    [
        ("ab", "one string"),
        ([1.5, 2.5], r"X\[0\] is float"),
        (["a", b"b"], r"X\[1\] is bytes"),
        (pd.DataFrame({"subject": ["a", "b"], "body": ["c", "d"]}), "one column"),
        (csr_array(np.eye(2)), "no vectoriser"),
        ({"a", "b"}, "not set"),
    ],
)
def test_what_is_not_texts_is_refused(estimator, X, reason):
    with pytest.raises(DataError, match=reason):
        estimator.fit(X, [0, 1])


@pytest.mark.parametrize(
    ("estimator", "reason"),
    [
        (WordprintClassifier(settings={"cost": 1}), "Name a recipe"),
        (WordprintClassifier("fast", settings={"cots": 1}), "setting cots. Did you mean cost"),
        (WordprintClassifier("fast", settings={"orders": (3, 1)}), "orders must be"),
        (WordprintVectorizer(blocks=["word"]), "Did you mean words"),
        (WordprintVectorizer(blocks="words"), "must be a list"),
    ],
)
def test_wrong_settings_are_named(estimator, reason, tickets):
    with pytest.raises(SettingError, match=reason):
        estimator.fit(tickets.texts, tickets.labels)


def test_groups_reach_the_inner_folds(tickets):
    groups, model = np.arange(len(tickets.texts)) // 4, WordprintClassifier("fast")
    assert clone(model).fit(tickets.texts, tickets.labels).model_.summary.estimate.split != "grouped"
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(groups=True)
        options = {"cv": GroupKFold(2), "params": {"groups": groups}, "return_estimator": True}
        found = cross_validate(model, tickets.texts, tickets.labels, **options)
    assert [each.model_.summary.estimate.split for each in found["estimator"]] == ["grouped"] * 2


def test_search_and_cross_validation(tickets):
    grid = {"settings": [{"max_features": 2}, {"orders": (1, 2), "cost": np.float64(1)}]}
    search = GridSearchCV(WordprintClassifier("fast"), grid, cv=2, scoring="neg_log_loss", error_score="raise")
    assert search.fit(tickets.texts, tickets.labels).best_index_ == 1
    held_out = cross_val_predict(search.best_estimator_, tickets.texts, tickets.labels, cv=3, method="predict_proba")
    assert (search.classes_[held_out.argmax(1)] == tickets.labels).mean() > 2 / len(search.classes_)


def test_a_pipeline_in_worker_processes_scores_the_same(tickets):
    frame = pd.DataFrame({"body": tickets.texts, "other": 0.0})
    features = ColumnTransformer([("text", WordprintVectorizer(), "body")], remainder="passthrough")
    score = partial(cross_val_score, make_pipeline(features, LinearSVC(random_state=0)), frame, tickets.labels, cv=2)
    assert score().min() > 0.7
    np.testing.assert_allclose(score(n_jobs=2), score())


def test_estimators_with_an_encoder_pickle(toy_encoder):
    known, new = toy_encoder.texts(90), toy_encoder.texts(30, start=90)
    model = WordprintClassifier(encoder=toy_encoder.folder).fit(known.texts, known.labels)
    before = model.predict_proba(new.texts)
    assert model.score(new.texts, new.labels) > 0.9
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(new.texts), before)
    recipe = model.model_.recipe
    vectorizer = WordprintVectorizer(recipe, blocks=list(recipe.features)).fit(known.texts, known.labels)
    before = vectorizer.transform(new.texts)
    assert (pickle.loads(pickle.dumps(vectorizer)).transform(new.texts) != before).nnz == 0


def test_the_vectoriser_matches_scikit_learns_on_plain_words():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([f"word{at}" for at in range(30)], 12)) for _ in range(60)]
    ours = WordprintVectorizer(blocks=["words"]).fit(texts[:50])
    names = [name.removeprefix("words__") for name in ours.get_feature_names_out()]
    twin = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(texts[:50])
    expected = twin.transform(texts).toarray()[:, [twin.vocabulary_[name] for name in names]]
    assert len(names) == len(twin.vocabulary_)
    np.testing.assert_allclose(ours.transform(texts).toarray(), expected, atol=1e-6)
    assert ours.transform([]).shape == (0, len(names))


def test_feature_names_are_distinct_and_no_text_is_kept(tickets):
    texts = [*tickets.texts, *["a\tb a b a\nb a  b"] * 2, "a sentence that only one row has"]
    vectorizer = WordprintVectorizer()
    matrix, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    assert len(set(names)) == matrix.shape[1] and {name.split("__")[0] for name in names} == {"words", "chars"}
    assert b"only one row" not in pickle.dumps(vectorizer)
    with pytest.raises(DataError, match="min_rows"):
        vectorizer.fit(["x", "y"])


def test_a_block_that_selects_by_label_needs_y(tickets):
    vectorizer = WordprintVectorizer("stems-mlp", blocks=["stems"], settings={"deviation": 20, "clean": ["typography"]})
    matrix = vectorizer.fit_transform(tickets.texts, tickets.labels)
    assert matrix.shape[1] == len(vectorizer.get_feature_names_out()) == 20
    np.testing.assert_allclose(vectorizer.transform(tickets.texts).toarray(), matrix.toarray())
    with pytest.raises(DataError, match="requires y"):
        vectorizer.fit(tickets.texts)


@pytest.mark.parametrize("y", [[["a"], ["a", "b"]], [["a", "b"], ["b", "c"]], [{"a"}, {"b"}]])
def test_lists_of_labels_are_refused_with_the_way_out(y):
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        WordprintClassifier("fast").fit(["one text", "another"], y)
