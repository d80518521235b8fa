"""The peers, set up as a careful user would. docs/benchmarks/README.md states the settings."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.sets import Rows

THREADS = 2
FASTTEXT_QUICK = {"wordNgrams": 2, "dim": 10, "lr": 0.5}
# On held-out bloggers of blog_posts' training file, the first was the fastest tried and the second the most accurate.
VOWPAL_WABBIT = {
    "1 pass": "--ngram 2 --loss_function logistic --bit_precision 20",
    "3 passes": "--ngram 2 --loss_function logistic --bit_precision 22 --passes 3 --cache --kill_cache --holdout_off",
}

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S")


def tfidf(characters: bool = True) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    chars = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    return make_union(words, chars) if characters else words


def scikit_learn(train: Rows, characters: bool = True) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(tfidf(characters), LinearSVC(random_state=0)).fit(train.texts, train.labels)


def scikit_learn_multi(train: Rows, test: Rows) -> tuple[float, float]:
    """Micro- and macro-F1 of one LinearSVC a label."""
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    binary = MultiLabelBinarizer()
    known = binary.fit_transform(label.split("|") for label in train.labels)
    given = (
        make_pipeline(tfidf(), OneVsRestClassifier(LinearSVC(random_state=0)))
        .fit(train.texts, known)
        .predict(test.texts)
    )
    truth = binary.transform(label.split("|") for label in test.labels)
    return f1_score(truth, given, average="micro"), f1_score(truth, given, average="macro")


def fasttext_line(text: str) -> str:
    """Lower case, with punctuation and Chinese characters set apart, since fastText splits only at spaces."""
    return " ".join(_TOKEN.findall(text.lower()))


def fasttext_file(train: Rows, path: Path) -> list[str]:
    """Write its input, shuffled as it needs, and return the labels that the numbers in it stand for."""
    import random

    names = sorted(set(train.labels))
    lines = [
        f"__label__{names.index(label)} {fasttext_line(text)}\n"
        for text, label in zip(train.texts, train.labels, strict=True)
    ]
    random.Random(0).shuffle(lines)
    path.write_text("".join(lines), "utf-8")
    return names


def fasttext_accurate(train: Rows) -> dict[str, Any]:
    """On a small set 25 epochs are too few steps for it to converge."""
    return {"wordNgrams": 2, "epoch": max(25, 200_000 // len(train.labels)), "lr": 0.5, "dim": 100}


def fasttext(path: Path, settings: dict[str, Any]) -> Any:
    import fasttext as library

    return library.train_supervised(str(path), thread=THREADS, verbose=0, **settings)


def fasttext_labels(answers: Any, names: list[str]) -> list[str]:
    return [names[int(labels[0].removeprefix("__label__"))] for labels in answers[0]]


def vowpal_wabbit_file(fasttext_lines: Iterable[str], path: Path) -> None:
    """Write fastText's lines of two labels, or of none, in Vowpal Wabbit's form, where `:` and `|` have meanings."""
    with path.open("w", encoding="utf-8") as file:
        for line in fasttext_lines:
            label, text = line.split(" ", 1) if line.startswith("__label__") else ("", line)
            sign = {"__label__0": "-1", "__label__1": "1", "": ""}[label]
            file.write(f"{sign} | {text.strip().replace(':', 'COLON').replace('|', 'PIPE')}\n")


def vowpal_wabbit(*arguments: object) -> None:
    """Run through a file as its command does, with one thread that parses and one that learns."""
    from vowpalwabbit import Workspace

    Workspace(arg_list=["--quiet", *map(str, arguments)]).finish()
