"""Mail on a cluster: noticing it, finding its copies and threads, and choosing how `auto` reads it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.cluster.store import ClusterStore
from wordprint.cluster.texts import Pieces, Texts
from wordprint.corpus import arrays, duplicates, mail, signatures
from wordprint.features.store import FeatureStore
from wordprint.text import buffers
from wordprint.text.cleaning import WHOLE_MESSAGE
from wordprint.text.mail import messages
from wordprint.training.choice.mail import TRIAL_ROWS, MailReading, choose_reading
from wordprint.training.task import Task, subtask


def survey(pieces: Pieces) -> tuple[str, ...]:
    """The parts of mail that a sample of the texts has, as in `Task.mail`."""
    rows = np.random.default_rng(0).choice(len(pieces), min(len(pieces), messages.SAMPLE_ROWS), replace=False)
    return tuple(messages.survey(pieces.fetch(rows)))


def _either(new: Texts, whole: Texts, stock: np.ndarray) -> Texts:
    return Texts(mail.compared(new.column, whole.column, stock))


def find_duplicates(texts: Pieces, new: Pieces, strata: np.ndarray) -> duplicates.Duplicates:
    """The twin of `corpus.mail.find_duplicates`. `new` has the new messages."""
    rows, wholes = np.arange(len(new)), texts.cleaned(WHOLE_MESSAGE)
    stock = mail.stock_phrases(np.concatenate(new.visit(duplicates.fingerprints, rows)), strata)
    each = zip(new.futures, wholes.futures, new.layout, strict=True)
    compared = replace(new, futures=[new.cluster.submit(_either, *pair, stock[own]) for *pair, own in each])
    found = duplicates.link(compared.visit(signatures.sketch, rows), strata, compared.visit)
    return replace(found, sets=mail.with_threads(found.sets, wholes.visit(mail.paragraphs, rows), strata))


def reading_of(task: Task, store: ClusterStore) -> MailReading:
    """What `auto` would choose on one machine. Its quick trial runs here, on a sample that is fetched for it."""
    if not task.mail:
        return MailReading(task)
    most = min(TRIAL_ROWS, int(store.sampled_share * len(task)))
    rows = np.sort(np.random.default_rng(task.seed).permutation(len(task))[:most])
    texts, empty = store.pieces.fetch(rows), buffers.from_strings([""]).take(arrays.numbers(np.zeros(len(task), int)))
    sample = subtask(_with_texts(task, pa.chunked_array([empty])), rows)
    return replace(choose_reading(_with_texts(sample, texts)), task=task)


def _with_texts(task: Task, texts: pa.ChunkedArray) -> Task:
    table = task.corpus.table.drop_columns(["text"] * task.corpus.has("text")).add_column(0, "text", texts)
    return replace(task, corpus=replace(task.corpus, table=table), store=FeatureStore(texts))
