"""Things that reveal the label and that new texts will lack. They are looked for in the texts as they were read."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from wordprint.analysis.audit import edges, naming
from wordprint.analysis.audit import rows as shown
from wordprint.analysis.audit.association import Link
from wordprint.analysis.audit.findings import GiveAway, Kind
from wordprint.analysis.audit.habits import habits
from wordprint.corpus.targets import Targets
from wordprint.model.recipe import Recipe
from wordprint.model.task import Task

_SAMPLE_ROWS, _SAMPLE_ROWS_A_LABEL, _SAMPLE_CHARACTERS = 20_000, 50, 20_000_000
_EXAMPLES = 5
_SAME_ROWS = 0.8

_NAMED: dict[naming.Where, str] = {
    "header": "the label's name at the start of the text",
    "footer": "the label's name at the end of the text",
    "code": "the label's name, spelt as in the label column",
    "anywhere": "the label's name in practically every text",
}
_REMOVE = "Unless new texts will have it too, remove it and train again: the accuracy estimate counts on it."
_SEARCHED = "If the texts were labelled or collected by searching for the name, add some that lack it, or remove it."
_EVENED = (
    "This recipe evens it out, but it suggests that the labels came from different sources. Check what else differs."
)
_UNEVENED = "Add the cleaning step typography to the recipe, and check whether the labels came from different sources."
_FORMAT = "The labels may come from different sources. Unless new texts will differ so too, format all texts alike."

_Found = tuple[Kind, str, Link, str]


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
    names: dict[naming.Where, list[Link]] = defaultdict(list)
    for where, link in naming.own_names(texts, split, targets):
        names[where].append(link)
    for where, links in names.items():
        link = _joined(links)
        told[where][link.rows] = True
        yield "label name", _NAMED[where], link, _SEARCHED if where == "anywhere" else _REMOVE
    for found in edges.boilerplate(texts, split, targets):
        if told[found.place][found.link.rows].mean() < _SAME_ROWS:
            told[found.place][found.link.rows] = True
            kind = "header" if found.place == "header" else "footer or signature"
            yield found.place, f'the {kind} "{" ".join(found.phrase.split())[:100]}"', found.link, _REMOVE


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
    """Words first, then typography."""
    rows = _sample(task)
    texts, targets = shown.texts(task, rows, _SAMPLE_CHARACTERS // (2 * len(rows)) + 500), task.targets.take(rows)
    return tuple(
        GiveAway(
            kind=kind,
            what=what,
            labels=tuple(targets.labels[label] for label in link.labels),
            share=link.share,
            elsewhere=link.elsewhere,
            examples=shown.numbers(task, np.sort(rows[link.rows])[:_EXAMPLES]),
            advice=advice,
        )
        for kind, what, link, advice in (*_wording(texts, targets), *_typography(texts, targets, recipe))
    )
