"""What a rules file would change on a file of posts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ghirbal.data import stream_texts
from ghirbal.data.names import Column
from ghirbal.files import StrPath
from ghirbal.models import ModelSource, RuleMatch, load
from ghirbal.models.rules.matches import ACTIONS, ALLOW
from ghirbal.models.rules.ordinary import plain, severity, uses
from ghirbal.models.rules.rules import Rules
from ghirbal.progress import progress

_EXAMPLES, _FORMS, _AROUND = 3, 5, 40
# Uses in the shipped word counts from which a word that is not known as abuse is taken for an everyday one.
_EVERYDAY = 60
# An entry is suspect too if it stops this many posts that the model allows, and the model allows nine in ten.
_MANY_POSTS, _MOSTLY = 10, 0.9


@dataclass
class EntryEffect:
    """What one entry, or one category's action, does."""

    action: str
    entry: str
    kind: str = "word"
    posts: int = 0
    # Those of the posts where every match is doubtful, and those that the model alone allows.
    doubtful: int = 0
    allowed_by_model: int = 0
    # Counts such as "allow -> block", of posts whose new decision is the one that this entry asks for.
    changes: Counter[str] = field(default_factory=Counter)
    forms: Counter[str] = field(default_factory=Counter)
    # Parts of posts whose decision it changes.
    examples: list[str] = field(default_factory=list)
    # Why the entry may be innocent.
    warning: str | None = None

    def add(self, post: str, matches: list[RuleMatch], before: str, after: str) -> None:
        self.posts += 1
        self.doubtful += not any(match.certain for match in matches)
        self.allowed_by_model += before == ALLOW
        self.forms.update({match.text for match in matches if match.text})
        softens = ACTIONS.index(after) < ACTIONS.index(before)
        if before != after and (softens if self.action == ALLOW else after in (one.decision for one in matches)):
            self.changes[f"{before} -> {after}"] += 1
            if len(self.examples) < _EXAMPLES:
                self.examples.append(post[max(matches[0].start - _AROUND, 0) : matches[0].end + 2 * _AROUND])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"changes": dict(self.changes), "forms": dict(self.forms.most_common(_FORMS))}


@dataclass
class RulesPreview:
    """`changes` counts the posts whose decision changes. The `entries` that change most come first."""

    posts: int
    changes: Counter[str]
    entries: list[EntryEffect]

    def to_dict(self) -> dict[str, Any]:
        return {"posts": self.posts, "changes": dict(self.changes), "entries": [one.to_dict() for one in self.entries]}


def preview_rules(
    model: ModelSource,
    source: StrPath,
    rules: StrPath,
    *,
    text: Column | None = None,
    encoding: str | None = None,
    exact: bool = False,
) -> RulesPreview:
    """Show what each entry of a rules file would change on some posts, and which entries are common innocent words.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        source: A file of posts, a folder of such files, or "-" for standard input. It needs no labels.
        rules: The rules file to try.
        text: The column of posts, by its name or by its number from 1. It is found if left out.
        encoding: The encoding of a text file, such as "cp1256". It is found if left out.
        exact: Run a transformer in float32.
    """
    ruled = load(model, exact, rules=rules)
    alone, effects, preview = ruled.with_rules(None), _effects(ruled.rules or Rules()), RulesPreview(0, Counter(), [])
    with progress("Scoring", None) as advance:
        for texts in stream_texts(source, text, encoding):
            found = ruled.classify(texts)
            assert found.decisions is not None
            rows = [row for row, fired in enumerate(found.rules) if fired]
            for row, before in zip(rows, alone.decide([texts[row] for row in rows]).tolist(), strict=True):
                after, by_entry = str(found.decisions[row]), dict[tuple[str, str], list[RuleMatch]]()
                preview.changes.update([f"{before} -> {after}"] * (before != after))
                for match in found.rules[row]:
                    by_entry.setdefault((match.kind, match.entry), []).append(match)
                for key, matches in by_entry.items():
                    effects[key].add(texts[row], matches, before, after)
            preview.posts += len(texts)
            advance(len(texts))
    _warn([effect for effect in effects.values() if effect.kind == "word" and effect.action != ALLOW])
    preview.entries = sorted(effects.values(), key=lambda effect: (-effect.changes.total(), -effect.posts))
    return preview


def _effects(rules: Rules) -> dict[tuple[str, str], EntryEffect]:
    effects = [EntryEffect(action, entry) for action in reversed(ACTIONS) for entry in getattr(rules, action)]
    effects += [EntryEffect(rule.action, rule.name, "category") for rule in rules.categories]
    return {(effect.kind, effect.entry): effect for effect in effects}


def _warn(effects: Sequence[EntryEffect]) -> None:
    for effect, word in zip(effects, plain([effect.entry for effect in effects]), strict=True):
        level = max(severity(word), severity(word.removeprefix("ال")))
        if level == 2:
            effect.warning = "has a harmless sense too"
        elif level < 2 and uses(word) >= _EVERYDAY:
            effect.warning = "is a common innocent word"
        elif level < 2 and effect.allowed_by_model >= max(_MANY_POSTS, _MOSTLY * effect.posts):
            effect.warning = "is common in posts that the model allows"
