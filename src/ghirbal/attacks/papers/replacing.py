"""The search that word attacks share: replace words in order of their SHAP importance, keeping what helps."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ghirbal.attacks.attack import Post, Search, Steps
from ghirbal.disguises.edits import Draft, Edit
from ghirbal.explainers.masking import MASKINGS
from ghirbal.text import Token

_SAMPLES_A_WORD, _FEWEST_SAMPLES, _MOST_SAMPLES = 4, 16, 256


class Site(NamedTuple):
    """Some text that may be replaced, and a function that gives its replacements."""

    token: Token
    edits: Callable[[], Sequence[Edit]]


def by_shap(post: Post, sites: Sequence[Site]) -> Steps[list[Site]]:
    """Largest magnitude first. The sites are SHAP's players, and the rest of the post stays."""
    samples = int(min(max(_SAMPLES_A_WORD * len(sites), _FEWEST_SAMPLES), _MOST_SAMPLES, post.queries_left // 3))
    if len(sites) < 2 or samples < _FEWEST_SAMPLES:
        return list(sites)
    weighed = yield from MASKINGS["shap"].weigh(post.text, [site.token for site in sites], samples, post.editor.seed)
    importance = np.abs(weighed.weights[post.goal.wanted].sum(axis=0))
    return [sites[at] for at in np.argsort(-importance.round(9), kind="stable")]


def replace_in_turn(post: Post, sites: Sequence[Site], admits: Callable[[Draft], bool] | None = None) -> Search:
    """A site that comes again may get another replacement. A draft that `admits` refuses is dropped."""
    kept: dict[Token, Edit] = {}
    margin = post.margin
    for site in sites:
        others = [edit for token, edit in kept.items() if token != site.token]
        if len(others) == post.edits:
            continue
        base = reduce(Draft.plus, others, Draft(post.text))
        # With labels alone there is no telling what helps, so every site keeps a replacement.
        least = -np.inf if post.labels_only else margin
        if best := (yield from _best(post, list(map(base.plus, site.edits())), least, admits)):
            margin, kept[site.token] = best


def _best(
    post: Post, drafts: list[Draft], least: float, admits: Callable[[Draft], bool] | None
) -> Steps[tuple[float, Edit] | None]:
    # The model is quicker to ask than `admits`, so it is asked first, and only drafts that would help are judged.
    margins = yield from (post.score(draft.text for draft in drafts) if admits else post.attempt(drafts))
    if drafts:
        post.closest = post.closest or (post.margin, Draft(post.text))
    for margin, draft in sorted(zip(margins, drafts, strict=True), reverse=True):
        if margin > least and (admits is None or admits(draft)):
            if admits:
                yield from post.attempt([draft])
            return margin, draft.edits[-1]
    return None
