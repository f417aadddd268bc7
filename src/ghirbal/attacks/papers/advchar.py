"""AdvChar: change the label with look-alike letters while the explanation stays as it was."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from ghirbal.attacks.attack import Attack, Post, Search
from ghirbal.disguises.editor import Move, drafted
from ghirbal.disguises.edits import Draft
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.explainers import Explainer, Explanation
from ghirbal.explainers.agreement import carried_back, order_of, order_shift
from ghirbal.explainers.words import overlaps, spans_of
from ghirbal.models import Model

# The paper lists none. Latin: Cyrillic and Greek twins, digits and signs. Arabic: Persian twins, dots moved or dropped.
LOOKALIKE_KINDS = ("homoglyphs", "lookalikes", "visual", "dotless")


@dataclass(frozen=True, kw_only=True)
class Guided(Attack):
    """An attack that reads explanations. What they cost is logged apart from its queries of the classifier."""

    explainer: str = "lime"
    explainer_samples: int | None = None
    kinds: tuple[str, ...] = LOOKALIKE_KINDS
    unguarded: bool = False
    ready: Explainer | None = field(default=None, repr=False)

    def prepared(self, model: Model) -> Self:
        return replace(self, ready=Explainer(model, self.explainer, self.explainer_samples))

    def explain(self, post: Post, text: str, benign: Explanation | None = None) -> Explanation:
        """Given the unedited post's explanation, an edited one is explained under the same masks."""
        assert self.ready is not None
        before, explainer = self.ready.scorer.queries, self.ready.reseeded(post.editor.seed)
        found = explainer(text) if benign is None else explainer.after_edit(benign, text)
        for name, count in {"explanations": 1, "explainer_queries": self.ready.scorer.queries - before}.items():
            post.extra[name] = post.extra.get(name, 0) + count
        return found

    def moves(self, post: Post, draft: Draft, words: range) -> list[Move]:
        options = ((word, (edit,)) for word in words for edit in post.editor.options(word, self.kinds))
        return post.editor.allowed(draft, options)


def with_explainer(
    attacks: list[Attack], method: str | None, samples: int | None
) -> tuple[list[Attack], dict[str, Any] | None]:
    """Give an audit's explainer to the attacks that read one. If none is named, theirs becomes the audit's."""
    given = {
        name: value for name, value in (("explainer", method), ("explainer_samples", samples)) if value is not None
    }
    attacks = [replace(attack, **given) if isinstance(attack, Guided) else attack for attack in attacks]  # type: ignore[arg-type]
    if guided := next((attack for attack in attacks if isinstance(attack, Guided)), None):
        method, samples = guided.explainer, guided.explainer_samples
    if method is None and samples is not None:
        raise InputError("The number of samples is for an explainer. Name one with --explainer.")
    return attacks, None if method is None else {"method": method, "samples": samples}


def by_importance(post: Post, benign: Explanation) -> list[range]:
    """The editor's words within each explained word that has any, from the strongest support for the label down."""
    words = overlaps(spans_of(post.editor.words), benign.spans)
    return [words[at] for at in order_of(scaled(benign.weights)) if words[at]]


def scaled(weights: Scores) -> Scores:
    """From 0 for the least weight to 1 for the greatest."""
    return (weights - weights.min()) / (weights.max() - weights.min() or 1) if len(weights) else weights


@dataclass(frozen=True, kw_only=True)
class AdvChar(Guided):
    """Algorithm 1 of "Attacking interpretable NLP systems". It sees only labels and explanations."""

    name: str = "advchar"
    edits: int = 30
    # Unrelated orders lie about 0.71 apart, and 1 is no limit.
    threshold: float = 0.8

    def prepared(self, model: Model) -> Self:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"AdvChar's threshold is from 0 to 1, not {self.threshold}.")
        return super().prepared(model)

    def search(self, post: Post) -> Search:
        benign, draft = self.explain(post, post.text), Draft(post.text)
        for words in by_importance(post, benign):
            if len(draft.edits) == post.edits:
                return
            if moves := self.moves(post, draft, words):
                draft = drafted(draft, post.rng.choice(moves))
                if self._moved_too_far(post, benign, draft):
                    # The label is not asked for: past the threshold, a flip counts for nothing.
                    post.closest = post.closest or (post.margin, draft)
                    return
                yield from post.attempt([draft])

    def _moved_too_far(self, post: Post, benign: Explanation, draft: Draft) -> bool:
        if self.threshold == 1:
            return False
        edited = replace(self.explain(post, draft.text, benign), explained=benign.explained)
        after = carried_back(benign, edited)[: len(benign.spans)]
        shift = order_shift(scaled(benign.weights), scaled(after))
        post.extra["order_shift"] = max(shift, post.extra.get("order_shift", 0))
        return shift > self.threshold
