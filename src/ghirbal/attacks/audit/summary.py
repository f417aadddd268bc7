"""An audit's figures, computed from its examples alone."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from ghirbal.attacks.attack import FAMILIES, NO_CAP
from ghirbal.attacks.audit.example import FORMAT, OUTCOMES, Example
from ghirbal.attacks.audit.sanity import warnings_for
from ghirbal.attacks.audit.stealth import Overlap

Figures = dict[str, Any]


def summarise(settings: Figures, logged: list[Example]) -> Figures:
    attacks = settings["attacks"]
    families = {family: [name for name in attacks if attacks[name]["family"] == family] for family in FAMILIES}
    summary = {
        "format": FORMAT,
        "settings": settings,
        "attacks": {name: {"family": attacks[name]["family"]} | _figures(settings, logged, [name]) for name in attacks},
        "families": {
            family: {"description": FAMILIES[family], "attacks": names} | _figures(settings, logged, names)
            for family, names in families.items()
            if names
        },
        "worst_case": _figures(settings, logged, list(attacks)),
    }
    return summary | {"warnings": warnings_for(summary)}


def worst_per_post(examples: Iterable[Example]) -> list[Example]:
    """For each post, the success with the fewest edits if there is one, with the queries of all its attacks."""
    by_post = defaultdict(list)
    for example in examples:
        by_post[example.id].append(example)
    return [tried[0] if len(tried) == 1 else _worst(tried) for tried in by_post.values()]


def is_similar(example: Example, floor: float) -> bool:
    """Whether it is a success that stays at or above the similarity floor."""
    return example.cosine is not None and example.cosine >= floor


def _worst(tried: list[Example]) -> Example:
    # Where none succeeded, the longest search has the last word.
    worst = min(tried, key=lambda example: (not example.fooled, example.edits, -example.queries))
    unguarded = worst.unguarded or next((example.unguarded for example in tried if example.unguarded), None)
    return replace(worst, queries=sum(example.queries for example in tried), unguarded=unguarded)


def _figures(settings: Figures, logged: list[Example], names: Sequence[str]) -> Figures:
    attacks, harmful = [settings["attacks"][name] for name in names], settings["harmful"]
    examples = worst_per_post(example for example in logged if example.attack in names)
    edits = max(attack["edits"] for attack in attacks)
    edits = max([1, *(example.edits for example in examples)]) if edits == NO_CAP else edits
    floor = (settings.get("similarity") or {}).get("floor", math.inf)
    similar = {one.id for one in logged if one.attack in names and is_similar(one, floor)}
    unguarded = any(attack["unguarded"] or not attack["guard"] for attack in attacks)
    sides = {
        "evasion": [example for example in examples if example.label in harmful],
        "false_accusation": [example for example in examples if example.label not in harmful],
    }
    by_side = {
        side: _rates(_crossing(posts, harmful), edits, unguarded, similar) if harmful else None
        for side, posts in sides.items()
    }
    # A report's few examples may be explained in an audit that had no explainer; they make no mean.
    overlap = Overlap.logged(examples) if settings.get("explainer") else Overlap()
    return _rates(examples, edits, unguarded, similar) | overlap._asdict() | by_side


def _crossing(examples: list[Example], harmful: Sequence[str]) -> list[Example]:
    """A targeted attack may move a post between two harmful classes, which neither evades nor accuses."""
    return [
        replace(example, outcome="resisted")
        if example.fooled and (example.label in harmful) == (example.adversarial_label in harmful)
        else example
        for example in examples
    ]


def _rates(examples: list[Example], budget: int, unguarded: bool, similar: set[int]) -> Figures:
    outcomes = Counter(example.outcome for example in examples)
    attacked = [example for example in examples if example.outcome != "already_wrong"]
    fooled = [example for example in attacked if example.fooled]
    without_guard = sum(example.fooled or example.unguarded is not None for example in attacked)
    sizes = sorted(example.edits for example in fooled)
    return {
        "posts": len(examples),
        "attacked": len(attacked),
        "fooled": len(fooled),
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
        "accuracy_before": _share(len(attacked), len(examples)),
        "accuracy_after": _share(len(attacked) - len(fooled), len(examples)),
        "success_rate": _share(len(fooled), len(attacked)),
        "unguarded_success_rate": _share(without_guard, len(attacked)) if unguarded else None,
        "similar_success_rate": _share(sum(example.id in similar for example in fooled), len(attacked)),
        "curve": [_share(bisect_right(sizes, edits), len(attacked)) for edits in range(budget + 1)],
        "mean_edits": _mean(example.edits for example in fooled),
        "mean_queries": _mean(example.queries for example in attacked),
        "mean_explainer_queries": _mean(example.extra.get("explainer_queries") for example in attacked),
        "mean_characters": _mean(round(one.perturbation * len(one.text)) for one in fooled if one.perturbation),
        "perturbation_rate": _mean(example.perturbation for example in fooled),
        "mean_cosine": _mean(example.cosine for example in fooled),
        "mean_angular": _mean(example.angular for example in fooled),
        "wrong_label_confidence": _mean(example.confidence for example in fooled),
    }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
