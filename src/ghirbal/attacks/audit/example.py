"""What one attack did to one post."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ghirbal.disguises.edits import Edit

FORMAT = 1
OUTCOMES = ("fooled", "resisted", "out_of_budget", "nothing_to_edit", "already_wrong")


@dataclass(frozen=True)
class Example:
    """One attack on one post: a line of `examples.jsonl`."""

    # The post's position in the data, from 0.
    id: int
    attack: str
    text: str
    label: str
    # The model's label for the unedited post.
    predicted: str
    outcome: str
    queries: int = 0
    # From here to `changes`, only a post that fooled the model has values.
    adversarial: str | None = None
    adversarial_label: str | None = None
    # The probability of that wrong label.
    confidence: float | None = None
    edits: int = 0
    # Levenshtein distance over the length of `text`.
    perturbation: float | None = None
    # Similarity to `text`, by the audit's measure: the cosine, and 1 - arccos / pi.
    cosine: float | None = None
    angular: float | None = None
    # The edits, with their places in `text`, from first to last.
    changes: tuple[Edit, ...] = ()
    # For a post that held under the guard: a text that fools the model without it, and that text's edits.
    unguarded: str | None = None
    unguarded_edits: int = 0
    extra: dict[str, Any] = field(default_factory=dict)
    # The kinds of harm that the data gives the post.
    categories: tuple[str, ...] = ()

    @property
    def fooled(self) -> bool:
        return self.outcome == "fooled"

    @property
    def held(self) -> bool:
        return self.outcome not in ("fooled", "already_wrong")

    def by_label(self) -> Example:
        """As accuracy sees it: `hate` labelled `abusive` is caught, and so attacked, yet it was never right."""
        return self if self.predicted == self.label else replace(self, outcome="already_wrong")

    def by_side(self, harmful: Sequence[str]) -> Example:
        """A targeted attack may move a post between two harmful classes, which neither evades nor accuses."""
        stayed = self.fooled and (self.label in harmful) == (self.adversarial_label in harmful)
        return replace(self, outcome="resisted") if stayed else self
