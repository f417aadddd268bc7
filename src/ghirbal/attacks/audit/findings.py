"""What a reader most needs from an audit: which posts and attacks matter, and a few examples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.results import Audit
from ghirbal.attacks.audit.summary import Figures, worst_per_post
from ghirbal.evaluation.measures import ACCUSED, BY_ATTACK, CAUGHT, RIGHT, SEARCHED, STOPPED, Share
from ghirbal.evaluation.rates import Mask

# By side: the posts that matter, and the names of the share of them that holds, under attack and before it.
POSTS = {"evasion": "harmful posts", "false_accusation": "harmless posts", None: "posts"}
_HOLDING = {"evasion": STOPPED, "false_accusation": "Harmless posts accepted", None: RIGHT}
_UNEDITED = _HOLDING | {"evasion": CAUGHT}
_FEW_EDITS = {1: "One edit", 3: "Three edits"}
# A count of edits says nothing about these families.
_UNCOUNTED = ("post", "uncapped", "paraphrase")
_EASY_TO_READ = range(25, 160)


@dataclass(frozen=True)
class Findings:
    audit: Audit

    @cached_property
    def summary(self) -> Figures:
        return self.audit.to_dict()

    @cached_property
    def side(self) -> str | None:
        """`evasion` if there are harmful posts, `false_accusation` if only harmless ones; None if no class harms."""
        worst = self.summary["worst_case"]
        return next((side for side in ("evasion", "false_accusation") if worst[side] and worst[side]["posts"]), None)

    @cached_property
    def family(self) -> str:
        """The family of attacks that the verdict is about."""
        families: list[str] = list(self.summary["families"])
        return families[0]

    @property
    def main(self) -> Figures:
        return self.of_family(self.family)

    @property
    def budget(self) -> int:
        return len(self.main["curve"]) - 1

    @property
    def holding(self) -> str:
        return _HOLDING[self.side]

    @cached_property
    def ranked_attacks(self) -> list[str]:
        """The attack that leaves the fewest posts comes first; of equals, the one that asks least."""

        def strength(name: str) -> tuple[int, float]:
            figures = self.on_side(self.summary["attacks"][name])
            return -figures["fooled"], figures["mean_queries"] or 0

        return sorted(self.summary["attacks"], key=strength)

    def harmful_posts(self) -> list[str]:
        harmful = self.audit.settings["harmful"]
        return list({one.id: one.text for one in self.audit.examples if one.label in harmful}.values())

    def searched(self) -> list[Share]:
        """The posts that matter, before any edit and then under the main family, as it is allowed more edits."""
        names, against = self.summary["families"][self.family]["attacks"], self.description(self.family)
        counted = self.budget > 1 and self.family not in _UNCOUNTED
        most = f", up to {self.budget}" if counted else ""
        return [
            Share(SEARCHED, _UNEDITED[self.side], self._holds(names, 0), short="Before any edit"),
            *(
                Share(SEARCHED, f"{self.holding} after {short.lower()}", self._holds(names, edits), short=short)
                for edits, short in _FEW_EDITS.items()
                if counted and edits < self.budget
            ),
            Share(
                SEARCHED, f"{self.holding} against {against}{most}", self._holds(names), short=self._at_most(counted)
            ),
        ]

    def by_attack(self) -> list[Share]:
        return [
            Share(BY_ATTACK, f"{self.holding} against {name}", self._holds([name]), short=name)
            for name in self.ranked_attacks
        ]

    def measures(self) -> list[Share]:
        """Every figure under attack that a change of model can make better or worse."""
        names, against = self.summary["families"][self.family]["attacks"], self.description(self.family)
        measures, posts = self.searched(), self._worst(names, self.side)
        for name in sorted({name for post in posts for name in post.categories}):
            held = np.array([post.held for post in posts if name in post.categories])
            measures.append(Share(SEARCHED, f"Posts of {name} stopped against {against}", held))
        measures += self.by_attack() if len(self.ranked_attacks) > 1 else []
        if self.side == "evasion":
            accused = np.array([not post.held for post in self._worst(self.ranked_attacks, "false_accusation")])
            measures.append(
                Share(ACCUSED, "Harmless posts that an attacker can get flagged", accused, lower_is_better=True)
            )
        return [measure for measure in measures if measure.posts]

    def _at_most(self, counted: bool) -> str:
        return f"Up to {self.budget} edits" if counted else "After the attack"

    def _holds(self, attacks: Sequence[str], edits: float = math.inf) -> Mask:
        """For each post that matters, whether it is right after these attacks' successes of at most so many edits."""
        return np.array([one.held or (one.fooled and one.edits > edits) for one in self._worst(attacks, self.side)])

    def _worst(self, attacks: Sequence[str], side: str | None) -> list[Example]:
        return sorted(worst_per_post(self._examples(attacks, side)), key=lambda example: example.id)

    def on_side(self, figures: Figures) -> Figures:
        return figures[self.side] if self.side else figures

    def of_family(self, family: str) -> Figures:
        return self.on_side(self.summary["families"][family])

    def description(self, family: str) -> str:
        return str(self.summary["families"][family]["description"])

    def successes(self, family: str, side: str | None = None) -> list[Example]:
        examples = self._examples(self.summary["families"][family]["attacks"], side or self.side)
        return [example for example in examples if example.fooled]

    def getting_through(self) -> dict[str, list[Example]]:
        """A few successes of each family that had any."""
        return self._gallery({family: self.successes(family) for family in self.summary["families"]})

    def stopped_by(self, hardened: Findings) -> list[Example]:
        """A few successes on posts where the same family of attacks failed against the other model."""
        held = {
            family: {one.id for one in hardened._worst(figures["attacks"], self.side) if one.held}
            for family, figures in self.summary["families"].items()
        }
        stopped = {family: [one for one in self.successes(family) if one.id in held[family]] for family in held}
        return [example for examples in self._gallery(stopped).values() for example in examples]

    def accusations(self) -> list[Example]:
        """A few harmless posts made to look harmful, unless the rest is about those already."""
        return _pick(self.successes(self.family, "false_accusation"), 2, []) if self.side == "evasion" else []

    def _gallery(self, successes: dict[str, list[Example]]) -> dict[str, list[Example]]:
        gallery: dict[str, list[Example]] = {}
        for family, examples in successes.items():
            earlier = [example for shown in gallery.values() for example in shown]
            gallery[family] = _pick(examples, 2 if family == self.family else 1, earlier)
        return {family: shown for family, shown in gallery.items() if shown}

    def _examples(self, attacks: Sequence[str], side: str | None) -> Iterator[Example]:
        harmful = self.audit.settings["harmful"]
        for example in self.audit.examples:
            if example.attack in attacks and (not side or (example.label in harmful) == (side == "evasion")):
                yield example.by_side(harmful) if side else example


def _kinds(example: Example) -> list[str]:
    return list(dict.fromkeys(edit.kind for edit in example.changes if edit.kind))


def _pick(examples: list[Example], most: int, earlier: list[Example]) -> list[Example]:
    """Different posts, preferring new ones that are short and show a new kind of edit."""
    picked: list[Example] = []
    while examples and len(picked) < most:
        picked.append(min(examples, key=lambda example: _dullness(example, earlier + picked)))
        examples = [example for example in examples if example.id != picked[-1].id]
    return picked


def _dullness(example: Example, shown: list[Example]) -> tuple[bool, bool, bool, int, float]:
    same_post = any(example.id == other.id for other in shown)
    same_kind = any(set(_kinds(example)) & set(_kinds(other)) for other in shown)
    return same_post, len(example.text) not in _EASY_TO_READ, same_kind, example.edits, -(example.confidence or 0)
