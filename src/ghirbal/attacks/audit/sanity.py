"""Signs that an audit's figures say more about the audit than about the model."""

from collections.abc import Iterator
from typing import Any

_FEW_POSTS = 30
_SEARCHES = ("adaptive", "exhaustive")


def warnings_for(summary: dict[str, Any]) -> list[str]:
    attacked = summary["worst_case"]["attacked"]
    if not attacked:
        return ["The model labels no post correctly, so nothing was attacked. Check that the labels match its classes."]
    found = [f"Only {attacked} posts were attacked, so the rates are rough."] if attacked < _FEW_POSTS else []
    for name, figures in summary["attacks"].items():
        # A suite's other attacks are brief by design, and its search covers for them.
        if figures["attacked"] and (name in _SEARCHES or not summary["settings"].get("suite")):
            evasion = figures["evasion"]
            found += _budget_warnings(name, evasion if evasion and evasion["attacked"] else figures)
        if figures["attacked"] and name in _SEARCHES:
            found += _search_warnings(name, figures, summary["attacks"])
    return found


def _budget_warnings(name: str, figures: dict[str, Any]) -> Iterator[str]:
    for outcome, meaning in (
        ("nothing_to_edit", "found nothing to edit in {:.0%} of the posts, so its low success proves little"),
        ("out_of_budget", "ran out of queries on {:.0%} of the posts, so more queries may raise its success"),
    ):
        if (share := figures["outcomes"][outcome] / figures["attacked"]) > 0.5:
            yield f"{name} {meaning.format(share)}."


def _search_warnings(name: str, figures: dict[str, Any], attacks: dict[str, Any]) -> Iterator[str]:
    curve, held = figures["curve"], figures["attacked"] - figures["fooled"]
    if len(curve) > 3 and curve[-1] == curve[1] and held >= _FEW_POSTS / 3:
        yield (
            f"{name} does no better with {len(curve) - 1} edits than with one. "
            "The model's scores may be too flat or too noisy to guide a search, which is not robustness."
        )
    for other, rival in attacks.items():
        # Random edits have the search's own kinds, so any lead counts. Others may lead by a post or two by luck.
        luck = 0 if other == "random" else 2 + 0.02 * figures["attacked"]
        if other not in _SEARCHES and rival["family"] == "readable" and rival["fooled"] > figures["fooled"] + luck:
            yield (
                f"{other} edits fooled the model on more posts ({rival['fooled']}) than the {name} search "
                f"({figures['fooled']}), which includes them. The search is failing: trust the worst case."
            )
