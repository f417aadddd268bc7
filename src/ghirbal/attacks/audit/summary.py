"""An audit's figures, computed from its examples alone."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from ghirbal.attacks.attack import FAMILIES, NO_CAP
from ghirbal.attacks.audit.example import FORMAT, OUTCOMES, Example
from ghirbal.attacks.audit.sanity import warnings_for
from ghirbal.attacks.audit.stealth import Overlap
from ghirbal.disguises.kinds import kinds_of
from ghirbal.evaluation.wording import listed

Figures = dict[str, Any]


class Tally(NamedTuple):
    """The posts first labelled correctly, those of them that fooled the model, and how many would without the guard."""

    attacked: list[Example]
    fooled: list[Example]
    without_guard: int

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Tally:
        attacked = [example for example in examples if example.outcome != "already_wrong"]
        without_guard = sum(example.fooled or example.unguarded is not None for example in attacked)
        return cls(attacked, [example for example in attacked if example.fooled], without_guard)


def summarise(settings: Figures, logged: list[Example]) -> Figures:
    attacks = settings["attacks"]
    families = {family: [name for name in attacks if attacks[name]["family"] == family] for family in FAMILIES}
    summary = {
        "format": FORMAT,
        "settings": settings,
        "attacks": {name: {"family": attacks[name]["family"]} | _figures(settings, logged, [name]) for name in attacks},
        "families": {
            family: {"description": _description(settings, family, names), "attacks": names}
            | _figures(settings, logged, names)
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
    rates = partial(_rates, budget=edits, unguarded=unguarded, similar=similar)
    crossing = worst_per_post(example.by_side(harmful) for example in logged if example.attack in names)
    evading, accusing = ([one for one in crossing if (one.label in harmful) == side] for side in (True, False))
    categories = sorted({name for example in evading for name in example.categories})
    return rates([example.by_label() for example in examples]) | {
        **Overlap.logged(examples)._asdict(),
        "evasion": rates(evading) if harmful else None,
        "false_accusation": rates(accusing) if harmful else None,
        "categories": {name: rates([one for one in evading if name in one.categories]) for name in categories},
    }


def covers_family(settings: Figures, family: str) -> bool:
    """Whether the attacks that were run can speak for the whole family: one kind of edit, or a random try, cannot."""
    kinds = set(kinds_of(family))
    searches = (attack for name, attack in settings["attacks"].items() if name != "random")
    return any(kinds <= set(attack.get("kinds", ())) for attack in searches) if kinds else bool(settings.get("suite"))


def _description(settings: Figures, family: str, names: list[str]) -> str:
    return FAMILIES[family] if covers_family(settings, family) else listed(names)


def _rates(examples: list[Example], budget: int, unguarded: bool, similar: set[int]) -> Figures:
    outcomes = Counter(example.outcome for example in examples)
    attacked, fooled, without_guard = Tally.of(examples)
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
