"""Explaining a model that reads mail: the words that are weighed are those of the plain text that it reads."""

from dataclasses import replace

import pyarrow as pa

from wordprint.model.ensemble import Ensemble
from wordprint.text import cleaning


def as_read(ensemble: Ensemble, texts: pa.Array) -> pa.Array:
    """As much of the texts as any part of the model reads."""
    step = cleaning.mail_step(each.clean for each in ensemble.extractors)
    return cleaning.clean(texts, step) if step else texts


def past_mail_step(ensemble: Ensemble, texts: pa.Array) -> tuple[Ensemble, pa.Array]:
    """If all of the ensemble starts with one mail step, the ensemble without it and the texts after it."""
    step = cleaning.mail_step(each.clean for each in ensemble.extractors)
    if not step or any(each.clean[:1] != step for each in ensemble.extractors):
        return ensemble, texts
    extractors = tuple(replace(each, clean=each.clean[1:]) for each in ensemble.extractors)
    return replace(ensemble, extractors=extractors), cleaning.clean(texts, step)
