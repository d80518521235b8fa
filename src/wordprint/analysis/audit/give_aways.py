"""Things that reveal the label and that new texts will lack. They are looked for in the texts as they were read.

Of mail, only what the recipe reads is searched.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from wordprint.analysis.audit import edges, naming
from wordprint.analysis.audit import rows as shown
from wordprint.analysis.audit.association import Link
from wordprint.analysis.audit.habits import habits
from wordprint.analysis.audit.results import GiveAway, GiveAwayKind
from wordprint.corpus.targets import Targets
from wordprint.model.recipe import Recipe
from wordprint.text.cleaning import mail_step
from wordprint.training.task import Task

# These thresholds were checked on the training files of the sets in docs/benchmarks/reasons.md.
# The search covers a sample: these are its rows, its rows for each label if that makes more, and its characters.
_SAMPLE_ROWS, _SAMPLE_ROWS_A_LABEL, _SAMPLE_CHARACTERS = 20_000, 50, 20_000_000
_EXAMPLES = 5
_SAME_ROWS = 0.5  # A finding repeats earlier ones if they cover this share of its rows.

_NAMED = {
    "header": "the label's name at the start of the text",
    "footer": "the label's name at the end of the text",
    None: "the label's name in the text",
}
_REMOVE = "Unless new texts will have it too, remove it and train again: the accuracy estimate counts on it."
_SEARCHED = "If the texts were labelled or collected by searching for the name, add some that lack it, or remove it."
_EVENED = (
    "This recipe evens it out, but it suggests that the labels came from different sources. Check what else differs."
)
_UNEVENED = "Add the cleaning step typography to the recipe, and check whether the labels came from different sources."
_FORMAT = "The labels may come from different sources. Unless new texts will differ so too, format all texts alike."

_Found = tuple[GiveAwayKind, str, Link, str]


def _sample(task: Task) -> np.ndarray:
    """Different texts, in random order: a text that is repeated is no more evidence than one that is not."""
    keys = task.duplicates.fingerprints + task.targets.strata().astype(np.uint64)
    rows = np.random.default_rng(task.seed).permutation(np.unique(keys, return_index=True)[1])
    return rows[: max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_LABEL * len(task.targets.labels))]


def _joined(links: list[Link]) -> Link:
    hits = sum(len(link.rows) for link in links)
    return Link(
        tuple(label for link in links for label in link.labels),
        np.unique(np.concatenate([link.rows for link in links])),
        hits / sum(len(link.rows) / link.share for link in links),
        float(np.mean([link.elsewhere for link in links])),
    )


def _wording(texts: list[str], targets: Targets) -> Iterator[_Found]:
    """A signature of three lines is one finding, and so is a footer that names each label."""
    split = [edges.parts(text) for text in texts]
    told: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(texts), bool))
    named = list(naming.own_names(texts, split, targets))
    if named:
        link, place = _joined([each.link for each in named]), Counter(it.place for it in named).most_common(1)[0][0]
        told[place or ""][link.rows] = True
        yield "label name", _NAMED[place], link, _SEARCHED if all(each.in_prose for each in named) else _REMOVE
    names = {each.link.labels[0]: naming.Name(targets.labels[each.link.labels[0]]).pattern for each in named}
    phrases: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for found in edges.boilerplate(texts, split, targets):
        link, phrase = found.link, found.phrase.casefold()
        known = told[found.place][link.rows].mean() >= _SAME_ROWS
        known |= any(phrase in other or other in phrase for other in phrases[link.labels])
        known |= any(names[label].search(phrase) for label in link.labels if label in names)
        told[found.place][link.rows] = True
        if not known:
            phrases[link.labels].append(phrase)
            kind = "header" if found.place == "header" else "footer or signature"
            yield found.place, f'the {kind} "{found.phrase[:100]}"', link, _REMOVE


def _typography(texts: list[str], targets: Targets, recipe: Recipe) -> Iterator[_Found]:
    blocks = [block for learner in recipe.learners for block in recipe.blocks(learner)]
    evens = all("typography" in (block.clean or ()) for block in blocks)
    told: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(texts), bool))
    for habit, link in habits(texts, targets):
        family = habit.name.split()[0]
        if told[family][link.rows].mean() < _SAME_ROWS:
            told[family][link.rows] = True
            yield "typography", habit.name, link, (_EVENED if evens else _UNEVENED) if habit.evened else _FORMAT


def give_aways(task: Task, recipe: Recipe) -> tuple[GiveAway, ...]:
    """The give-aways in the wording of the texts, and then those in their typography."""
    rows = _sample(task)
    step = mail_step(block.clean or () for learner in recipe.learners for block in recipe.blocks(learner))
    texts = shown.texts(task, rows, _SAMPLE_CHARACTERS // (2 * len(rows)) + 500, step)
    targets = task.targets.take(rows)

    def examples(link: Link) -> np.ndarray:
        return np.sort(rows[link.rows])[:_EXAMPLES]

    return tuple(
        GiveAway(
            kind=kind,
            what=what,
            labels=tuple(targets.labels[label] for label in link.labels),
            share=link.share,
            elsewhere=link.elsewhere,
            examples=shown.numbers(task, examples(link)),
            locations=shown.locations(task, examples(link)),
            advice=advice,
        )
        for kind, what, link, advice in (*_wording(texts, targets), *_typography(texts, targets, recipe))
    )
