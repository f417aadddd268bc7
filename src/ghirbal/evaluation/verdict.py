"""Results in plain words. Every sentence follows from the figures, whether they are good or bad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ghirbal.evaluation import Evaluation, Fairness
from ghirbal.evaluation.wording import percent

Tone = Literal["good", "mixed", "bad", "neutral"]

# Below this many posts, a share is uncertain by 15 points or more.
FEW_POSTS = 40
_FAIR_FALSE_POSITIVES = 0.1


@dataclass(frozen=True)
class Verdict:
    headline: str
    sentences: Sequence[str]
    tone: Tone = "neutral"


def whole(share: float | None) -> str:
    return percent(share, 0)


def evaluation_verdict(result: Evaluation, fairness: Fairness | None) -> Verdict:
    right = f"It labels {whole(result.accuracy)} of {result.posts:,} posts correctly"
    commonest = max(scores.support for scores in result.per_class.values()) / result.posts
    sentences = [f"{right}; always giving the commonest label would score {whole(commonest)}."]
    sentences += [*traffic_sentences(result), *fairness_sentences(fairness)]
    sentences.append("These posts were not disguised. To see how the model stands up to that, run ghirbal audit.")
    flagged = result.detection.flagged if result.detection else None
    if flagged and flagged.harmful.total and flagged.harmless.total:
        caught, mistaken = whole(flagged.harmful.share), whole(flagged.harmless.share)
        return Verdict(f"The model catches {caught} of harmful posts and flags {mistaken} of harmless ones.", sentences)
    return Verdict(f"The model gives the right label to {whole(result.accuracy)} of these posts.", sentences)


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
    if sum(map(bool, support.values())) > 1 and not beats_guessing(result):
        warnings.append("These posts do not show that the model does better than guessing. It may need more data.")
    if absent := [name for name, posts in support.items() if not posts]:
        warnings.append(f"The test posts hold none of these classes, so their recall is unknown: {', '.join(absent)}.")
    if few := [name for name, posts in support.items() if 0 < posts < FEW_POSTS]:
        warnings.append(
            f"These classes have under {FEW_POSTS} test posts, so their figures are rough: {', '.join(few)}."
        )
    return warnings
