"""Authorship verification: python -m benchmarks.verification DATA_DIR"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.pages import fill
from wordprint import Corpus, read
from wordprint.metrics.roc import roc_auc
from wordprint.style.verification import Verification, verify
from wordprint.style.verification.calibration import cllr

PAN14 = {
    "du_essays": "Dutch essays",
    "en_essays": "English essays",
    "en_novels": "English novels",
    "sp_articles": "Spanish articles",
}
METHODS = ("impostors", "residual", "grammar")
ROUNDS = 50
DECLINED = ("too little text", "shared text", "unlike the reference")


def auc(scores: np.ndarray, same: np.ndarray) -> float:
    return roc_auc(scores[same], scores[~same])


def alone(result: Verification, method: str, same: np.ndarray) -> float:
    """The AUC of the mean of one method's raw scores, over the cases that were compared."""
    rows = [row for row, case in enumerate(result.cases) if case.evidence]
    scores = [[x for name, x in result.cases[row].evidence.scores.items() if name.startswith(method)] for row in rows]
    return auc(np.mean(scores, axis=1), same[rows])


def pan14(data: Path) -> None:
    names, figures = [], []
    for folder, name in PAN14.items():
        test = read(data / "pan14" / folder / "test.csv", group="group")
        result = verify(cases=data / "pan14" / folder / "test.csv", solved=data / "pan14" / folder / "train.csv")
        answers = dict(zip(test.groups, test.labels, strict=True))
        same = np.array([answers[case.id] == "Y" for case in result.cases])
        promised = np.median([case.calibration.cllr for case in result.cases if case.calibration])
        names.append([name, len(same), sum(case.verdict in DECLINED for case in result.cases)])
        figures.append(
            [auc(result.log10_lr, same), cllr(result.log10_lr, same), promised]
            + [alone(result, method, same) for method in METHODS]
        )
    rows = zip([*names, ["Mean", "", ""]], [*figures, np.mean(figures, axis=0)], strict=True)
    header = ["Collection", "Cases", "Declined", "AUC", "Cllr", "Cllr reported", *(f"AUC, {x} alone" for x in METHODS)]
    fill("verification", "pan14", header, [[*name, *(f"{x:.3f}" for x in row)] for name, row in rows])


def works(corpus: Corpus, words: int) -> dict[str, list[str]]:
    """By author, the middle of every text that has this many words."""
    found = defaultdict(list)
    for text, label in zip(corpus.texts, corpus.labels, strict=True):
        if len(tokens := text.split()) >= words:
            found[label].append(" ".join(tokens[(len(tokens) - words) // 2 :][:words]))
    return found


def cases(by_author: dict[str, list[str]]) -> tuple[dict[str, list[str]], np.ndarray]:
    """Each round sets one work against another by its author, and against one by someone else."""
    random, table = np.random.default_rng(0), defaultdict(list)
    for number in range(ROUNDS):
        own, theirs = (by_author[name] for name in random.choice(sorted(by_author), 2, replace=False))
        known, same = (own[at] for at in random.choice(len(own), 2, replace=False))
        for name, questioned in (("same", same), ("different", theirs[random.integers(len(theirs))])):
            table["text"] += [known, questioned]
            table["group"] += [f"{number} {name}"] * 2
            table["role"] += ["known", "unknown"]
    return dict(table), np.tile([True, False], ROUNDS)


def by(corpus: Corpus, authors: list[str]) -> Corpus:
    return corpus.take(np.flatnonzero(np.isin(corpus.labels, authors)))


def backgrounds(data: Path) -> None:
    novels, news = read(data / "novels_en"), read(data / "c50" / "train.csv")
    novelists, journalists = sorted(set(novels.labels)), sorted(set(news.labels))
    novel_cases = cases(works(by(novels, novelists[1::2]), 2500))
    news_cases = cases(works(by(news, journalists[1::2]), 500))
    few_novels = by(novels, novelists[::2])
    blogs = read(data / "blog_posts" / "test.csv", label="group", group="none")
    bloggers = sorted(set(blogs.labels))
    posts = works(by(blogs, bloggers[1::2]), 500)
    blog_cases = cases({name: texts for name, texts in posts.items() if len(texts) > 1})
    rows = []
    for name, (table, same), kind, background in (
        ("Novels, 2,500 words", novel_cases, "13 other novelists", few_novels),
        ("News, 500 words", news_cases, "25 other journalists", by(news, journalists[::2])),
        ("Blog posts, 500 words", blog_cases, "Other bloggers", by(blogs, bloggers[::2])),
        ("News, 500 words", news_cases, "Wrong kind: novels", few_novels),
        ("News, 500 words", news_cases, "Wrong kind: blogs", blogs),
        ("Novels, 2,500 words", novel_cases, "Wrong kind: blogs", blogs),
    ):
        result = verify(cases=table, background=background)
        ratios, verdicts = result.log10_lr, np.array([case.verdict for case in result.cases])
        promised = np.median([case.calibration.cllr for case in result.cases if case.calibration])
        shares = np.isin(verdicts, DECLINED), verdicts[~same] == "same author", verdicts[same] == "different authors"
        figures = (f"{x:.2f}" for x in (auc(ratios, same), cllr(ratios, same), promised))
        rows.append([name, kind, *figures, *(f"{x.mean():.0%}" for x in shares)])
    header = ["Cases", "Background", "AUC", "Cllr", "Cllr reported", "Declined", "Wrongly same", "Wrongly different"]
    fill("verification", "background", header, rows)


if __name__ == "__main__":
    pan14(Path(sys.argv[1]))
    backgrounds(Path(sys.argv[1]))
