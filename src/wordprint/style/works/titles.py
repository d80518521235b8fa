"""Telling from their names which files are parts of one work."""

import re
from collections import defaultdict
from collections.abc import Hashable

from wordprint.corpus.corpus import Corpus

_NUMBERED = re.compile(r"(.*?[^\W\d_].*?)[\W_]*\d+|(.+?)[\W_]+[ivx]+")
_PART = re.compile(r".{2,}?[\W_](ch|chap|chapter|part|pt|vol|volume|book|act|section|sample|chunk|segment)")


def work_titles(corpus: Corpus) -> list[Hashable]:
    """`Austen/Emma/01.txt` and `Austen_Emma_ch1.txt` are parts of Emma.

    So is `Austen_Emma_1.txt` beside `Austen_Persuasion_1.txt`. A lone series such as `letter_1` is separate works.
    """
    labels = corpus.labels
    folders = corpus.table["folder_2"].to_pylist() if corpus.has("folder_2") else [None] * len(corpus)
    titles = corpus.table["title"].to_pylist() if corpus.has("title") else corpus.ids
    bare = [re.sub(r"\.\w{2,5}(#\d+)?$", "", (title or "").rpartition("/")[2]).lower() for title in titles]
    stems = [(match[1] or match[2]) if (match := _NUMBERED.fullmatch(title)) else None for title in bare]
    series = defaultdict(set)
    for label, stem, title in zip(labels, stems, bare, strict=True):
        series[label].add(stem or title)
    return [
        (label, folder or stem) if folder or (stem and (len(series[label]) > 1 or _PART.fullmatch(stem))) else None
        for label, folder, stem in zip(labels, folders, stems, strict=True)
    ]
