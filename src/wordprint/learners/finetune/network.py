"""A pretrained encoder under a linear head, in PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import logging

from wordprint.features.encoders.files import EncoderFiles
from wordprint.learners.linear.scorer import Linear
from wordprint.runtime import threads

_TOKENS_AT_ONCE = 2048  # A base-sized encoder keeps about 1 GB for the backward pass over this many.
# The L2 penalties of the linear probe. They were set by judgement: the bias's only keeps an absent label's finite.
_WEIGHT_PENALTY, _BIAS_PENALTY, _PROBE_ITERATIONS = 0.25, 0.01, 60


def _device() -> tuple[torch.device, bool]:
    """Where to train, and whether it multiplies in bfloat16 natively. A CPU that does is four times as fast in it."""
    if torch.cuda.is_available():
        return torch.device("cuda"), torch.cuda.is_bf16_supported(including_emulation=False)
    if torch.backends.mps.is_available():
        return torch.device("mps"), False
    return torch.device("cpu"), any(torch.cpu.get_capabilities().get(each) for each in ("avx512_bf16", "amx_bf16"))


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers prints a progress bar and a table of unused weights as it loads a model."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def parts_that_fit(texts: Sequence[np.ndarray], rows: np.ndarray) -> Iterator[np.ndarray]:
    """The rows, by length, in parts that are small enough to run at once. A text is an array of windows by tokens."""
    part: list[int] = []
    windows = 0
    for row in sorted(rows.tolist(), key=lambda row: texts[row].shape[1]):
        windows += len(texts[row])
        if part and windows * texts[row].shape[1] > _TOKENS_AT_ONCE:
            yield np.array(part)
            part, windows = [], len(texts[row])
        part.append(row)
    yield np.array(part)


class EncoderWithHead(torch.nn.Module):
    """logits = weight @ (scale * (mean of the last layer - centre)) + bias. It stays in eval mode: no dropout."""

    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, files: EncoderFiles, frozen: int, labels: int, multi_label: bool) -> None:
        """The embedding tables and the lowest `frozen` layers are not trained, and so need no backward pass."""
        super().__init__()
        with _quiet():
            self.body = AutoModel.from_pretrained(
                files.weights.parent,
                add_pooling_layer=False,
                attn_implementation="eager",  # On a CPU it is three times as fast as the fused kernel on short texts.
                dtype=torch.float32,
                local_files_only=True,
            )
        self.body.requires_grad_(False)
        self.body.encoder.layer[frozen:].requires_grad_(True)
        width = self.body.config.hidden_size
        self.weight, self.bias = torch.nn.Parameter(torch.zeros(labels, width)), torch.nn.Parameter(torch.zeros(labels))
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(()))
        self.multi_label, (self.device, self.bfloat16) = multi_label, _device()
        self.to(self.device).eval()

    def embed(self, texts: Sequence[np.ndarray]) -> torch.Tensor:
        """The mean of the last layer over each text's windows and tokens."""
        threads.stop_if_abandoned()
        shape = sum(map(len, texts)), max(text.shape[1] for text in texts)
        ids, mask = np.full(shape, self.body.config.pad_token_id or 0, np.int64), np.zeros(shape, np.float32)
        shares, first = np.zeros((len(texts), shape[0]), np.float32), 0
        for place, text in enumerate(texts):
            windows = slice(first, first := first + len(text))
            ids[windows, : text.shape[1]], mask[windows, : text.shape[1]] = text, 1
            shares[place, windows] = 1 / text.size
        tokens, present = self.tensor(ids), self.tensor(mask)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            states = self.body(input_ids=tokens, attention_mask=present.long()).last_hidden_state
        return self.tensor(shares) @ (states.float() * present[..., None]).sum(1)

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, device=self.device)

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return functional.linear((embeddings - self.centre) * self.scale, self.weight, self.bias)

    @torch.no_grad()
    def logits(self, texts: Sequence[np.ndarray]) -> np.ndarray:
        found = np.zeros((len(texts), len(self.bias)), np.float32)
        for part in parts_that_fit(texts, np.arange(len(texts))) if texts else ():
            found[part] = self(self.embed([texts[row] for row in part])).cpu().numpy()
        return found

    def loss(self, embeddings: torch.Tensor, truth: np.ndarray, sample_weight: np.ndarray) -> torch.Tensor:
        """The weighted sum of the rows' log losses."""
        logits, wanted = self(embeddings), self.tensor(truth)
        if self.multi_label:
            losses = functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="none").sum(1)
        else:
            losses = functional.cross_entropy(logits, wanted.long(), reduction="none")
        return losses @ self.tensor(sample_weight.astype(np.float32))

    def probe(self, embeddings: torch.Tensor, truth: np.ndarray, sample_weight: np.ndarray, labels: np.ndarray) -> None:
        """Fit the head of the labels in this mask by logistic regression, with the encoder held as it is.

        A random head would distort the encoder in the first steps (Kumar and others, 2022).
        """
        if labels.all():
            self.centre.copy_(embeddings.mean(0))
            self.scale.copy_((embeddings - self.centre).square().sum(1).mean().clamp(1e-4).rsqrt())
        optimizer = torch.optim.LBFGS(
            [self.weight, self.bias], max_iter=_PROBE_ITERATIONS, history_size=10, line_search_fn="strong_wolfe"
        )
        fixed = self.tensor(~labels)

        def objective() -> torch.Tensor:
            optimizer.zero_grad()
            penalty = _WEIGHT_PENALTY * self.weight.square().sum() + _BIAS_PENALTY * self.bias.square().sum()
            total = self.loss(embeddings, truth, sample_weight) + penalty / 2
            total.backward()
            for parameter in (self.weight, self.bias):
                assert parameter.grad is not None
                parameter.grad[fixed] = 0
            return total.detach()

        optimizer.step(objective)
        optimizer.zero_grad()

    def trained(self) -> dict[str, torch.Tensor]:
        """All that differs from the pretrained encoder. `load_state_dict` takes it, with `strict=False`."""
        changed = {name: each for name, each in self.named_parameters() if each.requires_grad}
        return {name: each.detach() for name, each in (changed | {"centre": self.centre, "scale": self.scale}).items()}

    def encoder_weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self.body.state_dict().items()}

    def scorer(self) -> Linear:
        """The head, as a function of the plain mean of the last layer."""
        weight = (self.weight * self.scale).detach()
        return Linear(weight.T.contiguous().cpu().numpy(), (self.bias.detach() - weight @ self.centre).cpu().numpy())
