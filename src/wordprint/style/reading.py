"""Reading texts for a question of style. In mail, quoted text is someone else's, and a signature is not style."""

from dataclasses import replace
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.segment import check_unit
from wordprint.io.load import check_suited, load_corpus
from wordprint.io.options import ReadOptions
from wordprint.io.paths import names_files
from wordprint.text import buffers, cleaning
from wordprint.text.mail.messages import own_words, survey

# No tuning of this is recorded, so take it as a judgement.
_MOSTLY_SIGNED = 0.5  # With no HTML or quotes, texts are taken for mail only if this share has a signature.
_NOTE = "The texts look like mail, so quoted messages, signatures and markup are left out."


def load_own_words(data: Any, options: ReadOptions) -> Corpus:
    """Like `load_corpus`. Mail is cut to `options.unit` only after its quotes are gone."""
    later = None if isinstance(data, Corpus) or check_unit(options.unit) in (None, "document", "post") else options.unit
    corpus = load_corpus(data, replace(options, unit="document") if later else options)
    texts, origin = corpus.table["text"], corpus.origin
    parts = survey(texts)
    if (
        parts.keys() - {"signature"}
        or parts.get("signature", 0) >= _MOSTLY_SIGNED
        or (origin.documents and origin.text)
    ):
        own = buffers.stored(map(cleaning.each(own_words), buffers.chunks(texts)))
        corpus = corpus.with_column("text", own).with_notes(*[_NOTE] * bool(parts))
    return load_corpus(corpus, ReadOptions(unit=later, like=origin)) if later else corpus


def load_input(data: Any, options: ReadOptions) -> Corpus:
    """A case may mix files with data in memory, and the encoding is for the files."""
    return load_own_words(data, options if names_files(data) else replace(options, encoding=None))


def check_encoding(options: ReadOptions, *inputs: Any) -> None:
    """Refuse an encoding if none of the inputs is a file."""
    if not any(map(names_files, inputs)):
        check_suited(inputs[0], ReadOptions(encoding=options.encoding))
