"""Which template shows a result, and what it is given. Modules are imported only for the kind of result at hand."""

from collections import Counter
from typing import Any

Subject = tuple[str, dict[str, Any]]


def subject(result: Any, quotes: bool, in_full: bool) -> Subject | None:
    """Unless `in_full`, nothing is fitted, explained or plotted."""
    package = type(result).__module__.removeprefix("wordprint.").partition(".")[0]
    find = {"model": _classifier, "analysis": _analysis, "style": _authorship}.get(package)
    return find(result, quotes, in_full) if find else None


def _classifier(result: Any, quotes: bool, in_full: bool) -> Subject | None:
    from wordprint.model.evaluation import Evaluation
    from wordprint.model.model import Model
    from wordprint.report.classifier import figures, views
    from wordprint.training.training import Training

    if isinstance(result, Evaluation):
        view = views.of_evaluation(result, quotes) if in_full else views.of_scores(result)
        return "evaluation", {"result": result, "view": view}
    if isinstance(result, Training):
        view = views.of_training(result, quotes) if in_full else views.of_model(result.model)
    elif isinstance(result, Model):
        view = views.of_model(result)
    else:
        return None
    return "training", {"view": view, "figures": figures}


def _analysis(result: Any, quotes: bool, in_full: bool) -> Subject | None:
    from wordprint.analysis.audit import Audit
    from wordprint.analysis.compare.results import Comparison
    from wordprint.report.charts import Axis
    from wordprint.report.classifier import figures

    if isinstance(result, Comparison):
        axis = Axis.shares("", [end for standing in result.ranking for end in standing.interval])
        return "comparison", {"result": result, "axis": axis, "figures": figures}
    if isinstance(result, Audit):
        changes = Counter((suspect.label, suspect.suggested) for suspect in result.suspects)
        return "audit", {"result": result, "changes": changes.most_common()}
    return None


def _authorship(result: Any, quotes: bool, in_full: bool) -> Subject | None:
    from wordprint.report import authorship

    return authorship.subject(result, quotes, in_full)
