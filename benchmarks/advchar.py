"""AdvChar beside its paper and TextBugger: on DistilBERT, on linear models, and against the paper's two defences."""

from collections.abc import Iterator

import ghirbal
from benchmarks.harness import Figure, task
from ghirbal.attacks import Audit
from ghirbal.attacks.papers.advchar import LOOKALIKE_KINDS
from ghirbal.models import Model

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
POSTS = 100
# On DistilBERT. The linear models get LIME's default.
SAMPLES = 128
ATTACKS = ("advchar", "advchar-best", "textbugger")
PAPER = {
    "advchar": "72%, 1.68 characters, 17.8 queries, confidence 0.80, IoU about 0.75",
    "textbugger": "61%, 7.32 characters, 33.1 queries, confidence 0.90, IoU 0.36 or less",
}
TARGETS = {"advchar-best": "90%, 1.7 characters, IoU 0.75"}


def described(result: Audit, attack: str) -> str:
    found = result.to_dict()["attacks"][attack]
    parts = {
        "mean_characters": "{:.2f} characters",
        "mean_queries": "{:.1f} queries",
        "mean_explainer_queries": "{:,.0f} by the explainer",
        "wrong_label_confidence": "confidence {:.2f}",
        "mean_iou": "IoU {:.2f}",
        "iou_noise_floor": "noise floor {:.2f}",
    }
    known = [words.format(found[name]) for name, words in parts.items() if found[name]]
    return ", ".join([f"{found['success_rate']:.0%} of {found['attacked']}", *known])


def distilbert(model: Model, attack: str, edits: int | None = None) -> Figure:
    data = task("sst2", "test").take(range(POSTS))
    result = ghirbal.audit(model, data, attack, edits=edits, explainer="lime", explainer_samples=SAMPLES)
    name = f"DistilBERT, {attack}" + (f" with {edits} edits" if edits else "")
    return Figure(name, described(result, attack), PAPER.get(attack, ""), TARGETS.get(attack, ""))


def distilbert_controls(model: Model) -> Iterator[Figure]:
    data = task("sst2", "test").take(range(POSTS))
    unlimited = ghirbal.audit(model, data, "advchar", threshold=1, explainer_samples=SAMPLES)
    yield Figure("DistilBERT, advchar with no threshold", described(unlimited, "advchar"))
    exact = ghirbal.audit(model, data, "advchar-best", explainer="occlusion")
    yield Figure("DistilBERT, advchar-best by occlusion", described(exact, "advchar-best"), "", TARGETS["advchar-best"])


def linear(name: str) -> Iterator[Figure]:
    training, test = task(name, "train"), task(name, "test")
    model = ghirbal.train(training, defended=False)
    posts = test.take([row for row, label in enumerate(test.labels) if label in model.harmful_ or not model.harmful_])
    result = ghirbal.audit(model, posts, ATTACKS, explainer="lime", limit=POSTS)
    yield from (Figure(f"{name}, {attack}", described(result, attack)) for attack in ATTACKS)
    if name in ("sst2", "osact4"):
        defences = {
            "undefended": model,
            "sanitised": ghirbal.harden(model, training, wrap=True),
            "injected": ghirbal.harden(model, training, inject=LOOKALIKE_KINDS),
        }
        for defence, defended in defences.items():
            attacks = ghirbal.audit(defended, posts, ATTACKS[:2], limit=POSTS).to_dict()["attacks"]
            rates = ", ".join(f"{attack} {found['success_rate']:.0%}" for attack, found in attacks.items())
            quality = f"macro-F1 {100 * ghirbal.evaluate(defended, test).macro_f1:.1f}"
            yield Figure(f"{name}, {defence}", f"{rates}, {quality}", "25%" if defence == "injected" else "")


def run() -> Iterator[Figure]:
    model = ghirbal.load(DISTILBERT)
    yield from (distilbert(model, attack) for attack in ATTACKS)
    yield distilbert(model, "advchar-best", edits=10)
    yield from distilbert_controls(model)
    for name in ("sst2", "ag_news", "yahoo", "osact4"):
        yield from linear(name)
