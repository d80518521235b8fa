"""How a classifier was trained and judged."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from wordprint.features.block import Block
from wordprint.features.encoders import catalogue
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.ngrams import NgramBlock
from wordprint.learners.finetune.learner import FineTune
from wordprint.learners.learner import Learner, TextLearner
from wordprint.learners.linear.svm import Svm
from wordprint.model.model import Model
from wordprint.model.recipe import Recipe
from wordprint.model.storage.schema import layout
from wordprint.model.summary import Estimate
from wordprint.report.methods.works import Methods
from wordprint.report.percentages import percent
from wordprint.runtime.wording import counted, with_and

_LEARNERS = {
    "svm": "a linear support vector machine (Hsieh et al., 2008)",
    "bayes": "naive Bayes",
    "logistic": "logistic regression",
    "sgd": "logistic regression fitted by stochastic gradient descent",
    "cosine": "a nearest-centroid classifier",
    "network": "a feed-forward neural network",
    "majority": "a baseline that gives the commonest label",
    "random": "a baseline that guesses at random",
    "ridge": "kernel ridge regression",
    "descriptions": "kernel ridge regression that starts from the codebook",
}
_ENCODERS = {
    catalogue.MINILM_ONNX: "Reimers & Gurevych, 2019",
    catalogue.MINILM: "Reimers & Gurevych, 2019",
    catalogue.MPNET: "Reimers & Gurevych, 2019",
    catalogue.E5_SMALL: "Wang et al., 2022",
    catalogue.MULTILINGUAL: "Reimers & Gurevych, 2020",
    catalogue.MULTILINGUAL_MPNET: "Reimers & Gurevych, 2020",
    catalogue.ROBERTA: "Liu et al., 2019",
    catalogue.XLM_ROBERTA: "Conneau et al., 2020",
}
_COMBINED = {"blend": "a blend, weighted on held-out scores,", "average": "the mean", "vote": "a vote"}


def software(seed: int) -> str:
    return f"wordprint {version('wordprint')} (seed {seed})"


def _encoder(model: str) -> str:
    """A folder is named without its path."""
    citation = _ENCODERS.get(known) if (known := catalogue.built_in(model)) else None
    return Path(known.name if known else model).name + f" ({citation})" * bool(citation)


def _features(block: Block) -> str:
    if isinstance(block, EncoderBlock):
        return f"embeddings from {_encoder(block.model)}"
    if isinstance(block, NgramBlock):
        orders = "–".join(map(str, dict.fromkeys(block.orders)))
        return f"{'character' if block.unit == 'char' else block.unit} {orders}-grams"
    return "lexical and stylistic cues"


def _learner(learner: Learner) -> str:
    if isinstance(learner, Svm) and learner.emphasis:
        return "NBSVM (Wang & Manning, 2012)"
    return _LEARNERS[str(layout(type(learner))[0])]


def described(recipe: Recipe, names: Iterable[str]) -> str:
    """What these learners of a recipe make together, as a phrase. Those on the same features are named together."""
    by_features: dict[str, list[str]] = {}
    tuned, names = [], list(names)
    for name in names:
        if isinstance(learner := recipe.learners[name], TextLearner):
            tuned.append(f"a fine-tuned {_encoder(learner.model)}" if isinstance(learner, FineTune) else name)
        else:
            features = with_and(dict.fromkeys(map(_features, recipe.blocks(name))))
            by_features.setdefault(features, []).append(_learner(learner))
    phrases = [f"{with_and(dict.fromkeys(learners))} on {features}" for features, learners in by_features.items()]
    members = "; ".join(phrases + tuned)
    return members if len(names) == 1 else f"{_COMBINED[recipe.combine]} of {len(names)} models: {members}"


def _validation(model: Model, estimate: Estimate) -> Iterator[str]:
    summary, rows = model.summary, counted(estimate.n, "text")
    if estimate.split == "time":
        how = f"on {rows} from the latest fifth by date, after training on the earlier ones"
    elif estimate.folds > 1:
        how = f"by {estimate.folds}-fold cross-validation on {rows}"
    else:
        how = f"on one hold-out of {rows}"
    if estimate.groups_ignored:
        apart = "Groups of related texts could not be held out whole, so the figures hold for known groups only."
    else:
        apart = f"No {'group or ' * bool(summary.groups)}set of duplicates lay on both sides of a split."
    yield f"Performance was estimated {how}. {apart}"
    if summary.picked:
        yield f"{counted(summary.picked, 'text')} that were not drawn at random served for training only."
    score, (low, high) = estimate.micro_f1, estimate.micro_f1_interval
    yield (
        f"{'Micro-F1' if model.multi_label else 'Accuracy'} was {percent(score)} (95% interval {percent(low)} to "
        f"{percent(high)}), against {percent(estimate.baseline)} for the majority baseline, and macro-F1 was "
        f"{percent(estimate.macro_f1)}."
    )
    if model.multi_label:
        interval = "a bootstrap interval"
    else:
        interval = "a score interval (Wilson, 1927), widened by a bootstrap of any groups or duplicates"
    yield f"The interval is {interval}, with a form of the correction for shared training data (Nadeau & Bengio, 2003)."
    yield "The final model was then trained on all labelled texts."


def methods_of(model: Model) -> Methods:
    summary, estimate = model.summary, model.summary.estimate
    texts = counted(summary.rows, "labelled text") + f" in {counted(summary.groups, 'group')}" * bool(summary.groups)
    texts = texts if summary.rows else "a codebook's descriptions of them"
    texts += f" and {counted(summary.unlabelled, 'unlabelled text')}" * bool(summary.unlabelled)
    used = [each.name for each in summary.members if each.weight > 0] or list(model.recipe.learners)
    classifier = described(model.recipe, used)
    sentences = [
        f"A classifier that gives a text {'any number' if model.multi_label else 'one'} of "
        f"{counted(len(model.labels), 'label')} was trained on {texts} with {software(model.seed)}.",
        f"It is {classifier if estimate else classifier.replace(_COMBINED['blend'], _COMBINED['average'])}.",
    ]
    if summary.teacher:
        sentences.append(
            f"It learnt the unlabelled texts from the probabilities of a teacher ({summary.teacher.recipe}), which was "
            "fitted only on the labelled texts that it was itself fitted on."
        )
    if estimate:
        sentences += ["Its decisions were tuned for macro-F1."] * (model.recipe.optimize == "macro-f1")
        sentences += _validation(model, estimate)
    else:
        sentences.append("Its performance was not estimated, for lack of labelled texts to hold out.")
    return Methods(" ".join(sentences))
