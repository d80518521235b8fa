"""A corpus ten times blog_posts, within a memory budget: python -m benchmarks.scale DATA_DIR"""

import csv
import sys
import tempfile
from pathlib import Path
from string import ascii_letters, ascii_lowercase

import numpy as np

import wordprint
from benchmarks import pages, peers
from benchmarks.measure import WORDPRINT, process, timed
from benchmarks.sets import percent, rows

COPIES = 10
RARE = 200  # Occurrences. Rarer words are about a sixth of the text.
RUN = 6


def enlarge(source: Path, table: Path, lines: Path) -> int:
    """Write the large corpus, for wordprint and for fastText, and return how much its vocabulary grew.

    In each copy half of the rare words are respelt, and each post's runs of six words are shuffled. So the vocabulary
    grows, no row is a duplicate or near-duplicate but for very short ones, and the size stays ten times the source's.
    """
    with source.open(newline="", encoding="utf-8") as file:
        posts, numbers = [], {}
        for row in csv.DictReader(file):
            ids = np.array([numbers.setdefault(word, len(numbers)) for word in row["text"].split()], int)
            posts.append((ids, row["label"], row["group"]))
    words, random = np.array(list(numbers), object), np.random.default_rng(0)
    tokens = np.array([peers.fasttext_line(word) for word in words], object)
    rare, seen = np.bincount(np.concatenate([ids for ids, _, _ in posts])) < RARE, set(numbers)
    with table.open("w", newline="", encoding="utf-8") as file, lines.open("w", encoding="utf-8") as plain:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "group"])
        for copy in range(COPIES):
            turned = ascii_lowercase[copy:] + ascii_lowercase[:copy]
            shift, changed = (
                str.maketrans(ascii_letters, turned + turned.upper()),
                rare & (random.random(len(rare)) < 0.5),
            )
            ours, theirs = words.copy(), tokens.copy()
            for forms in (ours, theirs):
                forms[changed] = [form.translate(shift) for form in forms[changed]]
            seen.update(ours[changed])
            for ids, label, group in posts:
                places = (random.permutation(-(-len(ids) // RUN))[:, None] * RUN + np.arange(RUN)).ravel()
                mixed = ids[places[places < len(ids)]]
                writer.writerow([" ".join(ours[mixed].tolist()), label, group])
                plain.write(f"__label__{label} {' '.join(theirs[mixed].tolist())}\n")
    return round(len(seen) / len(numbers))


def main(data: Path) -> None:
    small, test = data / "blog_posts" / "train.csv", rows(data / "blog_posts" / "test.csv")
    with tempfile.TemporaryDirectory() as folder:
        large, lines, model = (Path(folder, name) for name in ("large.csv", "large.txt", "model"))
        growth = enlarge(small, large, lines)
        titles = {small: "blog_posts", large: f"{large.stat().st_size / 1e6:.0f} MB, {growth} times the vocabulary"}
        table, seconds = [], {}
        for path, memory in ((large, "2GB"), (small, "100MB"), (small, "2GB")):
            run = process(
                [*WORDPRINT, "train", path, "--recipe", "fast", "--memory", memory, "--threads", 2, "-o", model]
            )
            accuracy = test.accuracy(wordprint.load(model).predict(test.texts).labels)
            table.insert(
                0,
                [
                    f"wordprint, `--memory {memory}`",
                    titles[path],
                    run.seconds,
                    f"{run.peak_bytes / 1e9:.2f}",
                    percent(accuracy),
                ],
            )
            seconds[path] = run.seconds
        theirs, _ = timed(lambda: peers.fasttext(lines, peers.FASTTEXT_QUICK))
        table.append(["fastText", titles[large], theirs, "", ""])
        table = [[*row[:2], f"{row[2]:.1f}", f"{row[2] / seconds[small]:.1f}x", *row[3:]] for row in table]
        pages.fill(
            "scale", "training", ["Training", "Corpus", "Seconds", "Against the first", "Peak, GB", "Accuracy"], table
        )

        table = []
        for path in (small, large):
            run = process([*WORDPRINT, "predict", model, path, "--threads", 2, "-o", Path(folder, "out.csv")])
            table.append([titles[path], f"{run.seconds:.1f}", f"{run.peak_bytes / 1e6:.0f}"])
        pages.fill("scale", "predicting", ["Input", "Seconds", "Peak, MB"], table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
