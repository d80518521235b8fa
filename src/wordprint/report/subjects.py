"""Which template shows a result, and the values that it is given."""

from collections import Counter
from typing import Any

from wordprint.analysis.audit import Audit
from wordprint.analysis.compare.results import Comparison
from wordprint.analysis.diagnosis.run import Diagnosis
from wordprint.analysis.drift.results import Drift
from wordprint.analysis.shares import Shares
from wordprint.model.evaluation.results import Evaluation
from wordprint.model.model import Model
from wordprint.report import drift
from wordprint.report.charts import Axis
from wordprint.report.classifier import figures, views
from wordprint.report.shares import SharesView
from wordprint.training.training import Training

Subject = tuple[str, dict[str, Any]]


def subject(result: Any, quotes: bool, diagnosis: Diagnosis, plots: bool) -> Subject | None:
    """None for a result that has no page. `plots` is whether to draw those that need Matplotlib."""
    match result:
        case Model():
            return "training", {"view": views.of_model(result, diagnosis), "figures": figures}
        case Training():
            view = views.of_model(result.model, diagnosis, result.validation.task.corpus.origin.name)
            return "training", {"view": view, "figures": figures}
        case Evaluation():
            return "evaluation", {"result": result, "view": views.of_evaluation(result, diagnosis)}
        case Comparison():
            axis = Axis.shares("", [end for standing in result.ranking for end in standing.interval])
            return "comparison", {"result": result, "axis": axis, "figures": figures}
        case Drift():
            return "drift", {"result": result, "figures": drift}
        case Shares():
            return "shares", {"result": result, "view": SharesView(result)}
        case Audit():
            changes = Counter((suspect.label, suspect.suggested) for suspect in result.suspects)
            return "audit", {"result": result, "changes": changes.most_common()}
    from wordprint.report import authorship  # A classifier's page should not wait for `style` to be imported.

    return authorship.subject(result, quotes, plots)
