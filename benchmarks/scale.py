"""A corpus ten times blog_posts, within a memory budget: python -m benchmarks.scale DATA_DIR"""

import csv
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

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
        posts = [(row["text"].split(), row["label"], row["group"]) for row in csv.DictReader(file)]
    counts = Counter(word for words, _, _ in posts for word in words)
    random, seen = np.random.default_rng(0), set(counts)
    with table.open("w", newline="", encoding="utf-8") as file, lines.open("w", encoding="utf-8") as plain:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "group"])
        for copy in range(COPIES):
            shift = str.maketrans("abcdefghijklmnopqrstuvwxyz", ("abcdefghijklmnopqrstuvwxyz" * 2)[copy : copy + 26])
            rare = (word for word, count in counts.items() if count < RARE and zlib.crc32(f"{copy}{word}".encode()) % 2)
            respelt = {word: word.translate(shift) for word in rare}
            seen.update(respelt.values())
            tokens = {word: peers.fasttext_line(respelt.get(word, word)) for word in counts}
            for words, label, group in posts:
                starts = (random.permutation(-(-len(words) // RUN)) * RUN).tolist()
                mixed = [word for start in starts for word in words[start : start + RUN]]
                writer.writerow([" ".join(map(respelt.get, mixed, mixed)), label, f"{group}-{copy}"])
                plain.write(f"__label__{label} {' '.join(map(tokens.__getitem__, mixed))}\n")
    return round(len(seen) / len(counts))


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
