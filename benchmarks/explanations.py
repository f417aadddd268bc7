"""SHAP and LIME beside the `shap` and `lime` packages: seconds a post, and how faithful the top words are."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import ghirbal
from benchmarks.harness import SHARED, Figure, task, timed
from ghirbal.explainers import explain_many
from ghirbal.explainers.words import Masker, find_words, spans_of, spread
from ghirbal.models import Model, Scorer, create

TRANSFORMER = str(SHARED / "models" / "osact4-minilm")
TIMED_POSTS, TRANSFORMER_POSTS, LINEAR_POSTS = 8, 16, 100
LIME_SAMPLES = 1_000
REMOVED_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5)

# Spans of a text, and a row of weights for each class.
Pieces = tuple[list[tuple[int, int]], np.ndarray]


def offensive_posts(count: int, part: str = "test") -> list[str]:
    data = task("osact4", part)
    return [text for text, label in zip(data.texts, data.labels, strict=True) if label == "offensive"][:count]


def ours(model: Model, method: str, text: str) -> Pieces:
    found = ghirbal.explain(model, text, method)
    return found.spans, found.class_weights


def peer_shap(predict: Callable, tokenizer: object, text: str) -> Pieces:
    import shap

    masker = shap.maskers.Text(tokenizer)
    found = shap.Explainer(lambda texts: predict(list(map(str, texts))), masker)([text], silent=True)
    spans = list(masker.tokenizer(text, return_offsets_mapping=True)["offset_mapping"])
    return spans, found.values[0].T


def peer_lime(predict: Callable, text: str) -> Pieces:
    from lime.lime_text import LimeTextExplainer

    found = LimeTextExplainer(random_state=0).explain_instance(text, predict, (0, 1), None, 1_000, LIME_SAMPLES)
    indexed = found.domain_mapper.indexed_string
    places = [(word, int(start)) for word in range(indexed.num_words()) for start in indexed.string_position(word)]
    weights = [[dict(found.local_exp[label])[word] for word, _ in places] for label in (0, 1)]
    return [(start, start + len(indexed.word(word))) for word, start in places], np.array(weights)


def score_drop(model: Model, text: str, pieces: Pieces) -> float:
    """The mean fall in the label's probability when the top 10%, 20%, ... 50% of the words are removed."""
    words, scores = find_words(text, model.reader()), model.predict_proba([text])
    label = model.policy_.choose(scores)[0]
    weights, _ = spread(spans_of(words), pieces[0], pieces[1][label])
    ranks = np.argsort(np.argsort(-weights, kind="stable"))
    masks = np.array([ranks >= np.ceil(share * len(words)) for share in REMOVED_SHARES])
    return float(scores[0, label] - model.predict_proba(Masker(text, words)(masks))[:, label].mean())


def faithfulness(name: str, model: Model, tokenizer: object, posts: list[str]) -> Iterator[Figure]:
    """The packages are given Ghirbal's fast model here, so that every method explains the same scores."""
    scorer = Scorer(model)
    for method, peer in {"shap": partial(peer_shap, scorer, tokenizer), "lime": partial(peer_lime, scorer)}.items():
        own = np.array([score_drop(model, text, ours(model, method, text)) for text in posts])
        theirs = np.array([score_drop(model, text, peer(text)) for text in posts])
        lead = f"{np.mean(own - theirs):+.3f} ± {1.96 * np.std(own - theirs, ddof=1) / len(posts) ** 0.5:.3f}"
        measure = f"{method} on {name}: score drop, {len(posts)} posts"
        yield Figure(measure, f"{own.mean():.3f} ({lead})", f"{theirs.mean():.3f}", "as high")


def transformer_speed(method: str) -> Figure:
    """Each package runs as its users run it, on the float32 model in `transformers`."""
    import shap
    import torch
    from transformers import pipeline

    model, posts = ghirbal.load(TRANSFORMER), task("osact4", "test").texts[:TIMED_POSTS]
    classify = pipeline("text-classification", TRANSFORMER, top_k=None, dtype=torch.float32)

    def predict(texts: list[str]) -> np.ndarray:
        with torch.inference_mode():
            batches = [texts[start : start + 32] for start in range(0, len(texts), 32)]
            inputs = (classify.tokenizer(batch, padding=True, return_tensors="pt") for batch in batches)
            return torch.cat([classify.model(**batch).logits for batch in inputs]).softmax(1).numpy()

    peers = {"shap": lambda text: shap.Explainer(classify)([text], silent=True), "lime": partial(peer_lime, predict)}
    # The first post is a warm-up, and the two take turns so that they meet the same load.
    both = (partial(ours, model, method), peers[method])
    seconds = [[timed(partial(explain, text))[1] for explain in both] for text in ["هلا", *posts]]
    own, theirs = np.mean(seconds[1:], axis=0)
    return Figure(
        f"{method} on osact4-minilm: seconds a post", f"{own:.2f} ({theirs / own:.1f}x)", f"{theirs:.1f}", "5x"
    )


def linear_speed(model: Model) -> Iterator[Figure]:
    posts = task("osact4", "test").texts[:300]
    for method in ("shap", "lime", "occlusion"):
        ghirbal.explain(model, "يا هلا", method)
        alone = timed(lambda method=method: [ghirbal.explain(model, text, method) for text in posts])[1]
        together = timed(partial(explain_many, model, posts, method))[1]
        figure = f"{1000 * alone / len(posts):.1f} (as a file, {1000 * together / len(posts):.1f})"
        yield Figure(f"{method} on linear: milliseconds a post", figure, "", "under 10")


def linear() -> Iterator[Figure]:
    data = task("osact4", "train")
    model = create("linear").fit(data.texts, data.labels)
    yield from linear_speed(model)
    yield from faithfulness("linear", model, r"\W+", offensive_posts(LINEAR_POSTS))


def transformer_faithfulness() -> Iterator[Figure]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TRANSFORMER)
    yield from faithfulness("osact4-minilm", ghirbal.load(TRANSFORMER), tokenizer, offensive_posts(TRANSFORMER_POSTS))


def run() -> Iterator[Figure]:
    yield from linear()
    yield from map(transformer_speed, ("shap", "lime"))
    yield from transformer_faithfulness()
