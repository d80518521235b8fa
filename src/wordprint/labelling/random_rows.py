"""A batch of rows to label, all drawn at random, as `shares` needs them."""

from typing import Any

import numpy as np

from wordprint.analysis.shares.sampling import read_labelling
from wordprint.corpus import arrays
from wordprint.io.answered_rows import excerpt
from wordprint.io.answers import RANDOM
from wordprint.io.column_names import LABEL, LABEL_SUBJECTS, LABEL_SYNONYMS, base
from wordprint.io.options import read_options
from wordprint.labelling.run import NextRows, check_count
from wordprint.training.task import check_seed

_LABEL_NAMES = LABEL | LABEL_SYNONYMS | LABEL_SUBJECTS


def random_rows(data: Any, count: int, *, by: str | None = None, seed: int = 0, **reading: Any) -> NextRows:
    """Draw rows to label at random. With its column `label` filled in, the table serves as `answers`.

    A row that was picked for labelling can be drawn again, for otherwise the batch would lack the hard rows.

    Args:
        data: Anything that `wordprint.read` takes. It needs no labels.
        count: How many rows to draw.
        by: The column of subgroups, which is then never taken for the label. It has no part in the draw.
        seed: It decides which rows are drawn.
        **reading: The keywords of `wordprint.read`, among them the `answers` so far.
    """
    check_count(count)
    check_seed(seed)
    labelling = read_labelling(data, read_options(**reading), by, groups=reading.get("group"))
    corpus, free = labelling.corpus, labelling.has_text & ~(labelling.drawn | labelling.unmarked)
    # A column such as `channel` may only look like the label, and must not bias the draw.
    named = reading.get("label") or reading.get("answers") or base(corpus.origin.label or "label") in _LABEL_NAMES
    free = free if named else labelling.has_text
    order = np.random.default_rng([seed, 2]).permutation(len(corpus))
    rows = order[free[order]][:count].tolist()
    columns = {
        "id": [corpus.table["id"][row].as_py() for row in rows],
        "text": [excerpt(corpus.table["text"][row].as_py()) for row in rows],
        "label": [""] * len(rows),
        "chosen": [RANDOM] * len(rows),
    }
    return NextRows(
        len(rows), int(labelling.labelled.sum()), corpus.multi_label, None, 0, None, arrays.string_table(columns)
    )
