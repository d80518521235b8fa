"""A classifier and a vectoriser of raw text that keep scikit-learn's estimator contract."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from wordprint.analysis.compare.variants import Sweep
from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import DataError, SettingError
from wordprint.features.block import Extractor, Transform
from wordprint.features.matrix import Matrix, side_by_side, sparse, stack
from wordprint.features.store import FeatureStore
from wordprint.io.load import read
from wordprint.io.memory import as_list
from wordprint.model.recipe import Objective, Recipe, load_recipe
from wordprint.model.storage import codec
from wordprint.runtime import threads as _threads
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import limits, serial_blas
from wordprint.runtime.plain import plain
from wordprint.text import buffers, cleaning
from wordprint.training.training import train

__all__ = ["WordprintClassifier", "WordprintVectorizer"]

_RAW_TEXT = "Give the raw texts, with no vectoriser before this step."


def _text(value: object, row: int) -> str:
    """A missing value is an empty text, as an empty cell of a file is."""
    if isinstance(value, str):
        return value
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    if value is None or value is pandas_missing or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    raise DataError(f"X[{row}] is {type(value).__name__}, not a string. {_RAW_TEXT}")


def _texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes):
        raise DataError("X is one string, where a list of texts belongs. Write [text].")
    if issparse(X):
        raise DataError(f"X is a sparse matrix. {_RAW_TEXT}")
    values = np.asarray(X if hasattr(X, "__array__") else as_list(X, "X"), object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise DataError(f"X has the shape {values.shape}. Choose its one column of texts, or join the columns.")
    return [_text(value, row) for row, value in enumerate(values.ravel().tolist())]


def _column(texts: list[str]) -> pa.ChunkedArray:
    return pa.chunked_array([buffers.from_strings(texts)])


def _has_label_sets(y: Any) -> bool:
    """Rows that make no matrix, or a matrix of names."""
    if issparse(y):
        return False
    cells = np.asarray(y, object)
    if cells.ndim == 1:
        return any(isinstance(cell, list | tuple | set | np.ndarray) for cell in cells)
    return cells.ndim == 2 and cells.shape[1] > 1 and any(isinstance(cell, str) for cell in cells[:1].flat)


@dataclass(frozen=True, eq=False)
class _Labels:
    """The caller's classes, and the names by which the model knows them. No spellings are merged."""

    classes: np.ndarray
    names: list[str]
    column: pa.Array

    @staticmethod
    def of(y: Any, rows: int) -> "_Labels":
        if y is None:
            raise DataError("This estimator requires y to be passed, but the target y is None.")
        if _has_label_sets(y):
            raise DataError("y holds lists of labels. Make a 0/1 column for each label with MultiLabelBinarizer.")
        if is_multilabel(y):
            marks = (y.toarray() if issparse(y) else np.asarray(y)) > 0
            names = [str(name) for name in getattr(y, "columns", range(marks.shape[1]))]
            if len(set(names)) < len(names):
                raise DataError("Two columns of y have the same name. Rename one.")
            given = [[names[place] for place in np.flatnonzero(row)] for row in marks]
            labels = _Labels(np.arange(len(names)), names, arrays.string_lists(given))
        else:
            y = column_or_1d(y, warn=True)
            assert_all_finite(y, input_name="y")
            check_classification_targets(y)
            classes, places = np.unique(y, return_inverse=True)
            names = [str(name) for name in classes]
            labels = _Labels(classes, names, arrays.strings([names[place] for place in places], pa.string()))
        if len(labels.column) != rows:
            raise DataError(f"X and y have inconsistent numbers of samples: {rows:,} and {len(labels.column):,}.")
        if len(names) < 2:
            raise DataError(f"y has {'only one class' if names else 'no class'}, and two or more are needed.")
        return labels


def _with_settings(recipe: Recipe | PathLike, settings: Mapping[str, Any] | None) -> Recipe:
    if recipe == "auto":
        raise SettingError(
            "auto is chosen in training, so it has no settings or blocks. Name a recipe, such as ngrams."
        )
    changed = load_recipe(recipe)
    for key, value in (settings or {}).items():
        sweep = Sweep(key, {repr(value): plain(value)})
        if not (variants := sweep.variants(changed)):
            raise sweep.refusal([changed])
        changed = variants[0]
    return changed


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _for_text(tags: Tags) -> Tags:
    tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
    tags.input_tags.two_d_array = False
    return tags


class WordprintClassifier(ClassifierMixin, BaseEstimator):
    """`wordprint.train` as an estimator. X is a list, array, Series or one-column frame of texts.

    `settings` changes a named recipe by the keys of `compare --sweep`, as in {"cost": 0.5}. The rest are keywords of
    `train`, with `random_state` for its seed. After `fit`, `model_` is an ordinary Model, to save, serve or explain.
    """

    def __init__(
        self,
        recipe: Recipe | PathLike = "auto",
        *,
        settings: Mapping[str, Any] | None = None,
        optimize: Objective | None = None,
        encoder: PathLike | None = None,
        max_size: str | int | None = None,
        random_state: Any = 0,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.optimize = optimize
        self.encoder = encoder
        self.max_size = max_size
        self.random_state = random_state
        self.threads = threads
        self.memory = memory

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`y` has a class for each text, or a 0/1 column for each label. The inner folds keep `groups` together."""
        texts = _texts(X)
        labels = _Labels.of(y, len(texts))
        corpus = read(texts, group=None if groups is None else as_list(groups, "groups"))
        self.model_ = train(
            Corpus(corpus.table.append_column("label", labels.column), replace(corpus.origin, label="label")),
            recipe=_with_settings(self.recipe, self.settings) if self.settings else self.recipe,
            optimize=self.optimize,
            encoder=self.encoder,
            max_size=self.max_size,
            seed=_seed(self.random_state),
            threads=self.threads,
            memory=self.memory,
        )
        # The model sorts "10" before "2", and lacks any class that had no text.
        place = {name: number for number, name in enumerate(labels.names)}
        self.classes_, self._places = labels.classes, np.array([place[name] for name in self.model_.labels])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A class for each text or, after a fit on 0/1 columns, such columns."""
        probabilities = self._probabilities(X)
        chosen, _confidence = self.model_.decision.choose(probabilities)
        return self._by_class(chosen.astype(int)) if self.model_.multi_label else self.classes_[self._places[chosen]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, texts by `classes_`."""
        return self._by_class(self._probabilities(X))

    def _probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        with _threads.limit(self.threads):
            return self.model_.probabilities(_column(_texts(X)))

    def _by_class(self, values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(values), len(self.classes_)), values.dtype)
        spread[:, self._places] = values
        return spread

    def __sklearn_tags__(self) -> Tags:
        tags = _for_text(super().__sklearn_tags__())
        tags.classifier_tags.multi_label = True
        return tags


@dataclass(frozen=True, eq=False)
class _FittedBlock:
    clean: tuple[str, ...]
    extractor: Extractor
    transform: Transform
    names: list[str]

    def matrix(self, texts: pa.Array) -> Matrix:
        return self.transform.apply(self.extractor.extract(cleaning.clean(texts, self.clean)).matrix)


def _distinct(names: Iterable[str]) -> list[str]:
    """N-grams that differ only in their kind of white space are spelt alike. No spelling has a tab."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}\t{seen[name]}")
    return distinct


def _to_scipy(matrix: Matrix) -> Any:
    result = sparse(matrix).to_scipy()
    result.sort_indices()
    return result


class WordprintVectorizer(TransformerMixin, BaseEstimator):
    """A recipe's feature blocks side by side, as a float32 sparse array. X and `settings` are as for the classifier.

    `blocks` names them. By default they are those that the recipe's first learner reads: for `ngrams`, the tf-idf of
    word 1-2-grams and of character 2-5-grams.
    """

    def __init__(
        self,
        recipe: Recipe | PathLike = "ngrams",
        *,
        blocks: Sequence[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.blocks = blocks
        self.settings = settings
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is read only if a block chooses its features by label."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return _to_scipy(self._fit(X, y))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)

        def rows(texts: pa.Array) -> Any:
            return sparse(side_by_side([block.matrix(texts) for block in self.blocks_.values()]))

        width = sum(len(block.names) for block in self.blocks_.values())
        with limits(self.threads), serial_blas():
            return _to_scipy(stack(_threads.stream(rows, list(buffers.chunks(_column(_texts(X))))), width))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each is the block and the feature, as in `words__my card`."""
        check_is_fitted(self)
        return np.array(_distinct(f"{key}__{name}" for key, it in self.blocks_.items() for name in it.names), object)

    def _chosen(self, recipe: Recipe) -> Sequence[str]:
        if self.blocks is None:
            return recipe.block_names(next(iter(recipe.learners)))
        if isinstance(self.blocks, str) or not len(self.blocks):
            raise SettingError(f"blocks must be a list of one or more of {', '.join(recipe.features)}.")
        for name in self.blocks:
            if name not in recipe.features:
                raise SettingError(f"{recipe.name} has no block {name}. {codec.suggest(name, recipe.features)}")
        return self.blocks

    def _fit(self, X: Any, y: Any) -> Matrix:
        texts, recipe = _texts(X), _with_settings(self.recipe, self.settings)
        blocks = {name: recipe.block(name) for name in self._chosen(recipe)}
        if not texts:
            raise DataError("X has no texts.")
        targets = Targets(("",), np.zeros(len(texts), np.int32))
        if any(block.needs_labels for block in blocks.values()):
            targets = Targets.of(pa.chunked_array([_Labels.of(y, len(texts)).column]))
        store, fitted = FeatureStore(_column(texts)), {}
        with limits(self.threads), serial_blas():
            view = store.view(tuple(blocks.values()), Examples(targets, np.ones(len(texts), np.float32)))
        if not view.matrix.shape[1]:
            raise DataError('No feature is in enough of the texts. Give more texts, or settings={"min_rows": 1}.')
        for (key, block), transform, width in zip(blocks.items(), view.transforms, view.widths, strict=True):
            found, sources = store.extraction(block), transform.sources(np.arange(width))
            # Names are spelt from the training texts, which are not kept. A column with no one source is a label's.
            names = list(targets.labels) if (sources < 0).any() else found.names(sources)
            fitted[key] = _FittedBlock(block.clean or (), found.extractor, transform, names)
        self.blocks_ = fitted
        return view.matrix

    def __sklearn_tags__(self) -> Tags:
        tags = _for_text(super().__sklearn_tags__())
        tags.transformer_tags.preserves_dtype = []
        return tags
