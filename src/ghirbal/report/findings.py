"""What a reader most needs from an audit: which posts and attacks matter, and a few examples."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ghirbal.attacks import Audit, Example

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
        """`evasion` if harmful posts were given, `false_accusation` if only harmless ones, None with no such classes."""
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

    def held(self) -> set[int]:
        """The posts that matter which were labelled correctly, and stayed so under the main family."""
        examples = list(self._examples(self.family, self.side))
        return {one.id for one in examples} - {one.id for one in examples if one.outcome in ("fooled", "already_wrong")}

    def usual_kinds(self, family: str) -> list[str]:
        fooled = (example for example in self._examples(family, self.side) if example.fooled)
        kinds = Counter(kind for example in fooled for kind in edit_kinds(example))
        return [kind for kind, _ in kinds.most_common(3)]

    def show(self, family: str, most: int, side: str | None = None, among: Container[int] | None = None) -> list[Example]:
        """Successes on different posts, with different kinds of edit where there are any; short posts first."""
        fooled = [
            example
            for example in self._examples(family, side or self.side)
            if example.fooled and (among is None or example.id in among)
        ]
        shown: list[Example] = []
        while fooled and len(shown) < most:
            seen = {kind for example in shown for kind in edit_kinds(example)}
            shown.append(min(fooled, key=lambda example: _dullness(example, seen)))
            fooled = [example for example in fooled if example.id != shown[-1].id]
        return shown

    def _examples(self, family: str, side: str | None) -> Iterator[Example]:
        attacks, harmful = self.summary["families"][family]["attacks"], self.audit.settings["harmful"]
        for example in self.audit.examples:
            if example.attack in attacks and (not side or (example.label in harmful) == (side == "evasion")):
                yield example


def edit_kinds(example: Example) -> list[str]:
    return list(dict.fromkeys(edit.kind for edit in example.changes if edit.kind))


def _dullness(example: Example, seen: set[str]) -> tuple[bool, bool, int, float]:
    repeats = not seen.isdisjoint(edit_kinds(example))
    return len(example.text) not in _EASY_TO_READ, repeats, example.edits, -(example.confidence or 0)
