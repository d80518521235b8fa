"""SetFit and a plain transformers fine-tune, as peers: python -m benchmarks.finetuned DATA_DIR

It needs `pip install setfit accelerate`, best in an environment of its own, and does not need wordprint.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import setfit
import torch
import transformers
from datasets import Dataset

from benchmarks import pages
from benchmarks.sets import Rows, percent, rows

ENCODER, BATCH, MAX_TOKENS = "sentence-transformers/all-MiniLM-L6-v2", 16, 128
# For each set, the plain fine-tune's epochs and SetFit's `num_iterations`, which is half its pairs for each text.
SETS = {"questions/train.csv": (4, 1), "banking77/train_10shot.csv": (20, 5)}
HEADER = ["Set", "Peer", "Length", "Accuracy", "Training, CPU s"]
BFLOAT16 = any(torch.cpu.get_capabilities().get(each) for each in ("avx512_bf16", "amx_bf16"))

Predict = Callable[[list[str]], list[str]]


def plain(train: Rows, epochs: int, folder: str) -> Predict:
    """`AutoModelForSequenceClassification` under `Trainer`, with batches of like length."""
    names, tokenizer = sorted(set(train.labels)), transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        ENCODER, num_labels=len(names), attn_implementation="eager"
    )
    columns = {**tokenizer(train.texts, truncation=True, max_length=MAX_TOKENS)}
    arguments = transformers.TrainingArguments(
        folder,
        num_train_epochs=epochs,
        per_device_train_batch_size=BATCH,
        learning_rate=1e-4,
        warmup_steps=0.1,
        train_sampling_strategy="group_by_length",
        use_cpu=True,
        bf16=BFLOAT16,
        save_strategy="no",
        disable_tqdm=True,
    )
    dataset = Dataset.from_dict(columns | {"label": [names.index(label) for label in train.labels]})
    transformers.Trainer(model, arguments, train_dataset=dataset, processing_class=tokenizer).train()
    classify = transformers.pipeline("text-classification", model.eval(), tokenizer=tokenizer, device="cpu")
    return lambda texts: [names[model.config.label2id[it["label"]]] for it in classify(texts, truncation=True)]


def contrastive(train: Rows, iterations: int, folder: str) -> Predict:
    """SetFit: one epoch on pairs of texts, and then its logistic regression."""
    model = setfit.SetFitModel.from_pretrained(ENCODER, device="cpu")
    model.model_body[0].auto_model.set_attn_implementation("eager")
    arguments = setfit.TrainingArguments(
        folder, batch_size=BATCH, num_iterations=iterations, save_strategy="no", report_to="none"
    )
    dataset = Dataset.from_dict({"text": train.texts, "label": train.labels})
    with torch.autocast("cpu", torch.bfloat16, enabled=BFLOAT16, cache_enabled=False):
        setfit.Trainer(model=model, args=arguments, train_dataset=dataset).train()
    return lambda texts: list(model.predict(texts))


def measured(data: Path, name: str, peer: str) -> list[str]:
    train, test = rows(data / name), rows((data / name).with_name("test.csv"))
    fit, length, unit = (
        (contrastive, SETS[name][1], "iteration") if peer == "SetFit" else (plain, SETS[name][0], "epoch")
    )
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    transformers.set_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        start, predict = time.process_time(), fit(train, length, folder)
    seconds, accuracy = time.process_time() - start, test.accuracy(predict(test.texts))
    title = name.removesuffix(".csv").removesuffix("/train")
    return [title, peer, f"{length} {unit}{'s' * (length > 1)}", percent(accuracy), f"{seconds:.0f}"]


def main(data: Path) -> None:
    table = [measured(data, name, peer) for name in SETS for peer in ("transformers", "SetFit")]
    pages.fill("best", "peers", HEADER, table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
