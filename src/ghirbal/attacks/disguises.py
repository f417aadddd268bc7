"""Random disguises that need no model, for augmentation and for measuring false positives."""

from collections.abc import Iterable, Sequence
from random import Random

from ghirbal.attacks import rewrites
from ghirbal.attacks.editor import Editor, Move
from ghirbal.attacks.edits import Draft, Edit, apply_edits
from ghirbal.attacks.guard import keeps_meaning
from ghirbal.attacks.kinds import JOIN, KINDS, READABLE
from ghirbal.registry import choose

_SLIPS = ("visual", "phonetic", "misspelling", "keyboard", "drop", "swap")
_CHOICES = 4


def disguise(text: str, rng: Random, kinds: Sequence[str] = READABLE, share: float = 0.2, guard: bool = True) -> str:
    """Give about `share` of the words, and at least one, a random edit. Each kind that fits is as likely as another."""
    editor = Editor(text, guard)
    count = min(len(editor.words), max(1, round(share * len(editor.words)))) if share > 0 else 0
    words = rng.sample(range(len(editor.words)), count)
    moves = [move for word in words for move in _random_moves(editor, word, kinds, rng)]
    chosen = dict(reversed(editor.allowed(Draft(text), moves)))
    return apply_edits(text, [edit for edits in chosen.values() for edit in edits])


def _random_moves(editor: Editor, word: int, kinds: Sequence[str], rng: Random) -> list[Move]:
    """A few, in case the guard refuses the first."""
    token = editor.words[word]
    moves: list[Move] = []
    for name in rng.sample(list(kinds), len(kinds)):
        if name == JOIN:
            moves += [(word, (edit,)) for edit in editor.options(word, (JOIN,))]
        elif proposals := list(choose("kind of disguise", name, KINDS).propose(token.text)):
            moves.append((word, (Edit(*rng.choice(proposals), name).shifted(token.start),)))
        if len(moves) == _CHOICES:
            break
    return moves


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
    for rewrite in rng.choices(rewriters, k=2 * _CHOICES):
        if (other := rewrite(word, rng)) != word and keeps_meaning([(word, other)])[0]:
            return other
    return word
