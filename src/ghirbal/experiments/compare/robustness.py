"""The robustness paper's figures for several models, from their audits."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

from ghirbal.attacks import Audit, Example
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.summary import Tally, is_similar
from ghirbal.evaluation import Rate
from ghirbal.evaluation.differences import Difference, share_gain
from ghirbal.evaluation.measures import Contrast, Share


@dataclass(frozen=True)
class Damage:
    """What an attack did to a model. The first three rates are of all posts, the others of those attacked.

    The lists have a value for each success.
    """

    accuracy_before: Rate
    accuracy_after: Rate
    decrease: Rate
    success: Rate
    # Also what the attack's own guard would refuse; and only the successes at or above the similarity floor.
    raw_success: Rate
    similar_success: Rate
    nothing_to_edit: Rate
    perturbation_rate: float | None
    mean_cosine: float | None
    mean_angular: float | None
    perturbations: list[float]
    cosines: list[float]
    angulars: list[float]

    @classmethod
    def of(cls, examples: Sequence[Example], floor: float) -> Self:
        attacked, fooled, without_guard = Tally.of(examples)
        counts = (
            len(fooled),
            without_guard,
            sum(is_similar(example, floor) for example in fooled),
            sum(example.outcome == "nothing_to_edit" for example in attacked),
        )
        success, raw, similar, idle = (Rate.of(count, len(attacked)) for count in counts)
        before, after = (Rate.of(count, len(examples)) for count in (len(attacked), len(attacked) - len(fooled)))
        perturbations, cosines, angulars = (
            [getattr(example, name) for example in fooled] for name in ("perturbation", "cosine", "angular")
        )
        rate, cosine, angular = (fmean(values) if fooled else None for values in (perturbations, cosines, angulars))
        decrease = Rate.of(len(fooled), len(examples))
        return cls(
            before,
            after,
            decrease,
            success,
            raw,
            similar,
            idle,
            rate,
            cosine,
            angular,
            perturbations,
            cosines,
            angulars,
        )


@dataclass(frozen=True)
class Standing:
    """`worst_case` is the share of posts that are right under every attack on the labelled posts.

    `worst_similar_case` forgives the word and sentence attacks' successes that fall below the similarity floor.
    """

    name: str
    worst_case: Rate
    worst_similar_case: Rate
    attacks: dict[str, Damage]


@dataclass(frozen=True)
class Gain:
    """The paper's Table 10. Changes are in accuracy; `extra_training` is a share of the first training's time."""

    before: str
    after: str
    clean: Difference
    attacks: dict[str, Difference]
    extra_training: float | None
    figures: list[Contrast]


@dataclass(frozen=True)
class Robustness:
    """`ranking` has the best worst case first. The attacks in `apart` ran on posts without labels."""

    posts: int
    attacks: list[str]
    apart: list[str]
    similarity: dict[str, Any]
    ranking: list[Standing]
    hardening: list[Gain]


def standing(name: str, audits: Mapping[str, Audit], apart: Sequence[str], floor: float) -> Standing:
    labelled = [audit for attack, audit in audits.items() if attack not in apart]
    held = [[_held(example) for example in audit.examples] for audit in labelled]
    forgiven = [[_held(one) or _strayed(audit, one, floor) for one in audit.examples] for audit in labelled]
    worst, similar = ([all(post) for post in zip(*each, strict=True)] for each in (held, forgiven))
    damage = {attack: Damage.of([one.by_label() for one in audit.examples], floor) for attack, audit in audits.items()}
    return Standing(name, Rate.of(sum(worst), len(worst)), Rate.of(sum(similar), len(similar)), damage)


def attack_gains(before: Mapping[str, Audit], after: Mapping[str, Audit]) -> dict[str, Difference]:
    old, new = ({name: list(map(_held, one.examples)) for name, one in audits.items()} for audits in (before, after))
    return {attack: share_gain(old[attack], new[attack]) for attack in old}


def attack_measures(audits: Mapping[str, Audit], apart: Container[str]) -> list[Share]:
    """The figures of one audit that holds all the attacks on the labelled posts."""
    labelled = {attack: audit for attack, audit in audits.items() if attack not in apart}
    if not labelled:
        return []
    attacks = {attack: audit.settings["attacks"][attack] for attack, audit in labelled.items()}
    settings = next(iter(labelled.values())).settings | {"attacks": attacks}
    return Findings(Audit(settings, [one for audit in labelled.values() for one in audit.examples])).measures()


def _held(example: Example) -> bool:
    return example.by_label().held


def _strayed(audit: Audit, example: Example, floor: float) -> bool:
    rewords = audit.settings["attacks"][example.attack]["family"] in ("replaced-word", "paraphrase")
    return rewords and example.by_label().fooled and not is_similar(example, floor)
