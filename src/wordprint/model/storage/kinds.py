"""Every part that a recipe or a model file can name. A file can bring about no other class.

Model files hold these names and their classes' field names, so neither changes without a new format number.
"""

from importlib import import_module

from wordprint.features.block import Block, Extractor, Transform
from wordprint.learners.learner import Learner, Scorer

KINDS: dict[type, dict[str, str]] = {
    Block: {
        "ngrams": "features.ngrams.block:NgramBlock",
        "cues": "features.cues.measures:CueBlock",
        "label-words": "features.cues.label_words:LabelWordsBlock",
        "wordnet": "features.cues.wordnet:WordNetBlock",
        "encoder": "features.encoders.block:EncoderBlock",
    },
    Learner: {
        "svm": "learners.linear.svm:Svm",
        "bayes": "learners.linear.bayes:Bayes",
        "logistic": "learners.linear.logistic:Logistic",
        "cosine": "learners.linear.cosine:Cosine",
        "network": "learners.network.learner:Network",
        "majority": "learners.baselines:Majority",
        "random": "learners.baselines:Random",
        "ridge": "learners.ridge:Ridge",
    },
    Extractor: {
        "vocabulary": "features.ngrams.vocabulary:Vocabulary",
        "measures": "features.cues.measures:Cues",
        "nouns": "features.cues.wordnet:KnownNouns",
        "embedding": "features.encoders.block:Embedding",
    },
    Transform: {
        "unchanged": "features.block:Unchanged",
        "weighting": "features.ngrams.weighting:Weighting",
        "chain": "features.block:Chain",
        "columns": "features.ngrams.selection:Columns",
        "min-max": "features.scaling:MinMax",
        "per-label": "features.cues.label_words:PerLabel",
    },
    Scorer: {
        "linear": "learners.linear.scorer:Linear",
        "centroids": "learners.linear.cosine:Centroids",
        "layers": "learners.network.layers:Layers",
        "guess": "learners.baselines:Guess",
        "kernel": "learners.ridge:Kernel",
        "euclidean-kernel": "learners.ridge:EuclideanKernel",
    },
}


def class_of(base: type, kind: str) -> type:
    module, name = KINDS[base][kind].split(":")
    return getattr(import_module(f"wordprint.{module}"), name)


def kind_of(value: object) -> str | None:
    path = f"{type(value).__module__.removeprefix('wordprint.')}:{type(value).__name__}"
    return next((kind for kinds in KINDS.values() for kind, known in kinds.items() if known == path), None)
