"""Turn labelled text into a classifier you can trust.

Names are imported when they are first used, so that `import wordprint` and `wordprint --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordprint.analysis.audit import audit as audit
    from wordprint.analysis.compare.run import compare as compare
    from wordprint.analysis.drift.run import drift as drift
    from wordprint.analysis.explain import explain as explain
    from wordprint.analysis.learning_curve import learning_curve as learning_curve
    from wordprint.analysis.shares import shares as shares
    from wordprint.corpus.corpus import Corpus as Corpus
    from wordprint.errors import WordprintError as WordprintError
    from wordprint.io.load import read as read
    from wordprint.labelling.random_rows import random_rows as random_rows
    from wordprint.labelling.run import label as label
    from wordprint.labelling.run import next_rows as next_rows
    from wordprint.model.evaluation.run import evaluate as evaluate
    from wordprint.model.model import Model as Model
    from wordprint.model.recipe import Recipe as Recipe
    from wordprint.model.recipe import load_recipe as load_recipe
    from wordprint.model.storage.file import load as load
    from wordprint.report.pages import write_report as write_report
    from wordprint.style.attribution import attribute as attribute
    from wordprint.style.contrast import contrast as contrast
    from wordprint.style.mapping import map_texts as map_texts
    from wordprint.style.verification import verify as verify
    from wordprint.training.training import fit as fit
    from wordprint.training.training import train as train

_HOMES = {
    "Corpus": "corpus.corpus",
    "read": "io.load",
    "WordprintError": "errors",
    "evaluate": "model.evaluation.run",
    "load": "model.storage.file",
    "Model": "model.model",
    "Recipe": "model.recipe",
    "load_recipe": "model.recipe",
    "fit": "training.training",
    "train": "training.training",
    "label": "labelling.run",
    "next_rows": "labelling.run",
    "random_rows": "labelling.random_rows",
    "shares": "analysis.shares",
    "audit": "analysis.audit",
    "drift": "analysis.drift.run",
    "explain": "analysis.explain",
    "compare": "analysis.compare.run",
    "learning_curve": "analysis.learning_curve",
    "attribute": "style.attribution",
    "verify": "style.verification",
    "map_texts": "style.mapping",
    "contrast": "style.contrast",
    "write_report": "report.pages",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordprint' has no attribute {name!r}")
    return getattr(import_module(f"wordprint.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
