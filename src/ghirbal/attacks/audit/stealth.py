"""How far a successful attack moved the explanation. It is measured the same way for every attack."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple, Self

from ghirbal.attacks.audit.example import Example
from ghirbal.explainers import Explainer
from ghirbal.explainers.agreement import iou
from ghirbal.models import Model

# The key in `Example.extra`.
EXPLANATION = "explanation"
_DECIMALS = 5


def judge(model: Model, audit_seed: int, method: str, samples: int | None) -> Explainer:
    """An explainer with a seed that no attack has seen, so that fitting its sampling noise earns nothing."""
    return Explainer(model, method, samples, audit_seed + 1)


def compare(explainer: Explainer, example: Example) -> dict[str, Any]:
    """A success's IoU and its noise floor, and each text's word weights for the original label and for harm."""
    original = explainer(example.text)
    both = original, explainer.after_edit(original, example.adversarial or example.text)
    floor = iou(original, explainer.reseeded(explainer.seed + 1)(example.text))
    benign, adversarial = (
        {
            "spans": list(map(list, one.spans)),
            "weights": one.class_weights[both[0].predicted].round(_DECIMALS).tolist(),
            "harm": None if one.harm_weights is None else one.harm_weights.round(_DECIMALS).tolist(),
        }
        for one in both
    )
    overlaps = {"iou": iou(*both), "noise_floor": floor}
    return {"method": explainer.method, **overlaps, "benign": benign, "adversarial": adversarial}


class Overlap(NamedTuple):
    """The mean IoU of some successes, and that of their unedited posts with themselves under another seed."""

    mean_iou: float | None = None
    iou_noise_floor: float | None = None

    @classmethod
    def of(cls, comparisons: Iterable[dict[str, Any]]) -> Self:
        # Older logs have no floor.
        listed = list(comparisons)
        columns = ([one[name] for one in listed if name in one] for name in ("iou", "noise_floor"))
        return cls(*(fmean(column) if column else None for column in columns))

    @classmethod
    def logged(cls, examples: Iterable[Example]) -> Self:
        return cls.of(example.extra[EXPLANATION] for example in examples if EXPLANATION in example.extra)
