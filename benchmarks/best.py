"""`--recipe best`, and what int8 costs it: python -m benchmarks.best DATA_DIR

It needs the finetune extra and takes hours, so `make bench` leaves it out.
"""

import os
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

import wordprint
from benchmarks import measure, pages
from benchmarks.sets import percent, rows
from wordprint.features.encoders.files import locate
from wordprint.learners.finetune import checkpoints
from wordprint.learners.finetune.network import EncoderWithHead
from wordprint.text import buffers, cleaning
from wordprint.training.choice.best import MEMBER

SETS = ("sst2", "questions", "tweets/arabic", "tweets/french", "tweets/german", "spooky", "banking77")
HEADER = ["Set", "Encoder", "Epochs", "Score", "Estimate", "Calibration error", "Training, CPU min", "Model, MB"]
INT8_SETS = ("sst2", "questions")
INT8_HEADER = ["Set", "In PyTorch", "In int8", "Answers that differ"]


def train(data: Path, name: str, path: Path) -> float:
    """Run the command on one thread, and return its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    measure.process(
        [*measure.WORDPRINT, "train", data / name / "train.csv", "--recipe", "best", "--threads", 1, "-o", path]
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def scored(data: Path, name: str, path: Path, seconds: float) -> list[str]:
    model, macro = wordprint.load(path), name.startswith("tweets")
    learner, result = model.recipe.learners[MEMBER], model.evaluate(data / name / "test.csv")
    score, estimate = (percent(it.macro_f1 if macro else it.accuracy) for it in (result, model.summary.estimate))
    chosen = [name + " (macro-F1)" * macro, Path(learner.model).name, f"{learner.epochs:g}"]
    costs = [f"{seconds / 60:.0f}", f"{path.stat().st_size / 1e6:.0f}"]
    return [*chosen, f"**{score}**", estimate, f"{result.ece:.3f}", *costs]


def int8_loss(data: Path, name: str, model: wordprint.Model, checkpoint: Path) -> list[str]:
    """The fine-tuned member alone on the test file: as it was trained, and as the model holds it."""
    test, (member,) = rows(data / name / "test.csv"), (it for it in model.ensemble.members if MEMBER in it.learners)
    fitted = model.ensemble.extractors[member.blocks[0].extractor_index]
    texts = cleaning.clean(buffers.from_strings(test.texts), fitted.clean)
    quantised = member.scorer.scores(fitted.extractor.extract(texts).matrix).argmax(axis=1)
    network = EncoderWithHead(locate(model.recipe.learners[MEMBER].model), 0, len(model.labels), False)
    network.load_state_dict(torch.load(checkpoint)["weights"], strict=False)
    exact = network.logits([fitted.extractor.token_ids(text) for text in texts.to_pylist()]).argmax(axis=1)
    accuracies = (percent(test.accuracy([model.labels[at] for at in each])) for each in (exact, quantised))
    return [name, *accuracies, f"{np.count_nonzero(exact != quantised)} of {len(exact):,}"]


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"], path = folder, Path(folder, "model.wordprint")
        pages.fill("best", "best", HEADER, [scored(data, name, path, train(data, name, path)) for name in SETS])
        table = []
        for name in INT8_SETS:
            with checkpoints.removed_on_success():  # Until this ends, the last checkpoint has the exact weights.
                model = wordprint.train(data / name / "train.csv", recipe="best")
                table.append(int8_loss(data, name, model, max(Path(folder).rglob("*.pt"), key=os.path.getmtime)))
        pages.fill("best", "int8", INT8_HEADER, table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
