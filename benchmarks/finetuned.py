"""A fine-tuned MiniLM as a peer: python -m benchmarks.finetuned DATA_DIR

It needs `pip install torch transformers`, best in an environment of its own, and does not need wordprint.
"""

import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks import pages
from benchmarks.sets import Rows, percent, rows

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = {"questions/train.csv": 4, "banking77/train_10shot.csv": 12}
BATCH, BATCHES_SORTED = 16, 20


def batches(lengths: torch.Tensor) -> list[torch.Tensor]:
    """Shuffled batches of texts of like length. In plain random batches two thirds of the work goes to padding."""
    runs = torch.randperm(len(lengths)).split(BATCH * BATCHES_SORTED)
    found = [batch for run in runs for batch in run[lengths[run].argsort()].split(BATCH)]
    return [found[place] for place in torch.randperm(len(found))]


def fine_tune(train: Rows, test: Rows, epochs: int) -> tuple[float, float]:
    """Accuracy and training seconds. Every weight is trained, under a linear head on the mean of the tokens."""
    torch.manual_seed(0)
    tokenizer, body, names = (
        AutoTokenizer.from_pretrained(ENCODER),
        AutoModel.from_pretrained(ENCODER),
        sorted(set(train.labels)),
    )
    head, targets = (
        torch.nn.Linear(body.config.hidden_size, len(names)),
        torch.tensor([names.index(it) for it in train.labels]),
    )

    def logits(texts: list[str]) -> torch.Tensor:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")
        mask = batch["attention_mask"][..., None]
        return head((body(**batch).last_hidden_state * mask).sum(1) / mask.sum(1))

    optimiser = torch.optim.AdamW(
        [{"params": body.parameters(), "lr": 5e-5}, {"params": head.parameters(), "lr": 5e-3}], fused=True
    )
    steps = epochs * -(-len(targets) // BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / steps, (steps - step) / (0.9 * steps))
    )
    started = time.perf_counter()
    body.train()
    lengths = torch.tensor([len(text) for text in train.texts])
    for _ in range(epochs):
        for batch in batches(lengths):
            torch.nn.functional.cross_entropy(logits([train.texts[row] for row in batch]), targets[batch]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    seconds = time.perf_counter() - started
    body.eval()
    with torch.no_grad():
        given = torch.cat([logits(test.texts[start : start + 32]).argmax(1) for start in range(0, len(test.texts), 32)])
    return test.accuracy([names[number] for number in given]), seconds


def main(data: Path) -> None:
    torch.set_num_threads(2)
    table = []
    for name, epochs in EPOCHS.items():
        accuracy, seconds = fine_tune(rows(data / name), rows((data / name).with_name("test.csv")), epochs)
        table.append([name.removesuffix(".csv").removesuffix("/train"), epochs, percent(accuracy), f"{seconds:.0f}"])
    pages.fill("accuracy", "finetuned", ["Set", "Epochs", "Accuracy", "Training, s"], table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
