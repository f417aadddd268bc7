"""How rules change a model's answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.models.policy import DECISIONS, Policy
from ghirbal.models.predictions import GUESSED, Assessor, Predictions, classify
from ghirbal.models.rules.matches import ACTIONS, ALLOW, BLOCK, RuleMatch
from ghirbal.models.rules.rules import CategoryRule, Rules
from ghirbal.text.packed import Offsets, chunks, pack

RULE, DOUBTFUL_RULE = "rule", "doubtful-rule"
_ALLOWED, _REVIEWED, _BLOCKED = range(3)
# A category's action softens the model's decision only for a post that more likely than not has the category.
_LIKELY = 0.5


def check_rules(model: Assessor, rules: Rules) -> None:
    if not model.policy_.harmful:
        raise InputError(
            "This model has no harmful classes, so rules have no decision to change. Train with --harmful."
        )
    for rule in rules.categories:
        if rule.name not in model.categories_:
            has = ", ".join(model.categories_) or "none"
            raise InputError(f"{rule.place}: the model has no category {rule.name!r}. It has: {has}.")
        if _threshold(model, rule) >= 1:
            raise InputError(
                f"{rule.place}: the model has seen too few posts to keep a budget of {rule.budget} for {rule.name}. "
                "Raise the budget, leave it out, or run `ghirbal calibrate` on more labelled posts."
            )


def classify_by_rules(model: Assessor, rules: Rules, texts: Sequence[str], readings: bool) -> Predictions:
    """For one chunk of posts. Allowed names come first, then categories, then listed words."""
    matches, found, judged = rules.find(texts), classify(model, texts, readings), list(texts)
    assert found.decisions is not None and found.reasons is not None
    levels, found = _levels(found.decisions), replace(found, reasons=found.reasons.astype(object))
    _discount_names(model, matches, judged, found, levels)
    if rules.categories:
        _apply_categories(model, rules, matches, judged, found, levels)
    assert found.reasons is not None
    for row, fired in matches.items():
        asked = max(ACTIONS.index(match.decision) for match in fired if match.kind == "word") if _has_word(fired) else 0
        if asked and asked >= levels[row]:
            sure = any(match.certain and match.action == ACTIONS[asked] for match in fired)
            levels[row], found.reasons[row] = asked, RULE if sure else DOUBTFUL_RULE
    blocked = np.flatnonzero((levels == _BLOCKED) & (found.reasons == RULE))
    policy, probabilities = model.policy_, found.probabilities
    probabilities[blocked] = as_harmful(policy, probabilities[blocked])
    fired_in: list[tuple[RuleMatch, ...]] = [()] * len(texts)
    for row, fired in matches.items():
        fired_in[row] = tuple(fired)
    return replace(
        found,
        labels=model.classes_[policy.choose(probabilities)],
        risks=policy.risk(probabilities),
        decisions=DECISIONS[levels],
        reasons=found.reasons.astype(str),
        rules=fired_in,
    )


def stopped_by_rules(model: Assessor, rules: Rules, texts: Sequence[str]) -> list[int]:
    """The posts that a rule blocks or sends to review. The model is asked only if a category has an action."""
    stopped: list[bool] = []
    for chunk in chunks(texts):
        found = (
            dict(enumerate(classify_by_rules(model, rules, chunk, False).rules))
            if rules.categories
            else rules.find(chunk)
        )
        stopped += (any(match.action != ALLOW for match in found.get(row, ())) for row in range(len(chunk)))
    return [row for row, is_stopped in enumerate(stopped) if is_stopped]


def as_harmful(policy: Policy, probabilities: Scores) -> Scores:
    """A risk of 1, shared among the harmful classes as the model shares it."""
    harmful = np.zeros_like(probabilities)
    harmful[:, list(policy.harmful)] = probabilities[:, list(policy.harmful)] + np.finfo(float).tiny
    shares: Scores = harmful / harmful.sum(axis=1, keepdims=True)
    return shares


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With a space in place of each span."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    return " ".join([*pieces, text[done:]])


def _has_word(fired: list[RuleMatch]) -> bool:
    return fired[0].kind == "word"


def _levels(decisions: np.ndarray) -> Offsets:
    levels: Offsets = (decisions != ALLOW).astype(np.int64) + (decisions == BLOCK)
    return levels


def _discount_names(
    model: Assessor, matches: dict[int, list[RuleMatch]], judged: list[str], found: Predictions, levels: Offsets
) -> None:
    """Judge each post again without its allowed names. A name can only count for a post, so the milder answer stays."""
    names = {row: [match[2:4] for match in fired if match.action == ALLOW] for row, fired in matches.items()}
    rows = np.array([row for row, spans in names.items() if spans], np.int64)
    if len(rows) == 0:
        return
    for row in rows.tolist():
        judged[row] = _without(judged[row], names[row])
    rest = classify(model, [judged[row] for row in rows], False)
    assert rest.decisions is not None and rest.reasons is not None and found.reasons is not None
    # A model's answer to an empty post is only its prior.
    rest_levels = _levels(rest.decisions) * [any(map(_may_offend, judged[row])) for row in rows]
    lower = model.policy_.risk(rest.probabilities) < model.policy_.risk(found.probabilities[rows])
    milder = (rest_levels < levels[rows]) | ((rest_levels == levels[rows]) & lower)
    chosen = rows[milder]
    levels[chosen], found.probabilities[chosen] = rest_levels[milder], rest.probabilities[milder]
    found.reasons[chosen] = rest.reasons[milder]
    for name, probabilities in found.categories.items():
        probabilities[rows] = np.minimum(probabilities[rows], rest.categories[name])


def _may_offend(character: str) -> bool:
    return character.isalnum() or character > "\u2100"


def _apply_categories(
    model: Assessor,
    rules: Rules,
    matches: dict[int, list[RuleMatch]],
    judged: list[str],
    found: Predictions,
    levels: Offsets,
) -> None:
    """A post gets the strictest action of its categories. One with no action leaves the model's decision standing."""
    assert found.reasons is not None
    asked, likely = np.full(len(levels), -1), {name: column > _LIKELY for name, column in found.categories.items()}
    softens, guessed = np.zeros((2, len(levels)), bool)
    for rule in rules.categories:
        threshold = _threshold(model, rule)
        rows = np.flatnonzero(found.categories[rule.name] > threshold)
        certain = np.ones(len(rows), bool)
        if rule.action == BLOCK and len(rows):
            plain = model.assess(pack([judged[row] for row in rows]), guessing=False).categories
            certain = (plain[:, model.categories_.index(rule.name)] > threshold) & _is_read(found.reasons[rows])
        asked[rows] = np.maximum(asked[rows], ACTIONS.index(rule.action) - ~certain)
        softens[rows] |= likely[rule.name][rows] & certain
        guessed[rows] |= ~certain
        likely[rule.name][rows] = False
        for row, sure in zip(rows.tolist(), certain.tolist(), strict=True):
            matches.setdefault(row, []).append(RuleMatch(rule.action, rule.name, 0, 0, "", sure, "category"))
    softens &= ~np.any(list(likely.values()), axis=0) & _is_read(found.reasons)
    decides = softens | ((asked >= levels) & (asked > _ALLOWED))
    levels[decides] = asked[decides]
    found.reasons[decides] = np.where(guessed & (asked == _REVIEWED), DOUBTFUL_RULE, RULE)[decides]


def _is_read(reasons: np.ndarray) -> np.ndarray:
    return np.isin(reasons, ["", GUESSED])


def _threshold(model: Assessor, rule: CategoryRule) -> float:
    """With no budget, the category's own threshold; but a block keeps the model's budget too, where that is known."""
    position, policy = model.categories_.index(rule.name), model.policy_
    threshold = policy.category_threshold(position, rule.budget)
    if rule.budget is None and rule.action == BLOCK:
        within_budget = policy.category_threshold(position, model.false_positive_budget)
        return max(threshold, within_budget) if within_budget < 1 else threshold
    return threshold
