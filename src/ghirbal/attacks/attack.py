"""The contract between an attack and the runner.

A search is a generator. It yields a list of texts and receives their probabilities, or yields a `Draft` to claim that
it fools the model. The runner ends a search that passes its budget, and one whose claim it has confirmed. Searches
rarely yield by hand: `yield from post.score(texts)` and `yield from post.attempt(drafts)` do it for them.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, Self

from ghirbal.disguises.editor import Editor
from ghirbal.disguises.edits import Draft
from ghirbal.disguises.kinds import seeded
from ghirbal.estimators.scores import Scores
from ghirbal.models import Model
from ghirbal.models.policy import Policy

type Steps[Result] = Generator[list[str] | Draft, Scores, Result]
Search = Steps[None]

DEFAULT_EDITS = 5
DEFAULT_QUERIES = 1000
# More edits than the longest post has places for.
NO_CAP = 10_000_000
# One request holds about this much text, however long the post.
_REQUEST_CHARACTERS = 50_000

# Results of different families are never added up, since their edits differ in size.
FAMILIES = {
    "readable": "readable one-character edits",
    "unseen": "unforeseen one-character edits",
    "arbitrary": "arbitrary one-character edits",
    "word": "rewritten words",
    "unseen-word": "words rewritten in unforeseen ways",
    "post": "rewritten posts",
    "padding": "harmless text added",
    "uncapped": "random edits with no cap",
    "replaced-word": "words replaced by other words",
    "paraphrase": "paraphrased posts",
}
# These can change the meaning, and then the model is right to change its answer.
LOOSE_FAMILIES = ("uncapped", "replaced-word", "paraphrase")


@dataclass(frozen=True)
class Goal:
    """The labels that count as success."""

    policy: Policy
    wanted: list[int]
    others: list[int]
    # Whether success makes a harmless post harmful.
    accuses: bool = False

    def margins(self, probabilities: Scores) -> list[float]:
        """How far each text is past the model's threshold, on a log scale. Success lies above 0."""
        preferences = self.policy.preferences(probabilities)
        margins: list[float] = (preferences[:, self.wanted].max(1) - preferences[:, self.others].max(1)).tolist()
        return margins

    def met(self, probabilities: Scores) -> bool:
        return int(self.policy.choose(probabilities[None])[0]) in self.wanted


@dataclass
class Post:
    """One post under attack: all that a search may know."""

    editor: Editor
    goal: Goal
    # Of the unedited text.
    margin: float
    edits: int
    # Kept up to date by the runner, which counts for itself.
    queries_left: float
    # If so, every answer puts all of the probability on the model's label.
    labels_only: bool = False
    # Anything that JSON can hold; it is logged as the example's `extra`.
    extra: dict[str, Any] = field(default_factory=dict)
    # The draft that came nearest to the goal, and its margin. None until one has been tried.
    closest: tuple[float, Draft] | None = None

    @property
    def text(self) -> str:
        return self.editor.text

    @cached_property
    def rng(self) -> Random:
        return seeded(self.editor.seed, self.text)

    def score(self, texts: Iterable[str]) -> Steps[list[float]]:
        """The margins of texts that are no disguise, such as the post with a word left out."""
        margins: list[float] = []
        for request in self._requests(texts):
            margins += self.goal.margins((yield request))
        return margins

    def attempt(self, drafts: Iterable[Draft]) -> Steps[list[float]]:
        """The margins of drafts. It does not return if one of them fools the model."""
        margins: list[float] = []
        for request in self._requests(drafts):
            found = self.goal.margins((yield [draft.text for draft in request]))
            best = max(found)
            if self.closest is None or best > self.closest[0]:
                self.closest = best, request[found.index(best)]
            if best >= 0:
                wins = [(len(request[at].edits), -margin, at) for at, margin in enumerate(found) if margin >= 0]
                for *_, at in sorted(wins)[:3]:
                    yield request[at]
            margins += found
        return margins

    def _requests[Item](self, items: Iterable[Item]) -> Iterator[list[Item]]:
        rest, size = iter(items), _REQUEST_CHARACTERS // (len(self.text) + 1)
        while request := list(islice(rest, max(1, int(min(size, self.queries_left))))):
            yield request


@dataclass(frozen=True, kw_only=True)
class Attack(ABC):
    """A subclass is a frozen dataclass of options that JSON can hold, listed by name in `catalog.ATTACKS`."""

    name: str
    family: str = "readable"
    edits: int = DEFAULT_EDITS
    # None is no limit.
    queries: int | None = DEFAULT_QUERIES
    # A lower limit for false accusations. Harmless posts are most of any data, and few attackers want theirs flagged.
    accusing_queries: int | None = None
    guard: bool = True
    # Whether posts that resist are attacked again without the guard, for the unguarded figure.
    unguarded: bool = True

    @property
    def most_queries(self) -> float:
        """For one post, with any second try without the guard."""
        return (self.queries or float("inf")) * (1 + self.unguarded)

    def load(self) -> None:  # noqa: B027
        """Open what the attack needs whatever the model, so that a missing language model is known before long work."""

    def prepared(self, model: Model) -> Self:
        """Called once before any search: the place to suit the attack to the model, or to set up an explainer."""
        self.load()
        return self

    @abstractmethod
    def search(self, post: Post) -> Search: ...
