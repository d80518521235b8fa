"""Invented authors. Each has habits among the common words, and each work has a subject of its own."""

from pathlib import Path

import numpy as np

from wordprint import read

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]
COMMON = [*SYLLABLES, ",", ".", ";"]
NAMES = ("Ann", "Ben", "Cy", "Di", "Ed")


def text(author, work, words=600, subject=None):
    habits = np.random.default_rng(author).lognormal(0, 0.7, len(COMMON))
    topic = np.random.default_rng([7, author * 100 + work if subject is None else subject])
    nouns = ["".join(topic.choice(SYLLABLES, 3)) for _ in range(20)]
    random, drawn = np.random.default_rng([author, work]), []
    shares = np.append(0.85 * habits / habits.sum(), np.full(len(nouns), 0.15 / len(nouns)))
    for token in random.choice(COMMON + nouns, 2 * words, p=shares).tolist():
        drawn.append(token)
        words -= token.isalpha()
        if not words:
            break
    return " ".join(drawn)


def known(authors=3, works=3, words=600):
    pairs = [(author, work) for author in range(authors) for work in range(works)]
    return read([text(*pair, words) for pair in pairs], [NAMES[author] for author, _ in pairs])


def save(files, folder="."):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")


def save_known(folder="known"):
    titles = ("north", "south", "west")
    save({f"{NAMES[a]}_{title}.txt": text(a, w) for a in range(3) for w, title in enumerate(titles)}, folder)
