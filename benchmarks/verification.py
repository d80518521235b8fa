"""Authorship verification: python -m benchmarks.verification DATA_DIR [pan14] [backgrounds]"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.pages import fill
from wordprint import Corpus, read
from wordprint.metrics.roc import roc_auc
from wordprint.style.verification import Finding, verify
from wordprint.style.verification.calibration import cllr

PAN14 = {
    "du_essays": "Dutch essays",
    "en_essays": "English essays",
    "en_novels": "English novels",
    "sp_articles": "Spanish articles",
}
FIGURES = ["Cases", "AUC", "Cllr", "Cllr reported", "Not judged", "Rightly same", "Wrongly same", "Wrongly different"]
TOPIC_PAIRS = 100

Case = tuple[list[str], str, bool]
"""The known texts, the questioned text, and whether one author wrote them."""
Works = dict[str, list[str]]


def figures(findings: list[Finding], same: np.ndarray) -> list[object]:
    ratios, verdicts = np.array([x.log10_lr for x in findings]), np.array([x.verdict for x in findings])
    reported = np.median([x.calibration.cllr for x in findings if x.calibration])
    shares = (
        [x.verdict in ("too little text", "shared text", "unlike the reference") for x in findings],
        verdicts[same] == "same author",
        verdicts[~same] == "same author",
        verdicts[same] == "different authors",
    )
    measures = roc_auc(ratios[same], ratios[~same]), cllr(ratios, same), reported
    return [len(same), *(f"{x:.2f}" for x in measures), *(f"{np.mean(x):.0%}" for x in shares)]


def pan14(data: Path) -> None:
    rows = []
    for folder, name in PAN14.items():
        test = read(data / "pan14" / folder / "test.csv", group="group")
        result = verify(cases=data / "pan14" / folder / "test.csv", solved=data / "pan14" / folder / "train.csv")
        answers = dict(zip(test.groups, test.labels, strict=True))
        rows.append([name, *figures([*result.cases], np.array([answers[case.id] == "Y" for case in result.cases]))])
    fill("verification", "pan14", ["Collection", *FIGURES], rows)


def middle(text: str, words: int) -> str:
    tokens = text.split()
    return " ".join(tokens[max(len(tokens) - words, 0) // 2 :][:words])


def works(corpus: Corpus, words: int, least: int = 2) -> Works:
    """The middle of every text that has this many words, for each author who has at least `least` of them."""
    found = defaultdict(list)
    for text, label in zip(corpus.texts, corpus.labels, strict=True):
        if len(text.split()) >= words:
            found[label].append(middle(text, words))
    return {author: texts for author, texts in found.items() if len(texts) >= least}


def ordinary(by_author: Works, rounds: int = 50, known_works: int = 1) -> list[Case]:
    """Each round sets known works against another by their author, and against one by someone else."""
    random, cases = np.random.default_rng(0), []
    for _ in range(rounds):
        own, theirs = (by_author[name] for name in random.choice(sorted(by_author), 2, replace=False))
        *known, same = (own[at] for at in random.choice(len(own), known_works + 1, replace=False))
        cases += [(known, same, True), (known, theirs[random.integers(len(theirs))], False)]
    return cases


def flattened(by_author: Works) -> tuple[np.ndarray, list[str]]:
    authors, texts = zip(*((author, text) for author, own in by_author.items() for text in own), strict=True)
    return np.array(authors), list(texts)


def nearest_in_topic(by_author: Works) -> list[Case]:
    """Texts drawn at random, each with the text by anyone else that is nearest by TF-IDF, short of being a copy."""
    authors, texts = flattened(by_author)
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True, max_df=0.1).fit_transform(texts)
    drawn = np.random.default_rng(0).choice(len(texts), TOPIC_PAIRS, replace=False)
    cosines = (vectors[drawn] @ vectors.T).toarray()
    nearest = np.where((authors[drawn, None] == authors) | (cosines > 0.6), -1, cosines).argmax(axis=1)
    return [([texts[known]], texts[questioned], False) for known, questioned in zip(drawn, nearest, strict=True)]


def on_subject(by_author: Works, subject: str) -> list[Case]:
    """Pairs of texts by different authors that each name the subject three times or more."""
    authors, texts = flattened(by_author)
    about = np.flatnonzero([len(re.findall(subject, text)) >= 3 for text in texts])
    pairs = np.random.default_rng(0).permutation([(a, b) for a in about for b in about if authors[a] < authors[b]])
    return [([texts[known]], texts[questioned], False) for known, questioned in pairs[:TOPIC_PAIRS]]


def table(cases: list[Case]) -> dict[str, list[str]]:
    columns = defaultdict(list)
    for number, (known, questioned, same) in enumerate(cases):
        columns["text"] += [*known, questioned]
        columns["role"] += ["known"] * len(known) + ["unknown"]
        columns["group"] += [str(number)] * (len(known) + 1)
        columns["label"] += ["Y" if same else "N"] * (len(known) + 1)
    return dict(columns)


def judged(sets: dict[str, list[Case]], **source: Any) -> Iterator[tuple[str, list[Finding], np.ndarray]]:
    """Judge several sets in one call, so that they share their calibrations."""
    findings = iter(verify(cases=table([case for cases in sets.values() for case in cases]), **source).cases)
    for name, cases in sets.items():
        yield name, [next(findings) for _ in cases], np.array([same for _, _, same in cases])


def halves(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Every other author's texts, and the rest."""
    first = np.isin(corpus.labels, sorted(set(corpus.labels))[::2])
    return corpus.take(np.flatnonzero(first)), corpus.take(np.flatnonzero(~first))


def unlabelled(corpus: Corpus) -> list[str]:
    texts = flattened(works(corpus, 500, 1))[1]
    return [texts[at] for at in np.random.default_rng(0).permutation(len(texts))[:300]]


def backgrounds(data: Path) -> None:
    novelists, novels = halves(read(data / "novels_en"))
    journalists, news = halves(read(data / "c50" / "train.csv"))
    blogs = read(data / "blog_posts" / "test.csv", label="group", group="none")
    bloggers, posts = halves(blogs)
    articles, long_posts = works(news, 500), works(posts, 500)
    novel_sets = {"Novels, 2,500 words": ordinary(works(novels, 2500))}
    news_sets = {"News, 500 words": ordinary(articles)}
    news_topics = {"News on China": on_subject(articles, "China"), "News, nearest": nearest_in_topic(articles)}
    blog_topics = {
        "Blog posts on politics": on_subject(long_posts, "Bush|Kerry|Iraq"),
        "Blog posts, nearest": nearest_in_topic(long_posts),
    }
    short = {
        "100 words against a post of 500": [(x, middle(y, 100), same) for x, y, same in ordinary(long_posts, 150)],
        "100 words against five posts of 100": ordinary(works(posts, 100, 6), 150, 5),
    }
    reviews = {"110 words against 110": ordinary(works(posts, 110), 150)}
    pooled = {"News, 500 words against four articles": ordinary(works(news, 500, 5), 50, 4)}
    rows = defaultdict(list)
    for sets, kind, source in (
        (novel_sets, "13 other novelists", {"background": novelists}),
        (news_sets | pooled | news_topics, "25 other journalists", {"background": journalists}),
        (
            {"Blog posts, 500 words": ordinary(long_posts, 150)} | blog_topics | short,
            "Other bloggers",
            {"background": bloggers},
        ),
        (news_sets | news_topics, "Unlabelled news", {"background": unlabelled(journalists)}),
        (blog_topics, "Unlabelled blog posts", {"background": unlabelled(bloggers)}),
        (reviews, "100 solved cases", {"solved": table(ordinary(works(bloggers, 110)))}),
        (news_sets, "Wrong kind: novels", {"background": novelists}),
        (news_sets | novel_sets, "Wrong kind: blogs", {"background": blogs}),
    ):
        for name, findings, same in judged(sets, **source):
            if same.any():
                rows["short" if name in short | reviews else "background"].append(
                    [name, kind, *figures(findings, same)]
                )
            else:
                shares = [x.verdict == "same author" for x in findings], [x.topic_may_explain for x in findings]
                rows["topic"].append([name, kind, len(same), *(f"{np.mean(x):.0%}" for x in shares)])
    for name in ("background", "short"):
        fill("verification", name, ["Texts", "Calibrated on", *FIGURES], rows[name])
    header = ["Texts", "Calibrated on", "Pairs", "Wrongly same", "Stopped by the topic check"]
    fill("verification", "topic", header, rows["topic"])


if __name__ == "__main__":
    for part in (pan14, backgrounds):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
