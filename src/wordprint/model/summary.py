"""What training read, and how well the model can be expected to do. It is saved with the model."""

from dataclasses import dataclass, field
from typing import Literal

from wordprint.metrics.outcomes import Confusion, LabelScore
from wordprint.runtime.plain import DETAIL

SplitKind = Literal["random", "grouped", "time", "none"]

FEWEST_RANDOM_ROWS = 30
"""With a codebook or picked rows, an estimate takes this many rows drawn at random. Its interval is then 35 points
wide at worst, and fewer rows could not show 90% precision even if all were right."""
ONE_RANDOM_IN = 5
"""Of this many rows that are offered for labelling, one is drawn at random."""


def one_random_in(texts: int) -> int:
    """One in this many rows to label is drawn at random. A fifth of a small corpus would never give an estimate."""
    return ONE_RANDOM_IN if texts >= 2 * ONE_RANDOM_IN * FEWEST_RANDOM_ROWS else 2


@dataclass(frozen=True)
class Coverage:
    precision: float
    answered: float
    """The share of texts that can be answered at that precision."""


@dataclass(frozen=True)
class Estimate:
    """With several labels a text, `accuracy` asks for exactly the right set, and the baselines are micro-F1."""

    accuracy: float
    interval: tuple[float, float]
    baseline: float
    """Always answering the commonest label."""
    random_baseline: float
    split: SplitKind
    folds: int
    n: int
    """Rows that were held out and scored."""
    macro_f1: float
    micro_f1: float
    micro_f1_interval: tuple[float, float]
    log_loss: float
    ece: float
    per_label: dict[str, LabelScore]
    confusions: tuple[Confusion, ...]
    coverage: tuple[Coverage, ...]
    random_split: float | None = None
    """What a random split of rows claims, in accuracy or micro-F1, where groups or time were respected."""
    groups_ignored: bool = False
    """Whether groups or form letters could not be held out, so that the figures hold only for known ones."""
    unseen: int = 0
    """Of the `n` rows, those whose label no row on the training side had. They count as wrong."""


@dataclass(frozen=True)
class MemberScore:
    name: str
    setting: str
    """The regularisation that the data chose."""
    weight: float
    accuracy: float | None
    log_loss: float | None


@dataclass(frozen=True)
class SizeLimit:
    """What a model gave up to fit in `max_size`. The `unlimited` figures are of the same recipe with no limit."""

    max_size: int
    ngrams: int
    unlimited_size: int
    unlimited_ngrams: int
    unlimited_score: float | None
    """The estimate's accuracy or, with several labels a text, its micro-F1."""
    unlimited_log_loss: float | None


@dataclass(frozen=True)
class TeacherScore:
    """What a distilled model learnt from, and how that did on the same held-out rows."""

    recipe: str
    score: float | None
    """Accuracy or, with several labels a text, micro-F1. It is None if there is no estimate."""
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Summary:
    rows: int
    label_counts: dict[str, int]
    left_out: dict[str, int]
    groups: int
    duplicates: int
    """Rows that repeat another, or nearly do."""
    recipe: str
    estimate: Estimate | None
    """None if no two labels have enough examples to hold any out."""
    not_assessable: tuple[str, ...]
    """Labels that were trained on, but of which no row could be held out."""
    members: tuple[MemberScore, ...]
    choices: tuple[str, ...] = ()
    """What `auto` decided, and what it had to do without."""
    strongest: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each label's strongest features, among those that three or more groups and different texts have."""
    picked: int = 0
    """Of `rows`, those that were picked for labelling. They are learnt from, but have no part in the estimate."""
    unlabelled: int = 0
    """Further rows, with no label, that a model with a codebook or a teacher learnt from."""
    random_rows_needed: int = 0
    """With a codebook or picked rows, how many more rows must be labelled at random to give an estimate."""
    size_limit: SizeLimit | None = None
    """None unless the model had to be cut to fit in `max_size`."""
    teacher: TeacherScore | None = None
    rates: dict[str, float] = field(default_factory=dict, metadata=DETAIL, compare=False)
    """The texts a second that the `teacher` and the `student` answered on one thread. Like `costs`, it is not saved."""
    notes: tuple[str, ...] = field(default=(), metadata=DETAIL, compare=False)
    """What reading the data had to say. They can name files, so they are not saved."""
    costs: tuple[str, ...] = field(default=(), metadata=DETAIL, compare=False)
    """What those choices cost on this machine. Times differ from run to run, so they are not saved."""
