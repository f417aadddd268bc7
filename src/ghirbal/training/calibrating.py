"""`calibrate`: new probabilities and thresholds from the user's traffic, with no training."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from ghirbal.data import Dataset, DataSource, label_key
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.evaluation.rates import Mask, Rate
from ghirbal.evaluation.unseen import unseen_rows
from ghirbal.files import StrPath
from ghirbal.models import Model, ModelSource, Predictions, harmful_classes, load, match_data
from ghirbal.models.policy import Validation
from ghirbal.models.predictions import GUESSED, UNREADABLE, WORK_LIMIT
from ghirbal.progress import log
from ghirbal.training import refitting
from ghirbal.training.traffic import Traffic
from ghirbal.training.validation import warn_if_it_never_blocks

_FEWEST_POSTS = 20
_USUAL_REVIEW_SHARE = 0.1
_NO_HARMFUL_CLASS = "This model has no harmful classes, so it makes no decisions. Name them with --harmful."


@dataclass(frozen=True)
class Outcome:
    """What a model decided on the posts, with 95% intervals. The last three need labels."""

    reviewed: Rate
    blocked: Rate
    harmless_blocked: Rate | None = None
    # Reviewed or blocked.
    harmless_stopped: Rate | None = None
    harmful_stopped: Rate | None = None

    @classmethod
    def of(cls, found: Predictions, harmless: Mask | None) -> Self | None:
        if found.decisions is None:
            return None
        blocked, stopped = found.decisions == "block", found.decisions != "allow"
        reviews, blocks = (Rate.of(int(counted.sum()), len(counted)) for counted in (stopped & ~blocked, blocked))
        if harmless is None:
            return cls(reviews, blocks)
        return cls(
            reviews,
            blocks,
            Rate.among(blocked, harmless),
            Rate.among(stopped, harmless),
            Rate.among(stopped, ~harmless),
        )


@dataclass(frozen=True, eq=False)
class Calibration:
    """The calibrated `model`, and its decisions on the posts `before` and `after`, if it makes any."""

    model: Model
    posts: int
    labelled: bool
    before: Outcome | None
    after: Outcome | None
    # The share of all posts that the review threshold was set for, if it was not set by the review budget.
    review_share: float | None
    # The categories that were fitted again. The others are as they were.
    categories: list[str]

    def save(self, folder: StrPath) -> None:
        self.model.save(folder)

    def to_dict(self) -> dict[str, Any]:
        model, policy = self.model, self.model.policy_
        return {
            "posts": self.posts,
            "labelled": self.labelled,
            "false_positive_budget": model.false_positive_budget,
            "review_budget": model.review_budget,
            "review_share": self.review_share,
            "review_above": policy.review_above,
            "block_above": policy.block_above,
            "categories": self.categories,
            "before": self.before and asdict(self.before),
            "after": self.after and asdict(self.after),
        }


def calibrate(
    model: ModelSource,
    data: DataSource,
    *,
    false_positive_budget: float | None = None,
    review_budget: float | None = None,
    review_share: float | None = None,
    threshold: float | None = None,
    labelled: bool | None = None,
    harmful: Sequence[str] | None = None,
    label_map: Mapping[str, str] | None = None,
    text: Column | None = None,
    encoding: str | None = None,
) -> Calibration:
    """Fit a copy of the model's probabilities and thresholds to your traffic. The copy is the result's `model`.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        data: A random sample of your posts that the model did not train on: a list of texts, or what `read` takes.
        false_positive_budget: The share of harmless posts that may be blocked. The default is the model's own.
        review_budget: The share of harmless posts that may be reviewed or blocked. The default is the model's own.
        review_share: The share of all posts that moderators can read. With no labels, the default is 0.1.
        threshold: The risk from which a post is labelled harmful. The default gives the best macro-F1 in the budget.
        labelled: False ignores any labels, and True insists on them.
        harmful: The classes that matter. Usual names are recognised without it.
        label_map: For a label of the data, the model's class that it means.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
    """
    if review_share is not None and review_budget is not None:
        raise InputError("--review-share and --review-budget each set the review threshold. Choose one.")
    if review_share is not None and not 0 < review_share < 1:
        raise InputError("The review share is between 0 and 1, such as 0.05 for 5% of posts.")
    given = load(model)
    original = _with_harmful(given.with_rules(None), harmful)
    budgets = {"false_positive_budget": false_positive_budget, "review_budget": review_budget}
    tuned = original.copy().set_params(threshold=threshold, **{k: v for k, v in budgets.items() if v is not None})
    tuned.check_policy_settings()
    posts = Traffic.or_dataset(data, original, labelled, text, encoding)
    posts = _unseen(original, posts) if isinstance(posts, Dataset) else posts
    if (count := len(set(posts.texts))) < _FEWEST_POSTS:
        raise InputError(f"There are too few different posts to calibrate on: {count}. Give a few hundred or more.")
    if not tuned.policy_.harmful and (isinstance(posts, Traffic) or review_share):
        raise InputError(_NO_HARMFUL_CLASS)
    if isinstance(posts, Dataset):
        result = _with_labels(original, tuned, posts, match_data(original, posts, label_map), review_share)
    elif false_positive_budget is not None:
        raise InputError("A false-positive budget needs labels, and these posts have none. Name them with --label.")
    else:
        result = _without_labels(original, tuned, posts.texts, review_share or review_budget or _USUAL_REVIEW_SHARE)
    return replace(result, model=result.model.with_rules(given.rules))


def _with_harmful(model: Model, harmful: Sequence[str] | None) -> Model:
    model.check_fitted()
    if harmful is None or (positions := harmful_classes(model.classes_, harmful)) == model.policy_.harmful:
        return model
    changed = model.copy().set_params(harmful=harmful)
    changed.policy_ = replace(model.policy_, harmful=positions, review_above=1.0, block_above=1.0, harmful_from=None)
    return changed


def _unseen(model: Model, posts: Dataset) -> Dataset:
    seen = model.has_seen(posts.texts)
    rows, found = unseen_rows(seen)
    if found:
        fate = "They are left out" if found.left_out else "Too few others remain, so the budgets may not hold"
        log.warning(f"Posts that the ready model learned from, and is too sure of: {seen.sum():,}. {fate}.")
    return posts.take(rows)


def _with_labels(original: Model, model: Model, posts: Dataset, targets: Targets, share: float | None) -> Calibration:
    before, policy = original.classify(posts.texts), model.policy_
    harmless, probabilities = ~np.isin(targets, policy.harmful), before.probabilities
    if harmless.sum() < _FEWEST_POSTS:
        raise InputError(f"Thresholds are set on harmless posts, and there are {harmless.sum()}. Give a few hundred.")
    lacking = f"Fitting probabilities takes {refitting.FEWEST_EXAMPLES} posts of each class, and these have fewer"
    if refitted := refitting.refit_probabilities(policy, probabilities, targets):
        policy, probabilities = refitted
    elif policy.harmful:
        log.warning(f"{lacking}. Only the thresholds are new.")
    else:
        raise InputError(f"{lacking}.")
    if policy.harmful:
        policy = replace(policy, harmful_from=model.threshold or policy.harmful_from)
        unread, budgets = (
            _has_reason(before, UNREADABLE, WORK_LIMIT),
            (model.review_budget, model.false_positive_budget),
        )
        policy, counted = refitting.within_budgets(policy, probabilities, harmless, unread, *budgets), harmless
        if share:
            policy = refitting.within_capacity(policy, probabilities, unread, _has_reason(before, GUESSED), share)
            counted = policy.decide(probabilities) != "block"
        policy = policy if model.threshold else refitting.without_excess_labels(policy, probabilities, counted)
    model.policy_, model.held_out_ = policy, None
    model.validation_ = Validation(len(posts), int(harmless.sum()), macro_f1(targets, policy.choose(probabilities)))
    categories = _refit_categories(model, before, posts)
    after = Outcome.of(model.classify(posts.texts), harmless)
    if after and after.harmless_stopped:
        if share:
            model.review_budget = _next_share(after.harmless_stopped)
        _warn_if_over(after.reviewed if share else after.harmless_stopped, share or max(budgets), model)
    warn_if_it_never_blocks(model)
    _warn_if_seen(original, macro_f1(targets, original.policy_.choose(before.probabilities)))
    return Calibration(model, len(posts), True, Outcome.of(before, harmless), after, share, categories)


def _without_labels(original: Model, model: Model, texts: list[str], share: float) -> Calibration:
    before = original.classify(texts)
    policy = replace(model.policy_, harmful_from=model.threshold or model.policy_.harmful_from)
    unread, guessed = _has_reason(before, UNREADABLE, WORK_LIMIT), _has_reason(before, GUESSED)
    policy = refitting.within_capacity(policy, before.probabilities, unread, guessed, share)
    if not model.threshold:
        unblocked = policy.decide(before.probabilities) != "block"
        policy = refitting.without_excess_labels(policy, before.probabilities, unblocked)
    model.policy_ = policy
    after = Outcome.of(model.classify(texts), None)
    assert after is not None
    # Harmless posts are stopped no more often than posts in general.
    model.review_budget = _next_share(Rate.of(after.reviewed.count + after.blocked.count, len(texts)))
    _warn_if_over(after.reviewed, share, model)
    return Calibration(model, len(texts), False, Outcome.of(before, None), after, share, [])


def _refit_categories(model: Model, found: Predictions, posts: Dataset) -> list[str]:
    given, fitted = {label_key(name): shares for name, shares in posts.categories.items()}, {}
    pairs = dict(zip(model.categories_, model.policy_.categories, strict=True))
    for name, old in pairs.items():
        if (shares := given.get(label_key(name))) is None:
            continue
        if new := refitting.refit_category(old, found.categories[name], shares):
            fitted[name] = new
        else:
            log.warning(f"The category {name} is as it was: it takes {refitting.FEWEST_EXAMPLES} posts on each side.")
    model.policy_ = replace(model.policy_, categories=tuple((pairs | fitted).values()))
    return list(fitted)


def _has_reason(found: Predictions, *reasons: str) -> Mask:
    return np.isin([] if found.reasons is None else found.reasons, reasons)


def _next_share(rate: Rate) -> float:
    """The share to expect of new posts, at a threshold that was set on these."""
    return min(round((rate.count + 1) / (rate.total + 1), 4), 0.9999)


def _warn_if_over(rate: Rate, budget: float, model: Model) -> None:
    if rate.count > budget * rate.total + 1:
        cause = "--threshold labels that many harmful" if model.threshold else "that many are unreadable or disguised"
        log.warning(f"More posts go to review than the {100 * budget:g}% that you allow, because {cause}.")


def _warn_if_seen(model: Model, score: float) -> None:
    if model.validation_ and 1 - score < (1 - model.validation_.macro_f1) / 2:
        log.warning(
            f"The model's macro-F1 is {score:.1%} on these posts, and was {model.validation_.macro_f1:.1%} on held-out "
            "ones. If it trained on these, the budgets will not hold: calibrate on posts that it has never seen."
        )
