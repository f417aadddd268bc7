"""Random disguises that need no model, for augmentation and for measuring false positives."""

from collections.abc import Iterable, Sequence
from random import Random

from ghirbal.disguises import rewrites
from ghirbal.disguises.editor import Editor
from ghirbal.disguises.edits import Draft, Edit, apply_edits
from ghirbal.disguises.guard import keeps_meaning
from ghirbal.disguises.kinds import KINDS, READABLE
from ghirbal.registry import choose

_SLIPS = ("visual", "phonetic", "misspelling", "keyboard", "drop", "swap")
_TRIES = 6


def disguise(
    text: str, rng: Random, kinds: str | Sequence[str] = READABLE, share: float = 0.2, guard: bool = True
) -> str:
    """Give about `share` of the words, and at least one, a random edit. Each kind that fits is as likely as another."""
    kinds = [kinds] if isinstance(kinds, str) else kinds
    for kind in kinds:
        choose("kind of disguise", kind, KINDS)
    editor = Editor(text, guard)
    count = min(len(editor.words), max(1, round(share * len(editor.words)))) if share > 0 else 0
    words = rng.sample(range(len(editor.words)), count)
    edits: list[Edit] = []
    # A word whose edit the guard refuses gets another try.
    for _ in range(_TRIES):
        moves = [(word, (edit,)) for word in words if (edit := editor.random_edit(word, kinds, rng))]
        allowed = dict(editor.allowed(Draft(text), moves))
        edits += [edit for (edit,) in allowed.values()]
        words = [word for word, _ in moves if word not in allowed]
    return apply_edits(text, edits)


def _misspelt(word: str, rng: Random) -> str:
    return disguise(word, rng, _SLIPS, share=1)


STYLES: dict[str, rewrites.Rewriter] = {
    "spaced": rewrites.spaced,
    "stretched": rewrites.stretched,
    "misspelt": _misspelt,
    "digits": rewrites.with_digits,
}


def disguise_word(word: str, rng: Random, styles: Iterable[str] = tuple(STYLES)) -> str:
    """One word the way people disguise it, in one of `STYLES`. It comes back unchanged if no style fits."""
    rewriters = [choose("style", style, STYLES) for style in ([styles] if isinstance(styles, str) else styles)]
    for rewrite in rng.choices(rewriters, k=_TRIES):
        if (other := rewrite(word, rng)) != word and keeps_meaning([(word, other)])[0]:
            return other
    return word
