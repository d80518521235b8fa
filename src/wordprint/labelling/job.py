"""What there is to label: DATA with the answers so far, the labels' names, and what chooses the rows."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wordprint.analysis.labelling.session import Answer, Session
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.labels import fold_label, lost_zeros
from wordprint.errors import DataError
from wordprint.io.answers import REVIEW, as_list, lay_over, read_answers, without_other_labels
from wordprint.io.codebook import read_codebook
from wordprint.io.load import load_corpus
from wordprint.io.options import read_options
from wordprint.labelling.answers_file import in_order
from wordprint.labelling.review import Review
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.wording import option


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    codebook: dict[str, str]
    """Each label with its description: those of the codebook, and then any others that the rows have."""
    counts: Counter[str]
    """The rows that have each label."""
    labelled: int
    """The rows that have any."""
    multi_label: bool
    passed: dict[int, Answer]
    """The rows that were offered before and are not to be offered again, though they may have no label."""
    chooser: Session | Review

    def text(self, position: int) -> str:
        return str(self.corpus.table["text"][position].as_py())

    def id(self, position: int) -> str:
        return str(self.corpus.table["id"][position].as_py())

    def labels(self, position: int) -> list[str] | None:
        """The labels that a row had when the job began."""
        return as_list(self.corpus.table["label"][position].as_py()) if self.corpus.has("label") else None


def open_job(
    data: Any,
    codebook: Any,
    own_file: Path | None,
    review: bool,
    encoder: PathLike | None,
    seed: int,
    reading: dict[str, Any],
) -> Job:
    """`own_file` is where the page saves answers. If it exists, it is laid over DATA with the others."""
    names = {} if codebook is None else read_codebook(codebook)
    options = read_options(**reading)
    sources = in_order(options.answers, own_file)
    corpus = load_corpus(data, replace(options, answers=()), groups=reading.get("group"))
    corpus = without_other_labels(corpus, names, options)
    files = [read_answers(source, corpus, options.multi_label) for source in sources]
    corpus = lay_over(corpus, files, options)
    for note in () if review else corpus.origin.notes:  # The audit announces them itself.
        progress.announce(note)
    spelling = {fold_label(name): name for name in names} | lost_zeros(names)
    given = [row for row in corpus.labels if row is not None]
    counts: Counter[str] = Counter()
    for label, count in Counter(name for row in given for name in as_list(row) or ()).items():
        counts[spelling.get(fold_label(label), label)] += count
    if len(names := names | {label: "" for label in sorted(counts) if label not in names}) < 2:
        raise DataError(
            f"Labelling {corpus.origin.name} takes the names of two labels or more. "
            f"Put them in a file, one a line, and give it as {option('codebook')}."
        )
    multi_label = corpus.multi_label or options.multi_label not in (None, "none")
    offered = {answer.position: answer.chosen for answers in files for answer in answers if answer.chosen}
    if review:
        passed = {row: Answer(None, chosen) for row, chosen in offered.items() if chosen == REVIEW}
        return Job(corpus, names, counts, len(given), multi_label, passed, Review(corpus, encoder, seed))
    unlabelled = corpus.unlabelled() if corpus.has("label") else None
    passed = {row: Answer(None, chosen) for row, chosen in offered.items() if unlabelled is None or unlabelled[row]}
    session = Session(corpus, names, seed=seed, encoder=encoder, multi_label=multi_label)
    return Job(corpus, names, counts, len(given), multi_label, passed, session)
