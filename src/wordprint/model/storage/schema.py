"""The schema of model files and recipes: every record that they can hold, and the class that stands for it.

A file names records and fields only as they are written here, and can bring about no other class. A field is written
`name`, or `name=attribute` where the class calls it something else. Its type is the attribute's annotation.

- To rename or move a class or an attribute, change the path or the `=attribute`. Files do not change.
- To add something that a reader can do without, list it under `optional`. Older readers ignore it.
- To add something that answers depend on, add a kind or a field with a default. Older readers ask to be upgraded.
- To change what an existing name means, add a step to `migrations.py`. That includes the hashes of n-grams
  and what a cleaning step does.

`tests/model/schema.txt` pins the names and types, so that none of them changes by accident.
"""

from dataclasses import dataclass, fields
from functools import cache
from pkgutil import resolve_name

from wordprint.features.block import Block, Extractor, Transform
from wordprint.learners.learner import Learner, Scorer


@dataclass(frozen=True)
class Spec:
    """One record of the schema. Its class is imported only when a file holds such a record."""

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
KINDS: dict[type, dict[str, Spec]] = {
    Block: {
        "ngrams": Spec(
            "wordprint.features.ngrams.block:NgramBlock",
            f"{_BLOCK} unit orders lower min_rows max_features weight sublinear normalize select",
        ),
        "cues": Spec("wordprint.features.cues.measures:CueBlock", f"{_BLOCK} cues first_words"),
        "label-words": Spec("wordprint.features.cues.label_words:LabelWordsBlock", f"{_BLOCK} top"),
        "wordnet": Spec("wordprint.features.cues.wordnet:WordNetBlock", f"{_BLOCK} words folder"),
        "encoder": Spec(
            "wordprint.features.encoders.block:EncoderBlock",
            f"{_BLOCK} model layers pooling max_tokens prefix languages",
        ),
    },
    Learner: {
        "svm": Spec("wordprint.learners.linear.svm:Svm", f"{_LEARNER} cost emphasis passes"),
        "bayes": Spec("wordprint.learners.linear.bayes:Bayes", f"{_LEARNER} smoothing damping"),
        "logistic": Spec("wordprint.learners.linear.logistic:Logistic", f"{_LEARNER} cost"),
        "sgd": Spec("wordprint.learners.linear.sgd:Sgd", f"{_LEARNER} rate passes dropout"),
        "cosine": Spec("wordprint.learners.linear.cosine:Cosine", f"{_LEARNER} idf"),
        "network": Spec(
            "wordprint.learners.network.learner:Network",
            f"{_LEARNER} hidden output loss rate l2 epochs batches patience checkpoints",
        ),
        "majority": Spec("wordprint.learners.baselines:Majority", _LEARNER),
        "random": Spec("wordprint.learners.baselines:Random", f"{_LEARNER} proportional"),
        "ridge": Spec("wordprint.learners.ridge:Ridge", f"{_LEARNER} penalty gamma centres"),
        "descriptions": Spec("wordprint.learners.descriptions:DescribedRidge", _LEARNER),
        "finetune": Spec(
            "wordprint.learners.finetune.learner:FineTune",
            f"{_LEARNER} model epochs batch rate frozen max_tokens windows",
        ),
    },
    Extractor: {
        "vocabulary": Spec("wordprint.features.ngrams.vocabulary:Vocabulary", "ngrams keys"),
        "measures": Spec("wordprint.features.cues.measures:Cues", "cues first_words"),
        "nouns": Spec("wordprint.features.cues.wordnet:KnownNouns", "vocabulary"),
        "embedding": Spec(
            "wordprint.features.encoders.embedding:Embedding",
            "graph tokenizer pooling max_tokens prefix centres pools_prefix lower dense middle_layers origin",
        ),
        "windows": Spec("wordprint.learners.finetune.windows:Windows", "encoder count"),
    },
    Transform: {
        "unchanged": Spec("wordprint.features.block:Unchanged"),
        "weighting": Spec("wordprint.features.ngrams.weighting:Weighting", "frequency normalize idf"),
        "chain": Spec("wordprint.features.block:Chain", "steps"),
        "columns": Spec("wordprint.features.ngrams.selection:Columns", "columns width"),
        "min-max": Spec("wordprint.features.scaling:MinMax", "low factor"),
        "last-layer": Spec("wordprint.features.encoders.block:LastLayer", "width"),
        "middle-layers": Spec("wordprint.features.encoders.block:MiddleLayers", "start means"),
        "per-label": Spec("wordprint.features.cues.label_words:PerLabel", "table highest unit"),
    },
    Scorer: {
        "linear": Spec("wordprint.learners.linear.scorer:Linear", "weights bias"),
        "centroids": Spec("wordprint.learners.linear.cosine:Centroids", "centroids idf"),
        "layers": Spec("wordprint.learners.network.layers:Layers", "weights biases history"),
        "guess": Spec("wordprint.learners.baselines:Guess", "log_prior seed"),
        "kernel": Spec("wordprint.learners.ridge:Kernel", "centres gamma weights bias"),
        "euclidean-kernel": Spec("wordprint.learners.ridge:EuclideanKernel", "mean centres gamma weights bias"),
    },
}

# These are known by where they stand, so files do not hold their names.
RECORDS = {
    "model": Spec(
        "wordprint.model.model:Model",
        "labels recipe seed origin summary ensemble decision pooling precision_curve=curve fingerprints "
        "seen_label_rate",
        optional="held_out held_out_documents",
    ),
    "recipe": Spec("wordprint.model.recipe:Recipe", "name about clean folds combine optimize features learners"),
    "selection": Spec(
        "wordprint.features.ngrams.selection:Selection", "count_above ranks label_top label_tfidf deviation"
    ),
    "oversample": Spec("wordprint.learners.imbalance:Oversample", "rows labels"),
    "origin": Spec(
        "wordprint.corpus.corpus:Origin",
        "name text label id group time unit new_messages separator whole_labels indicators group_found documents "
        "date_columns notes",
    ),
    "summary": Spec(
        "wordprint.model.summary:Summary",
        "rows label_counts left_out groups duplicates recipe estimate not_assessable members choices strongest",
        optional="picked unlabelled random_rows_needed size_limit teacher",
    ),
    "size-limit": Spec(
        "wordprint.model.summary:SizeLimit",
        "max_size ngrams unlimited_size unlimited_ngrams unlimited_score unlimited_log_loss",
    ),
    "estimate": Spec(
        "wordprint.model.summary:Estimate",
        "accuracy interval baseline random_baseline split folds n macro_f1 micro_f1 micro_f1_interval log_loss ece "
        "per_label confusions coverage random_split groups_ignored unseen",
    ),
    "label-score": Spec("wordprint.metrics.outcomes:LabelScore", "support predicted precision recall f1"),
    "confusion": Spec("wordprint.metrics.outcomes:Confusion", "label predicted count"),
    "teacher-score": Spec("wordprint.model.summary:TeacherScore", "recipe score interval"),
    "coverage": Spec("wordprint.model.summary:Coverage", "precision answered"),
    "member-score": Spec("wordprint.model.summary:MemberScore", "name setting weight accuracy log_loss"),
    "ensemble": Spec("wordprint.model.ensemble:Ensemble", "extractors members blend transfer"),
    "transfer": Spec("wordprint.model.transfer:Transfer", "member languages", optional="middle bias"),
    "fitted-extractor": Spec("wordprint.model.ensemble:FittedExtractor", "clean extractor closeness"),
    "ngram-settings": Spec("wordprint.features.ngrams.vocabulary:Ngrams", "unit orders lower"),
    "dense-layer": Spec("wordprint.features.encoders.pooling:Dense", "weight bias activation normalize_input"),
    "closeness": Spec(
        "wordprint.model.familiarity:ClosenessScale",
        "first_percentile embedding_median trust_range median slope",
    ),
    "member": Spec("wordprint.model.ensemble:Member", "learners blocks scorer scale offsets"),
    "fitted-block": Spec("wordprint.model.ensemble:FittedBlock", "name extractor=extractor_index transform"),
    "sparse-weights": Spec("wordprint.features.matrix:Sparse", "indptr indices values width"),
    "quantised-weights": Spec("wordprint.learners.linear.quantised:Quantised", "step labels sizes gaps multiples"),
    "history": Spec(
        "wordprint.learners.network.layers:History", "loss accuracy gradient dead held_loss held_accuracy kept"
    ),
    "blend": Spec("wordprint.model.ensemble:Blend", "weights bias vote multi_label"),
    "decision": Spec("wordprint.model.decision:Decision", "thresholds multi_label never_empty"),
    "pooling": Spec("wordprint.model.pooling:DocumentPooling", "unit correlation log_prior smoothing"),
    "precision-curve": Spec(
        "wordprint.metrics.precision:PrecisionCurve", "thresholds answered precision effective_rows"
    ),
    "held-out": Spec(
        "wordprint.model.held_out:HeldOutAnswers", "answers truth credit effective_rows comparable_familiarity"
    ),
    "answers": Spec("wordprint.model.held_out:Answers", "predicted confidence familiarity"),
}

_BY_PATH: dict[str, tuple[str | None, Spec]] = {record.path: (None, record) for record in RECORDS.values()}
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
