"""An evaluation in plain words. Every sentence follows from the figures, whether they are good or bad."""

from ghirbal.evaluation import Evaluation, Fairness
from ghirbal.evaluation.verdict import FEW_POSTS, Advice, Subject, Verdict, judged, of_100, whole
from ghirbal.evaluation.wording import percent

_FAIR_FALSE_POSITIVES = 0.1


def evaluation_verdict(result: Evaluation, fairness: Fairness | None, subject: Subject | None = None) -> Verdict:
    broken, outcome = broken_budgets(result), _outcome_sentence(result)
    right = f"It labels {whole(result.accuracy)} of {result.posts:,} posts correctly"
    commonest = max(scores.support for scores in result.per_class.values()) / result.posts
    sentences = [f"{right}; always giving the commonest label would score {whole(commonest)}."]
    sentences += [*traffic_sentences(result), *fairness_sentences(fairness)]
    advice = _advice(result, bool(broken), subject or Subject())
    headline, *rest = ["The model breaks its false-positive budget here."] * bool(broken) + [outcome]
    return judged(headline, advice, [*rest, *sentences], worse=broken, seen=result.seen)


def broken_budgets(result: Evaluation) -> list[str]:
    budgets = result.detection.budgets if result.detection else {}
    return [
        f"Harmless posts {name}: {percent(budget.spent.share)}, against a budget of {100 * budget.allowed:g}%."
        for name, budget in budgets.items()
        if budget.is_broken
    ]


def _outcome_sentence(result: Evaluation) -> str:
    stopped = result.detection and result.detection.stopped
    if stopped and stopped.harmful.total and stopped.harmless.total:
        harmful, harmless = of_100(stopped.harmful.share), of_100(stopped.harmless.share)
        return f"The model stops {harmful} of 100 harmful posts, and {harmless} of 100 harmless ones."
    return f"The model gives the right label to {whole(result.accuracy)} of these posts."


def _advice(result: Evaluation, breaks_a_budget: bool, subject: Subject) -> Advice:
    if breaks_a_budget:
        return Advice("Set its thresholds from these posts before you use it:", "bad", subject.calibrating())
    if not result.has_several_classes:
        return Advice("These posts are of one class. Add the others before you judge the model.", "mixed")
    if not beats_guessing(result):
        return Advice("Do not rely on it yet: train it, or test it, on more posts like these.", "bad")
    auditing = subject.command("audit", "-o", "audit")
    return Advice("These posts were not disguised, so see next how it stands up to that:", "neutral", auditing)


def traffic_sentences(result: Evaluation) -> list[str]:
    detection = result.detection
    if not (detection and detection.prevalence and detection.flagged.expected_precision_range):
        return []
    low, high = map(whole, detection.flagged.expected_precision_range)
    return [
        f"If {100 * detection.prevalence:g}% of real posts are harmful, about "
        f"{whole(detection.flagged.expected_precision)} of those it flags will be harmful (between {low} and {high})."
    ]


def fairness_sentences(fairness: Fairness | None) -> list[str]:
    if fairness is None:
        return []
    mistaken, caught = fairness.overall.false_positives.share, fairness.overall.attacks_caught.share
    sentence = (
        f"On a model-written check of posts about groups of people, it wrongly flags {whole(mistaken)} of the "
        f"harmless ones and catches {whole(caught)} of the attacks."
    )
    unfair = (mistaken or 0) > _FAIR_FALSE_POSITIVES
    return [sentence + (" People who only mention a group may be flagged for it." if unfair else "")]


def beats_guessing(result: Evaluation) -> bool:
    """A guess, whatever its odds, has a mean recall of one in the number of classes."""
    interval = result.intervals["macro_recall"]
    return interval is not None and interval[0] > 1 / len(result.classes)


def evaluation_warnings(result: Evaluation) -> list[str]:
    support = {name: scores.support for name, scores in result.per_class.items()}
    warnings = []
    if result.has_several_classes and not beats_guessing(result):
        warnings.append("These posts do not show that the model does better than guessing. It may need more data.")
    if absent := [name for name, posts in support.items() if not posts]:
        warnings.append(f"The test posts hold none of these classes, so their recall is unknown: {', '.join(absent)}.")
    if few := [name for name, posts in support.items() if 0 < posts < FEW_POSTS]:
        warnings.append(
            f"These classes have under {FEW_POSTS} test posts, so their figures are rough: {', '.join(few)}."
        )
    return warnings
