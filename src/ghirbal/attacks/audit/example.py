"""What one attack did to one post."""

from dataclasses import dataclass, field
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

    @property
    def fooled(self) -> bool:
        return self.outcome == "fooled"
