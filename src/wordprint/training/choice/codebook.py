"""Training with a codebook: from the labels' descriptions, the unlabelled rows, and any rows that have labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.labels import fold_label, lost_zeros
from wordprint.errors import DataError
from wordprint.features.block import Block, Extraction
from wordprint.features.encoders import catalogue
from wordprint.features.encoders.block import EncoderBlock
from wordprint.features.store import FeatureStore, RowsOfStore
from wordprint.learners.descriptions import DescribedRidge
from wordprint.model.model import Model
from wordprint.model.recipe import Objective, Recipe
from wordprint.runtime import progress
from wordprint.runtime.short_names import some
from wordprint.runtime.wording import counted, listed
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE
from wordprint.text.language import Languages, find_languages
from wordprint.training.choice.encoders import Resolved, encoders_for
from wordprint.training.pool import Pool, meaning
from wordprint.training.task import Task, blank, check_seed, prepare
from wordprint.training.validation import Validation, validate

MEMBER = "codebook"
# No tuning of these constants is recorded, so take them as judgements.
MOST_ROWS = 12_000
"""At most this many unlabelled rows are read. With more labelled rows than this, the codebook is not used."""
_MOST_BYTES = 2_000_000  # The English encoder reads this much in about a minute on one core.
_BYTES_READ = 512  # It reads about this much of one text.

Label = str | list[str] | None


def sample_size(corpus: Corpus) -> int:
    """How many of the unlabelled rows to learn from. Long texts take longer, so fewer of them are read."""
    read = np.minimum(buffers.lengths(corpus.table["text"]), _BYTES_READ)
    return min(MOST_ROWS, _MOST_BYTES * len(read) // max(int(read.sum()), 1))


def respelled(labels: Sequence[Label], codebook: Mapping[str, str]) -> list[Label]:
    """The labels as the codebook spells them, where they differ from its names only by case, space or lost zeros."""
    spellings = {fold_label(name): name for name in codebook} | lost_zeros(codebook)

    def spell(name: str) -> str:
        return spellings.setdefault(fold_label(name), name.strip())

    return [spell(each) if isinstance(each, str) else each and [*dict.fromkeys(map(spell, each))] for each in labels]


@dataclass(frozen=True)
class Reading:
    """How the codebook's member reads a pool's texts."""

    block: EncoderBlock
    languages: Languages

    @staticmethod
    def of(pool: Pool, encoder: str | None) -> "Reading":
        """Unless an encoder is named, it is the first that `auto` would try, or else the multilingual one."""
        clean = (*(NEW_MESSAGE if pool.mail else ()), "typography")
        languages = find_languages(pool.store.cleaned(clean))
        suiting = [each.model for each in encoders_for(languages)] or [catalogue.MULTILINGUAL.name]
        return Reading(EncoderBlock(model=encoder or suiting[0], clean=clean), languages)

    def recipe(self, optimize: Objective = "accuracy") -> Recipe:
        return Recipe(
            name=MEMBER,
            about="Kernel ridge on sentence embeddings, which starts from the codebook and the unlabelled texts.",
            clean=self.block.clean or (),
            optimize=optimize,
            features={MEMBER: self.block},
            learners={MEMBER: DescribedRidge(features=(MEMBER,))},
        )


class _OneBlockOfPool(RowsOfStore):
    """Only the codebook's encoder reads the unlabelled texts. Other features are found in the labelled rows alone."""

    def __init__(self, whole: FeatureStore, rows: np.ndarray, block: Block) -> None:
        super().__init__(whole, rows)
        self._shared = block.clean, block.source()

    def extraction(self, block: Block) -> Extraction:
        shared = (block.clean, block.source()) == self._shared
        return super().extraction(block) if shared else FeatureStore.extraction(self, block)


def prepare_with(corpus: Corpus, codebook: Mapping[str, str], seed: int, multi_label: bool) -> Task:
    """The task of the labelled rows, in a pool with a random sample of the unlabelled ones."""
    check_seed(seed)
    if corpus.has("label") and (count := int((~corpus.unlabelled()).sum())) > MOST_ROWS:
        note = f"The codebook is not used, since {count:,} labelled rows say more than it can."
        progress.announce(note)
        return prepare(corpus.with_notes(note), seed)
    labels = respelled(corpus.labels, codebook)
    wanted = np.array([label is not None for label in labels], bool)
    others = np.flatnonzero(~wanted & ~blank(corpus.table["text"]))
    wanted[np.random.default_rng(seed).permutation(others)[: sample_size(corpus)]] = True
    picked = corpus.picked
    random_sample = np.ones(len(corpus), bool) if picked is None else ~picked
    pool = Pool(corpus, seed, wanted)
    task = pool.task(labels, codebook, random_sample, multi_label or corpus.multi_label)
    if not len(task) and sum(bool(meaning(*entry)) for entry in codebook.items()) < 2:
        raise DataError(
            f"{corpus.origin.name} has no labelled rows, and names such as {listed(list(codebook)[:2])} do not say "
            "what the labels mean. Add a column named description to the codebook, or label rows with wordprint label."
        )
    left_out = task.left_out | {"no label": task.left_out.get("no label", 0) - (len(pool.corpus) - len(task))}
    return replace(task, left_out={reason: count for reason, count in left_out.items() if count})


def _with_member(base: Recipe, own: Recipe) -> Recipe:
    """The codebook's member comes first, because on few rows a blend leans toward its first encoder."""
    if any(isinstance(learner, DescribedRidge) for learner in base.learners.values()):
        return base
    learners = {
        name: replace(each, features=each.features or base.block_names(name)) for name, each in base.learners.items()
    }
    return replace(
        base,
        name=f"{base.name} + {MEMBER}",
        about=f"{base.about} A member that starts from the codebook joins it.".strip(),
        features=base.features | own.features,
        learners=own.learners | learners,
    )


def _remarks(task: Task) -> list[str]:
    """What the user should know of labels that the codebook lacks, or says nothing about."""
    labels, remarks = task.targets.labels, []
    if missing := [label for label in labels if label not in task.descriptions]:
        remarks.append(f"The data has labels that the codebook lacks: {some(missing)}.")
    empty = [labels[number] for number in np.flatnonzero(task.targets.counts() == 0)]
    if unknown := [label for label in empty if not meaning(label, task.descriptions[label])]:
        remarks.append(f"These labels have neither a description nor a row to learn from: {some(unknown)}.")
    return remarks


def resolve(
    task: Task, others: Callable[[Task], Resolved], named: bool, optimize: Objective, encoder: str | None
) -> Resolved:
    """Validate the codebook's member, with the members of the user's recipe once held-out rows can weigh them.

    Args:
        task: What `prepare_with` gave.
        others: It resolves and validates the user's recipe on a task.
        named: Whether that recipe is other than `auto`. It is then used even if no rows can be held out.
        optimize: What the thresholds aim for.
        encoder: The encoder that the user named, if any.
    """
    assert task.pool
    reading, unlabelled = Reading.of(task.pool, encoder), len(task.pool.corpus) - len(task)
    own = reading.recipe(optimize)
    task = replace(task, store=_OneBlockOfPool(task.pool.store, task.pool.rows_of(task), reading.block))
    task.cache[Languages, own.clean] = reading.languages
    read = "the codebook" + f" and {counted(unlabelled, 'unlabelled text')}" * (unlabelled > 0)
    said = f"The encoder {Path(reading.block.model).name} read {read}."
    if not named and not len((alone := validate(task, own)).outcomes):
        return Resolved(alone, (f"The texts are in {reading.languages}. {said}", *_remarks(task)))
    resolved = others(task)
    base = resolved.validation
    along = validate(base.task, _with_member(base.recipe, own))
    if list(along.used) == [MEMBER] and not named:
        said = f"The texts are in {reading.languages}. {said} Other members added nothing on the held-out rows."
        return Resolved(alone, (said, *_remarks(task)))
    return Resolved(along, (*resolved.choices, said, *_remarks(task)), resolved.costs)


def with_pool_closeness(model: Model, validation: Validation) -> Model:
    """Where too few rows are labelled for an estimate, new texts are held against all the texts of the pool."""
    pool = validation.task.pool
    if not pool or model.summary.estimate or list(validation.members) != [MEMBER]:
        return model
    return pool.with_closeness(model, validation.recipe.blocks(MEMBER))
