"""Invented authors. Each has lasting habits in using the same small words, and each work has a topic of its own."""

from functools import cache
from itertools import product

import numpy as np

SMALL = [*("".join(letters) for letters in product("bdfgklmn", "aeiou")), ",", "."]


def word(number):
    return "".join(SMALL[number // 40**place % 40] for place in range(3))


@cache
def work(author, number, words=300):
    habits = np.random.default_rng([1, author])
    following = habits.dirichlet(np.ones(len(SMALL)) * 0.4, len(SMALL)).cumsum(axis=1)
    random = np.random.default_rng([2, author, number])
    topic, tokens, state = random.integers(5000, size=60), [], 0
    for probability, content in random.random((words, 2)):
        state = min(int(np.searchsorted(following[state], probability)), len(SMALL) - 1)
        tokens += [SMALL[state], word(random.choice(topic))] if content < 0.2 else [SMALL[state]]
    return " ".join(tokens)


def background(authors=8, works=2):
    rows = list(product(range(authors), range(works)))
    return {"text": [work(*row) for row in rows], "label": [f"writer {author}" for author, _ in rows]}


def table(pairs):
    """From (case, known text, questioned text, label) to columns."""
    rows = [
        (text, case, role, label)
        for case, known, questioned, label in pairs
        for text, role in ((known, "known"), (questioned, "unknown"))
    ]
    return dict(zip(("text", "group", "role", "label"), map(list, zip(*rows, strict=True)), strict=True))


def solved(authors=8, first=0):
    numbers = range(first, first + authors)
    same = [(f"Y{author}", work(author, 0), work(author, 1), "Y") for author in numbers]
    different = [(f"N{author}", work(author, 0), work(author + 500, 0), "N") for author in numbers]
    return table(same + different)
