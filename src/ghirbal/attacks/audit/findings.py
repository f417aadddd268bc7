"""What a reader most needs from an audit: which posts and attacks matter, and a few examples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.results import Audit

Figures = dict[str, Any]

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
    def kept(self) -> float | None:
        """Of the posts that matter and were first labelled correctly, the share that the main family left so."""
        return 1 - self.main["success_rate"] if self.main["attacked"] else None

    @property
    def budget(self) -> int:
        return len(self.main["curve"]) - 1

    def on_side(self, figures: Figures) -> Figures:
        return figures[self.side] if self.side else figures

    def of_family(self, family: str) -> Figures:
        return self.on_side(self.summary["families"][family])

    def description(self, family: str) -> str:
        return str(self.summary["families"][family]["description"])

    def open_families(self) -> list[str]:
        """The families that fooled the model, the most successful first."""
        fooling = (family for family in self.summary["families"] if self.of_family(family)["fooled"])
        return sorted(fooling, key=lambda family: -self.of_family(family)["fooled"])

    def held(self, family: str) -> set[int]:
        """The posts that matter which were labelled correctly, and stayed so under every attack of the family."""
        examples = list(self._examples(family, self.side))
        return {one.id for one in examples} - {one.id for one in examples if one.outcome in ("fooled", "already_wrong")}

    def usual_kinds(self, family: str) -> list[str]:
        kinds = Counter(kind for example in self.successes(family) for kind in _kinds(example))
        return [kind for kind, _ in kinds.most_common(3)]

    def successes(self, family: str, side: str | None = None) -> list[Example]:
        return [example for example in self._examples(family, side or self.side) if example.fooled]

    def getting_through(self) -> dict[str, list[Example]]:
        """A few successes of each family that had any."""
        return self._gallery({family: self.successes(family) for family in self.summary["families"]})

    def stopped_by(self, hardened: Findings) -> list[Example]:
        """A few successes on posts where the same family of attacks failed against the other model."""
        held = {family: hardened.held(family) for family in self.summary["families"]}
        stopped = {family: [one for one in self.successes(family) if one.id in held[family]] for family in held}
        return [example for examples in self._gallery(stopped).values() for example in examples]

    def accusations(self) -> list[Example]:
        """A few harmless posts made to look harmful, unless the rest is about those already."""
        return _pick(self.successes(self.family, "false_accusation"), 2, []) if self.side == "evasion" else []

    def shown(self) -> list[Example]:
        """The examples of `getting_through` and `accusations`."""
        return [example for examples in self.getting_through().values() for example in examples] + self.accusations()

    def _gallery(self, successes: dict[str, list[Example]]) -> dict[str, list[Example]]:
        gallery: dict[str, list[Example]] = {}
        for family, examples in successes.items():
            earlier = [example for shown in gallery.values() for example in shown]
            gallery[family] = _pick(examples, 3 if family == self.family else 1, earlier)
        return {family: shown for family, shown in gallery.items() if shown}

    def _examples(self, family: str, side: str | None) -> Iterator[Example]:
        attacks, harmful = self.summary["families"][family]["attacks"], self.audit.settings["harmful"]
        for example in self.audit.examples:
            if example.attack in attacks and (not side or (example.label in harmful) == (side == "evasion")):
                yield example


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
