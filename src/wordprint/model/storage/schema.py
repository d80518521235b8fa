"""The schema of model files and recipes: every record that they can hold, and the class that stands for it.

A file names records and fields only as they are written here, and can bring about no other class. A field is written
`name`, or `name=attribute` where the class calls it something else. Its type is the attribute's annotation.

- To rename or move a class or an attribute, change the path or the `=attribute`. Files do not change.
- To add something that a reader can do without, list it under `optional`. Older readers ignore it.
- To add something that answers depend on, add a kind or a field with a default. Older readers ask to be upgraded.
- To change what an existing name means, add a step to `migrations.py`. That includes the hashes of `text/units.py`
  and what a cleaning step does.

`tests/model/schema.txt` pins the names and types, so that none of them changes by accident.
"""

from dataclasses import dataclass, fields
from functools import cache
from pkgutil import resolve_name

from wordprint.features.block import Block, Extractor, Transform
from wordprint.learners.learner import Learner, Scorer


@dataclass(frozen=True)
class Record:
    """A table in a file. Its class is imported only when a file holds one."""

    path: str
    required: str = ""
    """The fields that a reader must understand. One whose attribute has a default may be absent."""
    optional: str = ""
    """The fields that are stored under the key `optional`, where a reader skips those that it does not know."""

    @property
    def cls(self) -> type:
        return resolve_name(self.path)


_BLOCK, _LEARNER = "clean min_max", "features class_weights oversample"

# Where one of several classes can stand, the table's `kind` says which.
KINDS: dict[type, dict[str, Record]] = {
    Block: {
        "ngrams": Record(
            "wordprint.features.ngrams.block:NgramBlock",
            f"{_BLOCK} unit orders lower min_rows max_features weight sublinear normalize select",
        ),
        "cues": Record("wordprint.features.cues.measures:CueBlock", f"{_BLOCK} cues first_words"),
        "label-words": Record("wordprint.features.cues.label_words:LabelWordsBlock", f"{_BLOCK} top"),
        "wordnet": Record("wordprint.features.cues.wordnet:WordNetBlock", f"{_BLOCK} words folder"),
        "encoder": Record(
            "wordprint.features.encoders.block:EncoderBlock", f"{_BLOCK} model pooling max_tokens prefix"
        ),
    },
    Learner: {
        "svm": Record("wordprint.learners.linear.svm:Svm", f"{_LEARNER} cost emphasis passes"),
        "bayes": Record("wordprint.learners.linear.bayes:Bayes", f"{_LEARNER} smoothing damping"),
        "logistic": Record("wordprint.learners.linear.logistic:Logistic", f"{_LEARNER} cost"),
        "cosine": Record("wordprint.learners.linear.cosine:Cosine", f"{_LEARNER} idf"),
        "network": Record(
            "wordprint.learners.network.learner:Network",
            f"{_LEARNER} hidden output loss rate l2 epochs batches patience checkpoints",
        ),
        "majority": Record("wordprint.learners.baselines:Majority", _LEARNER),
        "random": Record("wordprint.learners.baselines:Random", f"{_LEARNER} proportional"),
        "ridge": Record("wordprint.learners.ridge:Ridge", f"{_LEARNER} penalty gamma centres"),
    },
    Extractor: {
        "vocabulary": Record("wordprint.features.ngrams.vocabulary:Vocabulary", "ngrams keys"),
        "measures": Record("wordprint.features.cues.measures:Cues", "cues first_words"),
        "nouns": Record("wordprint.features.cues.wordnet:KnownNouns", "vocabulary"),
        "embedding": Record(
            "wordprint.features.encoders.block:Embedding", "graph tokenizer pooling max_tokens prefix centres"
        ),
    },
    Transform: {
        "unchanged": Record("wordprint.features.block:Unchanged"),
        "weighting": Record("wordprint.features.ngrams.weighting:Weighting", "frequency normalize idf"),
        "chain": Record("wordprint.features.block:Chain", "steps"),
        "columns": Record("wordprint.features.ngrams.selection:Columns", "columns width"),
        "min-max": Record("wordprint.features.scaling:MinMax", "low factor"),
        "per-label": Record("wordprint.features.cues.label_words:PerLabel", "table highest unit"),
    },
    Scorer: {
        "linear": Record("wordprint.learners.linear.scorer:Linear", "weights bias"),
        "centroids": Record("wordprint.learners.linear.cosine:Centroids", "centroids idf"),
        "layers": Record("wordprint.learners.network.layers:Layers", "weights biases history"),
        "guess": Record("wordprint.learners.baselines:Guess", "log_prior seed"),
        "kernel": Record("wordprint.learners.ridge:Kernel", "centres gamma weights bias"),
        "euclidean-kernel": Record("wordprint.learners.ridge:EuclideanKernel", "mean centres gamma weights bias"),
    },
}

# These are known by where they stand, so files do not hold their names.
RECORDS = {
    "model": Record(
        "wordprint.model.model:Model",
        "labels recipe seed origin summary ensemble decision pooling precision_curve=curve fingerprints "
        "seen_label_rate",
        optional="held_out",
    ),
    "recipe": Record("wordprint.model.recipe:Recipe", "name about clean folds combine optimize features learners"),
    "selection": Record(
        "wordprint.features.ngrams.selection:Selection", "count_above ranks label_top label_tfidf deviation"
    ),
    "oversample": Record("wordprint.learners.imbalance:Oversample", "rows labels"),
    "origin": Record(
        "wordprint.corpus.corpus:Origin",
        "name text label id group time unit separator whole_labels indicators group_found documents date_columns notes",
    ),
    "summary": Record(
        "wordprint.model.summary:Summary",
        "rows label_counts left_out groups duplicates recipe estimate not_assessable members choices strongest",
    ),
    "estimate": Record(
        "wordprint.model.summary:Estimate",
        "accuracy interval baseline random_baseline split folds n macro_f1 micro_f1 micro_f1_interval log_loss ece "
        "per_label confusions coverage random_split groups_ignored unseen",
    ),
    "label-score": Record("wordprint.metrics.outcomes:LabelScore", "support predicted precision recall f1"),
    "confusion": Record("wordprint.metrics.outcomes:Confusion", "label predicted count"),
    "coverage": Record("wordprint.model.summary:Coverage", "precision answered"),
    "member-score": Record("wordprint.model.summary:MemberScore", "name setting weight accuracy log_loss"),
    "ensemble": Record("wordprint.model.ensemble:Ensemble", "extractors members blend"),
    "fitted-extractor": Record("wordprint.model.ensemble:FittedExtractor", "clean extractor closeness"),
    "ngram-settings": Record("wordprint.features.ngrams.vocabulary:Ngrams", "unit orders lower"),
    "closeness": Record(
        "wordprint.model.familiarity:ClosenessScale",
        "first_percentile embedding_median trust_range median slope",
    ),
    "member": Record("wordprint.model.ensemble:Member", "learners blocks scorer scale offsets"),
    "fitted-block": Record("wordprint.model.ensemble:FittedBlock", "name extractor=extractor_index transform"),
    "history": Record(
        "wordprint.learners.network.layers:History", "loss accuracy gradient dead held_loss held_accuracy kept"
    ),
    "blend": Record("wordprint.model.ensemble:Blend", "weights bias vote multi_label"),
    "decision": Record("wordprint.model.decision:Decision", "thresholds multi_label never_empty"),
    "pooling": Record("wordprint.model.pooling:Pooling", "unit correlation log_prior smoothing"),
    "precision-curve": Record(
        "wordprint.metrics.precision:PrecisionCurve", "thresholds answered precision effective_rows=evidence"
    ),
    "held-out": Record(
        "wordprint.model.held_out:HeldOutAnswers", "answers truth credit effective_rows comparable_familiarity"
    ),
    "answers": Record("wordprint.model.held_out:Answers", "predicted confidence familiarity"),
}

_BY_PATH: dict[str, tuple[str | None, Record]] = {record.path: (None, record) for record in RECORDS.values()}
_BY_PATH |= {record.path: (kind, record) for kinds in KINDS.values() for kind, record in kinds.items()}


@cache
def layout(cls: type) -> tuple[str | None, dict[str, str], dict[str, str]]:
    """A class's kind, if it has one, and the attributes behind its required and its optional fields."""
    kind, record = _BY_PATH[f"{cls.__module__}:{cls.__name__}"]
    required, optional = (
        {field.partition("=")[0]: field.rpartition("=")[2] for field in names.split()}
        for names in (record.required, record.optional)
    )
    saved = {each.name for each in fields(cls) if "detail" not in each.metadata}
    if differing := saved ^ {*required.values(), *optional.values()}:
        raise NotImplementedError(f"{record.path} and {__file__} disagree on {', '.join(sorted(differing))}.")
    return kind, required, optional
