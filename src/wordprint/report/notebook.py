"""A result in Jupyter: the top of its page, with no script, and styles that reach only its own element."""

from typing import Any

import pyarrow.compute as pc

from wordprint.analysis.diagnosis.run import Diagnosis
from wordprint.analysis.explain import Explanation
from wordprint.corpus.corpus import Corpus
from wordprint.model.prediction import Prediction
from wordprint.report.highlights import highlighted
from wordprint.report.rendering import render
from wordprint.report.subjects import Subject, subject

_ROWS, _COLUMNS, _WORDS = 10, 8, 600


def _corpus(corpus: Corpus) -> Subject:
    columns = sorted(corpus.table.column_names, key=lambda name: (name != "id", name != "text", name != "label"))
    counts = []
    if corpus.has("label"):
        labels = pc.list_flatten(corpus.table["label"]) if corpus.multi_label else corpus.table["label"]
        counts = sorted(pc.value_counts(labels.drop_null()).to_pylist(), key=lambda each: -each["counts"])
    rows = corpus.table.select(columns[:_COLUMNS]).slice(0, _ROWS // 2).to_pylist()
    return "corpus", {"result": corpus, "columns": columns[:_COLUMNS], "rows": rows, "counts": counts}


def _preview(result: Any) -> Subject | None:
    """The display of a result that has no page of its own."""
    if isinstance(result, Corpus):
        return _corpus(result)
    if isinstance(result, Prediction):
        rows = zip(result.ids[:_ROWS], result.labels, result.confidence, strict=False)
        return "prediction", {"result": result, "rows": list(rows)}
    if isinstance(result, Explanation):
        return "explanation", {"result": result, "stretches": highlighted(result, _WORDS)}
    return None


def fragment(result: Any) -> str | None:
    """None, which makes Jupyter fall back on plain text, for a kind of result that has no display."""
    found = _preview(result) or subject(result, quotes=True, diagnosis=Diagnosis(), plots=False)
    return render(found[0], "notebook", True, **found[1]) if found else None
