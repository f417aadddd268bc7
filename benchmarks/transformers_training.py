"""Fine-tuning `minilm` on osact4, against a stock `Trainer` with dynamic padding."""

import time
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.harness import Figure, task
from ghirbal.models import create

# The Trainer is timed on this many of its random batches, after one to warm up, and scaled to an epoch.
_STEPS = 10
_BATCH = 32


def trainer_seconds_a_post() -> float:
    import transformers

    from ghirbal.estimators.transformer.estimator import encoder_folder

    data, folder, ends = task("osact4", "train"), encoder_folder("minilm"), []
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    rows = [
        {**tokenizer(text, truncation=True, max_length=128), "label": int(label == "offensive")}
        for text, label in zip(data.texts, data.labels, strict=True)
    ]

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            ends.append(time.perf_counter())

    with TemporaryDirectory() as scratch:
        settings = {"max_steps": _STEPS + 1, "per_device_train_batch_size": _BATCH, "learning_rate": 1e-4}
        arguments = transformers.TrainingArguments(scratch, save_strategy="no", disable_tqdm=True, **settings)
        module = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        collator = transformers.DataCollatorWithPadding(tokenizer)
        trainer = transformers.Trainer(module, arguments, collator, rows, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return float(np.diff(ends).mean()) / _BATCH


def run() -> Iterator[Figure]:
    train, test = task("osact4", "train"), task("osact4", "test")
    model = create("transformer", encoder="minilm")
    model.learn(training := model.start(train.texts, train.labels))
    ours, peer = (
        median(record["seconds"] for record in model.history_),
        trainer_seconds_a_post() * len(training.split()[0]),
    )
    yield Figure("seconds an epoch", f"{ours:.0f} ({peer / ours:.1f}x)", f"{peer:.0f}", "2x")
    yield Figure("macro-F1", f"{100 * f1_score(test.labels, model.predict(test.texts), average='macro'):.1f}", "", "85")
