"""The `finetune` learner of a recipe.

It is fitted on the training side of one split, and judged in int8 on the rest. For the model, that same fit goes on to
learn the held-out rows, mixed with as many of the others. This costs a fifth as much as starting again on all rows, and
the model stays close to the one that was judged, where a second run might fail unseen.

Learning new rows can make an encoder much more or less sure, and its calibration was fitted before that. So a few
held-out rows stay unread, and the head is changed to give them logits of the same spread and level as before.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.target_kinds import TargetKind
from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError, UnavailableError
from wordprint.features.encoders import graph
from wordprint.features.encoders.embedding import Embedding
from wordprint.features.encoders.files import EncoderFiles, locate
from wordprint.learners.finetune import checkpoints
from wordprint.learners.finetune.windows import Windows
from wordprint.learners.learner import TextFit, TextLearner
from wordprint.learners.linear.scorer import Linear
from wordprint.learners.linear.sparse_weights import dense
from wordprint.runtime import progress, threads

_FEWEST_TOKENS = 16  # A window needs room for words beside its special tokens and its prefix.
_FURTHER = 0.5  # The held-out rows are learnt at this share of the rate and of the epochs. It was set by judgement.
# At most this many held-out rows, and this share of them, stay unread. On 64 rows the scale is found to within 2%.
_UNREAD_ROWS, _UNREAD_SHARE = 64, 0.2
# With fewer, all rows are read and the head stays as it is. A level that was taken from 4 rows moved with their labels,
# and cost a small test set over 10 points. The number itself is a judgement, not tuned.
_FEWEST_UNREAD = 32
_NO_SPREAD = 1e-3  # Logits that differ less than this differ by rounding, as those of one repeated text do.
_SCORING_COST = 0.2  # Reading a token in int8 takes about this share of the time of training on it.


def check_installed() -> None:
    """Refuse at once if the `finetune` extra is missing."""
    if missing := [name for name in ("torch", "transformers") if not find_spec(name)]:
        raise UnavailableError(
            f'Fine-tuning needs {" and ".join(missing)}. In a clone of wordprint, run: pip install ".[finetune]"'
        )


class _Earlier(NamedTuple):
    """A finished fit, to go on from."""

    weights: dict[str, Any]
    rows: np.ndarray
    labels: np.ndarray
    """A mask of the labels that it learnt."""
    checkpoint: Path


def _unread(examples: Examples, earlier: _Earlier) -> tuple[np.ndarray, np.ndarray]:
    """A few rows that neither fit will have read, and all rows of their groups. No group with a new label is taken."""
    groups = np.arange(len(examples.weights)) if examples.split_groups is None else examples.split_groups
    new = np.setdiff1d(examples.rows, earlier.rows)
    needed = new[examples.targets.take(new).row_sums(~earlier.labels) > 0]
    spare = new[~np.isin(groups[new], groups[needed])]
    order = np.random.default_rng(examples.seed).permutation(groups.max() + 1)[groups[spare]]
    rows = spare[np.argsort(order, kind="stable")[: min(_UNREAD_ROWS, int(_UNREAD_SHARE * len(new)))]]
    if len(rows) < _FEWEST_UNREAD:
        return rows[:0], rows[:0]
    whole = new[np.isin(groups[new], groups[rows])]
    return rows, whole if len(whole) < len(new) else rows  # One group may be all that there is to learn from.


def _spread_as_before(
    head: Linear, before: np.ndarray, after: np.ndarray, known: np.ndarray, kind: TargetKind
) -> Linear:
    """The head, changed so that the logits that it gave `after` have the spread and the level of those `before`.

    Only the labels in the mask `known` were learnt before, so only those are compared.
    """

    def spread_and_level(logits: np.ndarray) -> tuple[float, np.ndarray]:
        centred, taken = kind.centred(logits[:, known])
        return float(np.sqrt(centred.var(axis=0).mean())), taken + centred.mean(axis=0)

    (old_spread, old_level), (new_spread, new_level) = spread_and_level(before), spread_and_level(after)
    factor = old_spread / new_spread if min(old_spread, new_spread) > _NO_SPREAD else 1.0
    bias = factor * head.bias
    bias[known] += old_level - factor * new_level
    return Linear(factor * dense(head.table), bias)


@dataclass(frozen=True, kw_only=True)
class FineTune(TextLearner):
    costly = True

    model: str = "intfloat/e5-small-v2"
    """A folder, a built-in encoder's name or alias, or a name on the Hugging Face hub."""
    epochs: float = 3.0
    """Passes over the rows. Under 1, that share of the rows is read once."""
    batch: int = 32
    """Texts a step."""
    rate: float = 5e-5
    """AdamW's highest learning rate."""
    frozen: int | None = None
    """How many of the lowest layers stay as they are; by default, a third. The embedding tables always do."""
    max_tokens: int = 256
    """The size of a window, if the encoder has that many positions."""
    windows: int = 8
    """The most windows that are read of one text."""

    def __post_init__(self) -> None:
        for name in ("epochs", "batch", "rate", "windows"):
            if getattr(self, name) <= 0:
                raise SettingError(f"{name} must be more than 0.")
        if self.max_tokens < _FEWEST_TOKENS or (self.frozen or 0) < 0:
            raise SettingError(f"max_tokens must be {_FEWEST_TOKENS} or more, and frozen must be 0 or more.")

    def check(self) -> None:
        self._files()

    def _files(self) -> tuple[EncoderFiles, graph.Config]:
        check_installed()
        files = locate(self.model)
        if not files.config:
            raise SettingError(
                f"The encoder {self.model} is a whole ONNX file, which cannot be fine-tuned. Choose a BERT, RoBERTa, "
                "XLM-R or MPNet with safetensors weights, such as intfloat/e5-small-v2."
            )
        if (self.frozen or 0) >= (depth := files.config["num_hidden_layers"]):
            raise SettingError(f"The encoder {self.model} has {depth} layers. Set frozen to less than that.")
        return files, files.config

    def fit(self, texts: pa.ChunkedArray, examples: Examples, choices: Sequence[int]) -> TextFit:
        return self._fit(texts, None, examples)

    def _fit(self, texts: pa.ChunkedArray, earlier: _Earlier | None, examples: Examples) -> TextFit:
        with checkpoints.removed_on_success():
            return threads.run_cancellable(partial(self._train, texts, earlier, examples))

    def _rows(self, examples: Examples, earlier: _Earlier | None, left_out: np.ndarray) -> np.ndarray:
        """The ascending rows to read. A share of the rows is drawn from each label, so that none is lost."""
        rows, random = np.setdiff1d(examples.rows, left_out), np.random.default_rng(examples.seed)
        new = random.permutation(np.setdiff1d(rows, earlier.rows) if earlier else rows)
        if self.epochs < 1:
            strata = examples.targets.take(new).strata()
            each = (new[strata == label] for label in np.unique(strata))
            new = np.concatenate([own[: int(np.ceil(len(own) * self.epochs))] for own in each])
        return np.union1d(new, random.permutation(earlier.rows)[: len(new)]) if earlier else np.sort(new)

    def _train(self, texts: pa.ChunkedArray, earlier: _Earlier | None, examples: Examples) -> TextFit:
        progress.advance("Loading the encoder")
        from wordprint.learners.finetune import loop
        from wordprint.learners.finetune.network import EncoderWithHead

        unread, left_out = _unread(examples, earlier) if earlier else (examples.rows[:0], examples.rows[:0])
        (files, config), rows = self._files(), self._rows(examples, earlier, left_out)
        size, depth = min(self.max_tokens, graph.most_tokens(config)), config["num_hidden_layers"]
        tokenizer = np.fromfile(files.tokenizer, np.uint8)
        reader = Windows(
            Embedding(tokenizer[:0], tokenizer, "mean", size, files.prefix, lower=files.lower), self.windows
        )

        def token_ids(rows: np.ndarray) -> list[np.ndarray]:
            return [reader.token_ids(text) for text in texts.take(arrays.numbers(rows)).to_pylist()]

        targets, weights = examples.targets.take(rows), examples.weights[rows]
        epochs, further_epochs = max(self.epochs, 1), max(self.epochs * _FURTHER, 1)
        held = (len(texts) - len(examples.rows)) / len(examples.rows)
        phase = loop.Phase(
            name="Learning the held-out rows" if earlier else "Fine-tuning",
            texts=token_ids(rows),
            targets=targets,
            sample_weight=weights / weights.mean(),
            new_labels=(targets.counts() > 0) & ~earlier.labels if earlier else np.ones(len(targets.labels), bool),
            epochs=further_epochs if earlier else epochs,
            batch=self.batch,
            rate=self.rate * _FURTHER if earlier else self.rate,
            seed=examples.seed,
            afterwards=0 if earlier else held * (2 * further_epochs / epochs + _SCORING_COST / self.epochs),
        )
        source = files.weights.resolve()
        checkpoint = checkpoints.path_for(
            (self, phase.seed, targets.labels, source, source.stat().st_mtime_ns, earlier and earlier.checkpoint.name),
            [targets.values, weights, *phase.texts],
        )
        with loop.torch_settings():
            frozen = depth // 3 if self.frozen is None else self.frozen
            network = EncoderWithHead(files, frozen, len(targets.labels), targets.multi_label)
            network.load_state_dict(earlier.weights if earlier else {}, strict=False)
            before = network.logits(token_ids(unread))
            loop.train(network, phase, checkpoint)
            head, after = network.scorer(), network.logits(token_ids(unread))
        if earlier and len(unread):
            head = _spread_as_before(head, before, after, earlier.labels, targets.kind)
        progress.advance("Turning the encoder into int8")
        built = graph.build_graph(config, network.encoder_weights(), reader.token_ids(graph.PROBE_TEXT)[0], [depth])
        extractor = replace(reader, encoder=replace(reader.encoder, graph=np.frombuffer(built, np.uint8)))
        finished = _Earlier(network.trained(), examples.rows, targets.counts() > 0, checkpoint)
        further = partial(self._fit, texts, finished) if held else None
        return TextFit(extractor, iter([head]), further)
