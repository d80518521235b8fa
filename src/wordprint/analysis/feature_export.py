"""A recipe's features of a corpus, as files that other tools can read."""

import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.arrays import in_batches
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import DataError, SettingError
from wordprint.features.block import Extraction
from wordprint.features.matrix import Sparse, in_column_order, sparse
from wordprint.features.ngrams.selection import by_rank, total_counts
from wordprint.features.ngrams.vocabulary import Counts
from wordprint.features.store import FeatureStore, View
from wordprint.io.writers.output import write
from wordprint.model.recipe import Recipe
from wordprint.runtime import progress, spill
from wordprint.runtime.files import PathLike, replacing
from wordprint.runtime.limits import serial_blas
from wordprint.runtime.wording import option

_WRITTEN_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Frequencies:
    """Of all the n-grams that a block counts, before `select`."""

    distinct: int
    total: int
    deciles: tuple[int, ...]
    """Eleven counts: the least, the count that a tenth of the n-grams do not pass, and so on to the greatest."""


@dataclass(frozen=True)
class ExportedFeatures:
    matrix: str
    labels: str
    vocabulary: str
    rows: int
    columns: int
    entries: int
    frequencies: dict[str, Frequencies]
    notes: tuple[str, ...]


def paths_for(path: PathLike) -> tuple[str, str, str]:
    """`x.npz`, `x.labels.csv` and `x.vocabulary.csv`."""
    if Path(path).suffix.lower() != ".npz":
        raise SettingError(f"{path}: features are written as a sparse matrix, so the name must end in .npz.")
    return str(path), str(Path(path).with_suffix(".labels.csv")), str(Path(path).with_suffix(".vocabulary.csv"))


def _examples(corpus: Corpus, by_label: list[str]) -> Examples:
    """Every row gets features, but only those with a label can be learnt from."""
    if not by_label:
        return Examples(Targets(("",), np.zeros(len(corpus), np.int32)), np.ones(len(corpus), np.float32))
    labelled = ~corpus.unlabelled() if corpus.has("label") else np.zeros(len(corpus), bool)
    if not labelled.any():
        raise DataError(
            f"{corpus.origin.name} has no labels, and the block {by_label[0]} needs them. See {option('label')}."
        )
    known = Targets.of(keep(corpus, labelled).table["label"])
    return Examples(known.take(np.maximum(np.cumsum(labelled) - 1, 0)), labelled.astype(np.float32))


def _frequencies(totals: np.ndarray) -> Frequencies:
    deciles = np.quantile(totals, np.linspace(0, 1, 11), method="inverted_cdf")
    return Frequencies(len(totals), int(totals.sum()), tuple(map(int, deciles)))


def _vocabulary(
    view: View, place: int, name: str, found: Extraction, totals: np.ndarray | None, labels: tuple[str, ...]
) -> pa.Table:
    width = view.widths[place]
    sources = view.transforms[place].sources(np.arange(width))
    per_label = bool((sources < 0).any())
    columns = {
        "column": arrays.numbers(sum(view.widths[:place]) + np.arange(width)),
        "block": arrays.strings([name] * width),
        "feature": arrays.strings(labels if per_label else found.names(sources)),
    }
    if totals is None or found.rows_with is None or per_label:
        return arrays.table(columns | dict.fromkeys(("count", "rows", "rank"), pa.nulls(width, pa.int64())))
    ranks = np.empty(len(totals), np.int64)
    ranks[by_rank(totals)] = np.arange(1, len(totals) + 1)
    figures = {"count": totals, "rows": found.rows_with, "rank": ranks}
    return arrays.table(columns | {key: arrays.numbers(it[sources].astype(np.int64)) for key, it in figures.items()})


def _save_npz(matrix: Sparse, path: Path) -> None:
    """The file that SciPy's `save_npz` makes of a `csr_array`, which it can do only with the whole in memory."""
    indptr = matrix.indptr.astype(np.int32) if matrix.indptr[-1] < 2**31 else matrix.indptr
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in {"format": b"csr", "shape": matrix.shape, "_is_array": True}.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.asarray(value))
        for name, array in {"indptr": indptr, "indices": matrix.indices, "data": matrix.values}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(array))
                for start in range(0, len(array), _WRITTEN_AT_ONCE):
                    member.write(array[start : start + _WRITTEN_AT_ONCE].tobytes())
                    spill.release()


def export_features(corpus: Corpus, recipe: Recipe, path: PathLike) -> ExportedFeatures:
    """One matrix row for each row of the corpus, and every block of the recipe side by side."""
    paths, blocks = paths_for(path), {name: recipe.block(name) for name in recipe.features}
    if not len(corpus):
        raise DataError(f"{corpus.origin.name} has no rows.")
    examples = _examples(corpus, [name for name, block in blocks.items() if block.needs_labels])
    store = FeatureStore(corpus.table["text"])
    with serial_blas():
        view = store.view(tuple(blocks.values()), examples)
    progress.advance("Naming features")
    frequencies, vocabulary = {}, []
    for place, (name, block) in enumerate(blocks.items()):
        found = store.extraction(block)
        totals = total_counts(sparse(found.features.matrix)) if isinstance(found, Counts) else None
        if totals is not None and len(totals):
            frequencies[name] = _frequencies(totals)
        vocabulary.append(_vocabulary(view, place, name, found, totals, examples.targets.labels))
    matrix = in_column_order(view.matrix)
    rows = corpus.table.select([name for name in ("id", "label", "group") if corpus.has(name)])
    progress.advance("Writing")
    with ExitStack() as stack:  # No file is replaced until all are written: they make sense only together.
        drafts = [stack.enter_context(replacing(each)) for each in paths]
        _save_npz(matrix, drafts[0])
        write(in_batches(rows), drafts[1])
        write(vocabulary, drafts[2])
    notes = [
        f"The block {name} was fitted to all of these labels, so cross-validating on this matrix would score too high."
        for name, block in blocks.items()
        if replace(block, min_max=False).per_fold and block.needs_labels
    ]
    return ExportedFeatures(*paths, len(corpus), matrix.width, len(matrix.values), frequencies, tuple(notes))
