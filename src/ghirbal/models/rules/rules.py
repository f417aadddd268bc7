"""A team's rules, and where they fire in posts."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from ghirbal.models.rules.finder import Finder
from ghirbal.models.rules.matches import ACTIONS, ALLOW, RuleMatch
from ghirbal.models.rules.posts import Posts


class CategoryRule(NamedTuple):
    name: str
    action: str
    # The share of posts without the category that the action may hit. None takes the category's own threshold.
    budget: float | None
    # Its file and line, for messages.
    place: str = ""


@dataclass(frozen=True)
class Rules:
    """The contents of a rules file. `ghirbal.load(model, rules=path)` reads one."""

    block: tuple[str, ...] = ()
    review: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    categories: tuple[CategoryRule, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker builds its own tables."""
        return Rules, tuple(getattr(self, one.name) for one in fields(self))

    @property
    def digest(self) -> str:
        content = (*astuple(self)[:3], [rule[:3] for rule in self.categories])
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]

    @cached_property
    def _finders(self) -> dict[str, Finder]:
        # A disguise of an allowed name is not allowed: it could hide anything.
        return {action: Finder(listed, action == ALLOW) for action in ACTIONS if (listed := getattr(self, action))}

    def find(self, texts: Sequence[str]) -> dict[int, list[RuleMatch]]:
        """For each post that has any, its matches in order. Those inside an allowed name are left out."""
        found: dict[int, list[RuleMatch]] = {}
        posts, allowed_to = Posts(texts) if self._finders else None, dict[int, int]()
        for action, finder in self._finders.items():
            assert posts is not None
            for first, last, entry, certain, post, start, end in finder.find(posts):
                if action == ALLOW:
                    allowed_to |= {word: max(last, allowed_to.get(word, -1)) for word in range(first, last + 1)}
                elif last <= allowed_to.get(first, -1):
                    continue
                match = RuleMatch(action, getattr(self, action)[entry], start, end, texts[post][start:end], certain)
                found.setdefault(post, []).append(match)
        for matches in found.values():
            matches.sort(key=lambda match: match.start)
        return found
