"""The slow questions about a post: which words gave its label, and whether a disguise changes it."""

from functools import partial
from random import Random

import numpy as np

from ghirbal.attacks import Edit, apply_edits, disguise, to_arabizi, to_dotless
from ghirbal.explainers import explain, explain_many
from ghirbal.explainers.display import direction
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.schemas import Disguised, Explained

KINDS = (
    "spaced", "stretched", "numbered", "visual", "phonetic", "keyboard", "homoglyphs", "emoji", "diacritics",
    "tatweel", "invisible", "lookalikes",
)  # fmt: skip
_DISGUISED_WORDS = 3


def explained(classifier: Classifier, texts: list[str], method: str) -> list[Explained]:
    results = classifier(texts)
    for result, masked in zip(results, classifier.mask(texts), strict=True):
        result["masked"] = masked
    return [
        Explained(
            **result,
            method=method,
            words=found.words,
            spans=found.spans,
            weights=found.of(result["label"]).weights.tolist(),
            harm_weights=None if found.harm_weights is None else found.harm_weights.tolist(),
            base=found.of(result["label"]).base,
            direction=direction(found.text),
        )
        for result, found in zip(results, explain_many(classifier.model, texts, method), strict=True)
    ]


def disguised(classifier: Classifier, text: str, seed: int) -> list[Disguised]:
    """Each kind of disguise on the words that weigh most, then the whole post in two other scripts."""
    found, rng = explain(classifier.model, text, "occlusion"), Random(seed)
    spans = [found.spans[at] for at in sorted(np.argsort(-found.weights, kind="stable")[:_DISGUISED_WORDS])]
    versions = {}
    for kind in KINDS:
        rewrite = partial(disguise, rng=rng, kinds=(kind,))
        versions[kind] = apply_edits(text, [Edit(start, end, rewrite(text[start:end])) for start, end in spans])
    versions |= {"dotless": to_dotless(text), "arabizi": to_arabizi(text, rng)}
    changed = {kind: version for kind, version in versions.items() if version != text}
    return [
        Disguised(**result, kind=kind, text=version, direction=direction(version))
        for (kind, version), result in zip(changed.items(), classifier(list(changed.values())), strict=True)
    ]
