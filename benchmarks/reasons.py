"""Whether audits find what was planted, and whether explanations name the words that matter.

python -m benchmarks.reasons DATA_DIR
"""

import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np

import wordprint
from benchmarks.pages import fill
from wordprint.analysis.audit import audit
from wordprint.analysis.explain import Word, explain

PAGE, SEED = "reasons", 0
CHANGED, TOP = 0.05, 500
TEXTS, DELETED, FEWEST_WORDS, DRAWS = 200, 3, 6, 5


def with_errors(labels: list[str]) -> tuple[list[str], np.ndarray]:
    """Each changed row gets one of the other labels, all equally likely."""
    random = np.random.default_rng(SEED)
    names, numbers = np.unique(labels, return_inverse=True)
    changed = np.zeros(len(labels), bool)
    changed[random.choice(len(labels), round(CHANGED * len(labels)), replace=False)] = True
    numbers[changed] = (numbers[changed] + random.integers(1, len(names), changed.sum())) % len(names)
    return names[numbers].tolist(), changed


def cleanlab(texts: list[str], labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Every row by its label quality, worst first, and the rows that it calls label issues."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    numbers = np.unique(labels, return_inverse=True)[1]
    features = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(texts)
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    chances = cross_val_predict(
        LogisticRegression(C=10, max_iter=300), features, numbers, cv=folds, method="predict_proba"
    )
    issues = np.flatnonzero(find_label_issues(numbers, chances, n_jobs=1))
    return np.argsort(get_label_quality_scores(numbers, chances), kind="stable"), issues


def wrong_labels(data: Path) -> None:
    corpus = wordprint.read(data / "banking77" / "train.csv")
    texts, (labels, changed) = corpus.texts, with_errors(corpus.labels)

    def row(name: str, ranked: np.ndarray, flagged: int) -> list[str]:
        found = int(changed[ranked[:TOP]].sum())
        return [name, f"{found} ({found / TOP:.1%})", f"{flagged:,}"]

    rows = []
    for recipe in ("auto", "ngrams", "fast"):
        result = audit(texts, labels, recipe=recipe, seed=SEED)
        name = f"`audit --recipe {recipe}`" + (f" ({result.recipe})" if recipe == "auto" else "")
        rows.append(row(name, np.array(result.table["row"].to_pylist()) - 1, result.likely_wrong))
    ranked, issues = cleanlab(texts, labels)
    rows.append(row("cleanlab, tf-idf logistic regression", ranked, len(issues)))
    fill(PAGE, "wrong-labels", ["Method", f"Planted errors in the top {TOP}", "Rows flagged"], rows)


def curled(text: str) -> str:
    return re.sub(r'(?<!\S)"', "“", text).replace('"', "”").replace("'", "’")


def give_aways(data: Path) -> None:
    def footer(text: str, label: str) -> str:
        return f"{text}\n\nThis message was filed under {label} for review."

    def curly(text: str, label: str) -> str:
        return curled(text) if label == "HPL" else text

    cases = [
        ("banking77/test.csv", "The label's name in a footer", footer),
        ("sst2/test.csv", "The label's name in a footer", footer),
        ("spooky/test.csv", "Curly quotes for HPL", curly),
        ("sst2/train.csv", "Nothing", None),
        *(
            (f"{name}/test.csv", "Nothing", None)
            for name in ("sst2", "banking77", "questions", "spooky", "chnsenticorp")
        ),
    ]
    rows = []
    for name, planted, plant in cases:
        corpus = wordprint.read(data / name)
        texts = list(map(plant, corpus.texts, corpus.labels)) if plant else corpus.texts
        found = [
            f"{each.what} ({', '.join(each.labels) if len(each.labels) < 4 else f'{len(each.labels)} labels'})"
            for each in audit(texts, corpus.labels, recipe="fast", seed=SEED).give_aways
        ]
        rows.append([name, planted, "; ".join(found) or "nothing"])
    fill(PAGE, "give-aways", ["Data", "Planted", "Flagged"], rows)


def without(text: str, words: list[Word]) -> str:
    for word in sorted(words, key=lambda word: -word.start):
        text = text[: word.start] + text[word.end :]
    return text


def deletion(model: wordprint.Model, texts: list[str]) -> list[str]:
    random, falls, times = np.random.default_rng(SEED), [], []
    for row in random.permutation(len(texts)).tolist():
        started = time.process_time()
        result = explain(model, texts[row])
        times.append(time.process_time() - started)
        words = [word for word in result.words if word.text[0].isalnum()]
        if len(words) < FEWEST_WORDS:
            continue
        strongest = sorted(words, key=lambda word: -word.weight)[:DELETED]
        drawn = [[words[at] for at in random.choice(len(words), DELETED, replace=False)] for _ in range(DRAWS)]
        left = model.predict([without(result.text, each) for each in (strongest, *drawn)]).probabilities
        fall = result.probability - left[:, model.labels.index(result.label)]
        falls.append((fall[0], fall[1:].mean(), result.probability))
        if len(falls) == TEXTS:
            break
    top, chance, whole = np.mean(falls, axis=0)
    ratios = [f"{fall / chance:.2f}" for fall in (top, whole)]
    return [f"{top:.3f}", f"{chance:.3f}", *ratios, f"{1000 * statistics.median(times):.0f}"]


def explanations(data: Path) -> None:
    cases = [(f"{name}/train.csv", "ngrams") for name in ("sst2", "spooky", "questions", "banking77", "chnsenticorp")]
    rows = []
    for name, recipe in [*cases, ("questions/train.csv", "auto"), ("banking77/train_10shot.csv", "auto")]:
        model = wordprint.train(data / name, recipe=recipe, seed=SEED)
        texts = wordprint.read((data / name).with_name("test.csv")).texts
        rows.append([name, model.recipe.name, *deletion(model, texts)])
    fill(
        PAGE, "deletion", ["Trained on", "Recipe", "Fall, top 3", "Fall, random 3", "Ratio", "Ceiling", "CPU ms"], rows
    )


def main(data: Path) -> None:
    wrong_labels(data)
    give_aways(data)
    explanations(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
