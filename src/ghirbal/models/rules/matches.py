"""What a result says of each rule that fired."""

from typing import NamedTuple

ALLOW, REVIEW, BLOCK = ACTIONS = ("allow", "review", "block")


class RuleMatch(NamedTuple):
    """A rule that fired. `text` is `post[start:end]`, and is empty for a category's rule."""

    # The list that has the entry, or the category's action.
    action: str
    # As the rules file spells it, or the category's name.
    entry: str
    start: int
    end: int
    text: str
    # A doubtful match asks for review, even if its action is `block`.
    certain: bool
    # `word` or `category`.
    kind: str = "word"

    @property
    def decision(self) -> str:
        """What this match asks for."""
        return REVIEW if self.action == BLOCK and not self.certain else self.action

    def __str__(self) -> str:
        place = f"at {self.start}-{self.end}" if self.kind == "word" else "(category)"
        return f"{self.action}: {self.entry} {place}{'' if self.certain else ' (doubtful)'}"
