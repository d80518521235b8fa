"""The steps of fine-tuning. Their order is fixed beforehand, so a run that is resumed ends as an unbroken one does."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordprint.corpus.targets import Targets
from wordprint.errors import SettingError
from wordprint.learners.finetune.network import EncoderWithHead, parts_that_fit
from wordprint.runtime import progress, threads
from wordprint.runtime.files import replacing
from wordprint.runtime.wording import counted

_WARM_UP, _HEAD_RATE, _LARGEST_GRADIENT = 0.1, 3e-3, 1.0  # These are customary values, and were not tuned.
_BATCHES_SORTED = 32  # Texts are sorted by length within this many batches, so that little work goes to padding.
# The linear probe reads about this many rows or tokens, whichever is less, but this many rows of each label.
_PROBE_ROWS, _PROBE_TOKENS, _PROBE_ROWS_A_LABEL = 1000, 16_000, 5
_TIMED_STEPS = 4  # The time that is announced is measured on this many steps, after one to warm up.
_SECONDS_BETWEEN_CHECKPOINTS = 300


@dataclass(frozen=True, eq=False)
class Phase:
    """One run of the optimiser, over which the rate rises and then falls to 0."""

    name: str
    texts: list[np.ndarray]
    """Each is token ids, of windows by tokens."""
    targets: Targets
    sample_weight: np.ndarray
    new_labels: np.ndarray
    """A mask of the labels whose head is still to be started."""
    epochs: float
    batch: int
    rate: float
    seed: int
    afterwards: float
    """The work that will follow, as a multiple of this phase's. It counts towards the time that is shown."""

    def batches(self) -> list[np.ndarray]:
        random, sizes, found = np.random.default_rng(self.seed), np.array([text.size for text in self.texts]), []
        for epoch in range(int(np.ceil(self.epochs))):
            rows = random.permutation(len(sizes))[: int(np.ceil(len(sizes) * (self.epochs - epoch)))]
            runs = np.array_split(rows, -(-len(rows) // (self.batch * _BATCHES_SORTED)))
            by_length = (run[np.argsort(sizes[run], kind="stable")] for run in runs)
            batches = [batch for run in by_length for batch in np.array_split(run, -(-len(run) // self.batch))]
            found += [batches[place] for place in random.permutation(len(batches))]
        return found


@contextmanager
def torch_settings() -> Iterator[None]:
    """For a thread of its own, since the treatment of denormal numbers, which are very slow, stays with the thread."""
    before = torch.get_num_threads()
    torch.set_flush_denormal(True)
    torch.set_num_threads(threads.count())
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _start_head(network: EncoderWithHead, phase: Phase) -> None:
    """Fit the head on a sample that has rows of every label, weighted so that the labels keep their shares."""
    strata, random = phase.targets.strata(), np.random.default_rng(phase.seed)
    size = min(_PROBE_ROWS, _PROBE_TOKENS / np.mean([text.size for text in phase.texts]))
    counts = np.bincount(strata)
    quotas = np.minimum(np.maximum(counts * size // len(strata), _PROBE_ROWS_A_LABEL), counts).astype(int)
    drawn = [random.permutation(np.flatnonzero(strata == label))[:quota] for label, quota in enumerate(quotas)]
    parts, embeddings = list(parts_that_fit(phase.texts, np.concatenate(drawn))), []
    for done, part in enumerate(parts):
        progress.advance("Fitting a linear probe", done, len(parts))
        with torch.no_grad():
            embeddings.append(network.embed([phase.texts[row] for row in part]))
    rows = np.concatenate(parts)
    weights = phase.sample_weight[rows] * counts[strata[rows]] / quotas[strata[rows]]
    network.probe(torch.cat(embeddings), phase.targets.values[rows], weights / weights.mean(), phase.new_labels)


def _save(path: Path, step: int, network: EncoderWithHead, optimizer: torch.optim.Optimizer | None) -> bool:
    state = {"step": step, "weights": network.trained(), "optimizer": optimizer and optimizer.state_dict()}
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(state, file)
    except (OSError, RuntimeError, SettingError):
        progress.announce(f"{path.parent} cannot be written, so this run cannot be resumed. XDG_CACHE_HOME moves it.")
        return False
    return True


def _saved(path: Path) -> dict[str, Any] | None:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # A missing or damaged file can raise anything, and starting again gives the same weights.
        return None


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 120 else f"{minutes / 60:.1f} hours"


def _step(network: EncoderWithHead, optimizer: torch.optim.Optimizer, phase: Phase, batch: np.ndarray) -> None:
    optimizer.zero_grad()
    for part in parts_that_fit(phase.texts, batch):
        embeddings = network.embed([phase.texts[row] for row in part])
        network.loss(embeddings, phase.targets.values[part], phase.sample_weight[part] / len(batch)).backward()
    if not torch.nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT, foreach=True).isfinite():
        raise SettingError(f"Fine-tuning diverged at a rate of {phase.rate:g}. Lower the rate in the recipe.")
    optimizer.step()


def train(network: EncoderWithHead, phase: Phase, checkpoint: Path) -> None:
    """Run the phase, or what is left of it after the checkpoint, which is also written if the job is abandoned."""
    body = [each for each in network.body.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW([{"params": body}, {"params": [network.weight, network.bias]}], fused=True)
    batches, step = phase.batches(), 0
    if state := _saved(checkpoint):
        step = state["step"]
        network.load_state_dict(state["weights"], strict=False)
        if step == len(batches):
            return
        optimizer.load_state_dict(state["optimizer"])
        progress.announce(f"{phase.name} resumes at step {step + 1:,} of {len(batches):,}.")
    elif phase.new_labels.any():
        _start_head(network, phase)
    del state
    tokens = np.cumsum([0, *(sum(phase.texts[row].size for row in batch) for batch in batches)])
    timed_from, stage, started, saved = step + 1, phase.name, time.monotonic(), time.monotonic()
    try:
        while step < len(batches):
            progress.advance(stage, step, len(batches))
            factor = min((step + 1) / _WARM_UP, (len(batches) - step) / (1 - _WARM_UP), len(batches)) / len(batches)
            for group, rate in zip(optimizer.param_groups, (phase.rate, _HEAD_RATE), strict=True):
                group["lr"] = rate * factor
            _step(network, optimizer, phase, batches[step])
            step, now = step + 1, time.monotonic()
            if step == timed_from:
                started = now
            elif step >= timed_from + _TIMED_STEPS:
                pace = (now - started) / (tokens[step] - tokens[timed_from])
                left = _duration(pace * (tokens[-1] * (1 + phase.afterwards) - tokens[step]))
                if stage == phase.name and phase.afterwards:
                    progress.announce(
                        f"{phase.name} on the {'CPU' if network.device.type == 'cpu' else 'GPU'} will take about "
                        f"{left}. After Ctrl-C, the same command resumes it."
                    )
                stage = f"{phase.name}, {left} left"
            if now - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                saved = now if _save(checkpoint, step, network, optimizer) else np.inf
    except (CancelledError, KeyboardInterrupt):
        if _save(checkpoint, step, network, optimizer):
            progress.announce(f"{phase.name} stopped after step {step:,} of {len(batches):,}. Run again to resume.")
        raise
    optimizer.zero_grad()
    _save(checkpoint, step, network, None)  # The rest of training can be interrupted too.
