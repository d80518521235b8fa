"""What `auto` learns from when the texts are mail: the new message and, if held-out rows show a gain, the rest."""

from dataclasses import dataclass, replace

import numpy as np

from wordprint.features.ngrams import NgramBlock
from wordprint.learners.linear.svm import Svm
from wordprint.metrics import intervals
from wordprint.model.recipe import Recipe
from wordprint.runtime.wording import with_and
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE as NEW
from wordprint.text.cleaning import WHOLE_MESSAGE as WHOLE
from wordprint.training.task import Task, subtask
from wordprint.training.validation import Validation, validate

# No tuning of these constants is recorded, so take them as judgements.
TRIAL_ROWS = 20_000  # The rest is tried on at most this many rows.
_CLEAR_GAIN, _CHANCE = 0.02, 0.05  # It is kept if it saves this share of the log loss, with a p-value below this.
_NAMES = {NEW: "message", WHOLE: "thread"}
_PARTS = {"html": "HTML tags", "quote": "quoted messages", "signature": "signatures"}


@dataclass(frozen=True, eq=False)
class MailReading:
    """How to read a task's texts. For texts that are not mail it changes nothing."""

    task: Task
    """The task, with the sizes of the texts as they will be read."""
    main: tuple[str, ...] = ()
    """The cleaning step that goes before the recipe's own."""
    other: tuple[str, ...] = ()
    """The step of a further member, if both the new message and the whole are read."""
    choices: tuple[str, ...] = ()

    def applied_to(self, recipe: Recipe) -> Recipe:
        if not self.main:
            return recipe
        changed = replace(recipe, name=f"{recipe.name} + mail", clean=self.main + recipe.clean)
        if not self.other:
            return changed
        name, words = _NAMES[self.other], next(iter(recipe.features.values()))
        learners = {key: replace(each, features=recipe.block_names(key)) for key, each in recipe.learners.items()}
        return replace(
            changed,
            features=recipe.features | {name: replace(words, clean=self.other + recipe.clean)},
            learners=learners | {name: Svm(features=(name,))},
        )


def unclean_mail(task: Task, recipe: Recipe) -> tuple[str, ...]:
    """A sentence for the summary if a named recipe reads mail as it stands."""
    steps = {step for name in recipe.features for step in recipe.block(name).clean or ()}
    if not task.mail or steps & {*NEW, *WHOLE} or (task.mail == ("html",) and "html" in steps):
        return ()
    return (f"It reads the {_parts(task)} in these texts as they stand. The cleaning step mail would remove them.",)


def _parts(task: Task) -> str:
    return with_and(_PARTS[part] for part in task.mail)


def _trial(task: Task, *readings: tuple[str, ...]) -> Validation:
    """A quick blend, with an SVM on the words of each of these readings."""
    features = {_NAMES[steps]: NgramBlock(clean=(*steps, "typography")) for steps in readings}
    return validate(task, Recipe(features={**features}, learners={name: Svm(features=(name,)) for name in features}))


def choose_reading(task: Task) -> MailReading:
    if not task.mail:
        return MailReading(task)
    if set(task.mail) == {"html"}:
        return MailReading(task, NEW, (), ("Texts with HTML are read as plain text, and new texts will be too.",))
    said = f"The texts look like mail, with {_parts(task)}. The model reads the new message as plain text"
    rows = np.sort(np.random.default_rng(task.seed).permutation(len(task))[:TRIAL_ROWS])
    sample = subtask(task, rows) if len(rows) < len(task) else task
    new = _trial(sample, NEW)
    if not len(new.outcomes):
        return MailReading(task, NEW, (), (f"{said}, in new texts too.",))
    both = _trial(sample, NEW, WHOLE)
    saved = intervals.paired(new.outcomes.loss, both.outcomes.loss, new.plan.resampling_group[: len(new.outcomes)])
    if saved.change < _CLEAR_GAIN * new.outcomes.loss.mean() or not saved.p_value < _CHANCE:
        return MailReading(task, NEW, (), (f"{said}, in new texts too. The rest did not help on held-out rows.",))
    gain = f"{task.targets.kind.measure} from {new.judged.micro_f1:.1%} to {both.judged.micro_f1:.1%}"
    choices = (f"{said}, and the rest as well: in a quick trial on held-out rows, that took {gain}.",)
    if _trial(sample, WHOLE).outcomes.loss.mean() >= new.outcomes.loss.mean():
        return MailReading(task, NEW, WHOLE, choices)
    return MailReading(replace(task, sizes=buffers.lengths(task.store.cleaned(WHOLE))), WHOLE, NEW, choices)
