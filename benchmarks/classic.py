"""The three studies' methods, beside their published figures: python -m benchmarks.classic DATA_DIR [PART ...]"""

import csv
import json
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks import measure, pages
from wordprint.analysis.compare.results import Comparison, Standing, holm
from wordprint.analysis.compare.run import compare
from wordprint.features.cues.label_words import LabelWordsBlock
from wordprint.features.cues.measures import CueBlock
from wordprint.features.cues.wordnet import WordNetBlock
from wordprint.features.ngrams.selection import Selection
from wordprint.learners.imbalance import Oversample
from wordprint.metrics.intervals import paired
from wordprint.model.recipe import Recipe, load_recipe

PAGE = "classic"

SELECTIONS = {
    "Counts above 1,000": (Selection(count_above=1000), 52.4),
    "Counts above 500": (Selection(count_above=500), 54.5),
    "Counts above 250": (Selection(count_above=250), 59.3),
    "Counts above 100": (Selection(count_above=100), 64.9),
    "Label tf-idf, top 200": (Selection(label_tfidf=200), 61.2),
    "Label tf-idf, top 250": (Selection(label_tfidf=250), 62.2),
    "Standard deviation, top 1,800": (Selection(deviation=1800), 71.8),
    "Standard deviation, top 2,000 (`stems-mlp`)": (Selection(deviation=2000), 74.8),
    "Union of tf-idf 250 and deviation 2,000": (Selection(label_tfidf=250, deviation=2000), 31.4),
}

# The data numbers its categories. These nouns are model-written, from each category's commonest words.
TOPICS = dict(
    zip("1234567", ["business", "computer", "music", "family", "education", "health", "science"], strict=True)
)

FURTHER_CUES = {
    "label words": LabelWordsBlock(clean=("html",), top=500),
    "WordNet similarity": WordNetBlock(clean=("html",), words=TOPICS),
    **{
        cue: CueBlock(clean=("html",), cues=(cue,))
        for cue in ("numbers", "median-word-length", "nouns", "verbs", "adjectives", "first-name")
    },
}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def scores(standing: Standing) -> list[str]:
    low, high = map(percent, standing.interval)
    return [percent(standing.score), f"{low} to {high}", percent(standing.training_accuracy), f"{standing.features:,}"]


SCORES = ["Accuracy", "95% interval", "Training", "Features"]


def changed(recipe: Recipe, section: str, part: str, **settings: object) -> Recipe:
    parts = getattr(recipe, section)
    return replace(recipe, **{section: parts | {part: replace(parts[part], **settings)}})


def named(recipes: dict[str, Recipe]) -> list[Recipe]:
    return [replace(recipe, name=name) for name, recipe in recipes.items()]


def sentences(data: Path) -> None:
    train, test = (data / "scifi_sentences" / f"{part}.csv" for part in ("train", "test"))
    base = load_recipe("stems-mlp")
    variants = {name: changed(base, "features", "stems", select=rule) for name, (rule, _) in SELECTIONS.items()}
    variants["`stems-mlp` with log loss"] = changed(base, "learners", "network", loss="log")
    result = compare(train, [*named(variants), "auto"], test=test)
    published = {name: figure for name, (_, figure) in SELECTIONS.items()}
    rows = [[name, published.get(name, ""), *scores(result[name])] for name in variants]
    pages.fill(PAGE, "stems", ["Method", "Published", *SCORES], [*rows, ["`auto`", "", *scores(result["auto"])]])


def cost(data: Path) -> None:
    train, test = (data / "scifi_sentences" / f"{part}.csv" for part in ("train", "test"))
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "stems.wordprint")
        training = measure.process([*measure.WORDPRINT, "train", train, "--recipe", "stems-mlp", "-o", model])
        scoring = measure.process([*measure.WORDPRINT, "evaluate", model, test, "--json"])
    figures = [percent(json.loads(scoring.output)["accuracy"]), f"{training.seconds:.0f} s"]
    row = [*figures, f"{training.peak_bytes / 1e6:.0f} MB"]
    pages.fill(PAGE, "stems-cost", ["Accuracy", "Time to train", "Peak memory"], [row])


def _competition(folder: Path, recipe: Recipe) -> list[list[object]]:
    """Through the command line, as an entrant would."""
    with tempfile.TemporaryDirectory() as scratch:
        toml, model, entry = (Path(scratch, name) for name in ("entry.toml", "entry.wordprint", "entry.csv"))
        toml.write_text(recipe.to_toml(), "utf-8")
        measure.process([*measure.WORDPRINT, "train", folder / "newtrain.csv", "--recipe", toml, "-o", model])
        columns = ["--columns", "Id=id,Category=label"]
        measure.process([*measure.WORDPRINT, "predict", model, folder / "newtest.csv", *columns, "-o", entry])
        header, *rows = csv.reader(entry.read_text("utf-8-sig").splitlines())
    given = Counter(label for _, label in rows)
    return [[f"`{','.join(header)}`", f"{len(rows):,}", ", ".join(str(given[label]) for label in sorted(given))]]


def questions(data: Path) -> None:
    folder, base = data / "questions", load_recipe("cues-svm")
    variants = {
        "`cues-svm`": base,
        **{f"with {name}": replace(base, features=base.features | {"more": it}) for name, it in FURTHER_CUES.items()},
        "with spelling correction": replace(base, clean=("html", "spelling", *base.clean[1:])),
        "without oversampling": changed(base, "learners", "svm", oversample=None),
        "without cues": replace(base, features={"stems": base.features["stems"]}),
    }
    others = ["logistic", "bayes", "cosine", "majority", "auto"]
    tested = compare(folder / "train.csv", [*named(variants), *others], test=folder / "test.csv")
    folded = compare(folder / "train.csv", [*named(variants), *others])
    changes = _changes(folded, "`cues-svm`")
    rows = [
        [
            f"`{name}`" if name in others else name,
            57.4 if name == "`cues-svm`" else "",
            *scores(tested[name]),
            percent(folded[name].score),
            changes.get(name, ""),
        ]
        for name in [*variants, *others]
    ]
    pages.fill(PAGE, "cues", ["Method", "Published", *SCORES, "5 folds", "Change"], rows)
    draws = [
        compare(folder / "train.csv", base, test=folder / "test.csv", seed=seed).ranking[0].score for seed in range(10)
    ]
    figures = [percent(figure) for figure in (sum(draws) / len(draws), min(draws), max(draws))]
    pages.fill(PAGE, "seeds", ["Published", "Mean of 10 seeds", "Lowest", "Highest"], [[57.4, *figures]])
    entry = changed(base, "learners", "svm", oversample=Oversample(rows=1200))
    pages.fill(PAGE, "entry", ["Header", "Rows", "Answers in categories 1 to 7"], _competition(folder, entry))


def _changes(result: Comparison, base: str) -> dict[str, str]:
    """Each recipe's change from `base`, marked if it is real once all the rows' tests are corrected for."""
    others = [each for each in result.ranking if each.name != base]
    found = [paired(each.outcomes.row_scores, result[base].outcomes.row_scores) for each in others]
    corrected = holm([difference.p_value for difference in found], len(found))
    return {
        each.name: f"{100 * difference.change:+z.1f}{' (real)' * (p < 0.05)}"
        for each, difference, p in zip(others, found, corrected, strict=True)
    }


def bloggers(data: Path) -> None:
    base = load_recipe("rank-band-mlp")
    variants = {
        "Ranks 1,001 to 2,000 (`rank-band-mlp`)": base,
        "Ranks 1 to 1,000": changed(base, "features", "band", select=Selection(ranks=(1, 1000))),
    }
    rows = []
    for label in ("gender", "age_band"):
        result = compare(
            data / "blogs" / "train", [*named(variants), "auto"], test=data / "blogs" / "test", label=label
        )
        rows += [[label, name, *scores(result[name])] for name in variants]
        rows += [[label, "`auto`", *scores(result["auto"])], [label, "Majority", percent(result.baseline), "", "", ""]]
    pages.fill(PAGE, "bands", ["Label", "Method", *SCORES], rows)


PARTS = {"sentences": sentences, "cost": cost, "questions": questions, "bloggers": bloggers}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]))
