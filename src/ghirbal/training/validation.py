"""What a newly trained model's thresholds rest on, in figures and in words."""

import math

import numpy as np

from ghirbal.estimators.examples import Training
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.models import Model
from ghirbal.models.policy import Validation
from ghirbal.progress import log


def validation_of(model: Model, training: Training) -> Validation | None:
    if model.held_out_ is None or not len(model.held_out_.rows):
        return None
    (rows, logits), policy = model.held_out_, model.policy_
    labels, chosen = training.labels[rows], policy.choose(policy.probabilities(logits))
    return Validation(len(rows), int((~np.isin(labels, policy.harmful)).sum()), macro_f1(labels, chosen))


def validation_lines(model: Model) -> list[str]:
    found, policy = model.validation_, model.policy_
    if found is None:
        return []
    lines = [
        f"Validation: macro-F1 {found.macro_f1:.1%} on {found.posts:,} held-out posts, which also set the thresholds"
    ]
    if policy.harmful:
        review = "what is labelled harmful" + (
            f" or has a risk above {policy.review_above:.3f}" * (policy.review_above < 1)
        )
        block = f"block above {policy.block_above:.3f}" if policy.block_above < 1 else "never block"
        lines.append(f"Thresholds, from {found.harmless_posts:,} harmless posts: review {review}; {block}")
    return lines


def warn_if_it_never_blocks(model: Model) -> None:
    budget = model.false_positive_budget
    if not (model.validation_ and model.policy_.harmful and model.policy_.block_above >= 1 and budget):
        return
    posts, needed = model.validation_.harmless_posts, math.ceil(1 / budget) - 1
    cause = f"that takes {needed:,} held-out harmless posts, and there are {posts:,}"
    log.warning(
        f"This model can ask for review, but never blocks. It must show that it blocks at most {100 * budget:g}% of "
        f"harmless posts: {cause if posts < needed else 'more than that got its highest risk'}. "
        "Add posts, or raise --false-positive-budget."
    )
