"""The restored text as a person should see it: the original, with only its disguised words replaced."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import compress
from typing import overload

import numpy as np
import regex

from ghirbal.text import script
from ghirbal.text.markup import rendered
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import as_texts, chunks, pack
from ghirbal.text.profile import Profile
from ghirbal.text.restoration.prices import EVERYTHING
from ghirbal.text.restoration.respell import Respell
from ghirbal.text.restoration.step import Restore, Restoring
from ghirbal.text.spotting import has_ornament
from ghirbal.text.steps import Mask

_NORMALIZE = Normalize(emoji_joiners=False)
# Left out: the blessings, which are whole phrases.
_LETTER = r"[[\p{Script=Arabic}&&\p{L}]--[\ufdf0-\ufdff]]"
_ARABIC_WORD = regex.compile(rf"{_LETTER}(?:[\p{{Mn}}{script.TATWEEL}{script.INVISIBLE}]*+{_LETTER})*+", regex.V1)


@cache
def _shipped() -> tuple[Restore, Respell]:
    return Restore(), Respell()


@lru_cache(maxsize=2)
def _widened(step: Restore) -> Restore:
    """Kept between calls, since a new step builds its tables again."""
    return step.within(EVERYTHING)


@overload
def restore(text: str, profile: Profile | None = None) -> str: ...  # type: ignore[overload-overlap]
@overload
def restore(text: Iterable[str], profile: Profile | None = None) -> list[str]: ...
def restore(text: str | Iterable[str], profile: Profile | None = None) -> str | list[str]:
    """Guess what a text says undisguised.

    Args:
        text: One text, or a list of them.
        profile: A model's `profile_`, to read with the words that it has learned.
    """
    if isinstance(text, str):
        return restore([text], profile)[0]
    step = careful_reading(profile)
    return [restored for chunk in chunks(as_texts(text)) for restored in _restored(chunk, step)]


def shown_readings(texts: Sequence[str], reader: Profile, guessed: Mask, unreadable: Mask) -> list[str]:
    """Each post as it was read. Only those that a guess decided show the wary reading's guesses."""
    shown, wary, careful = list(texts), reader.find(Restoring), careful_reading(reader)
    first = reader.find(Restore) or careful.step
    plain, guessing = ([wary.certain(), careful], [Restoring(first, first.lexicon), wary]) if wary else ([careful],) * 2
    for rows, steps in ((~guessed & ~unreadable, plain), (guessed & ~unreadable, guessing)):
        posts = list(compress(texts, rows))
        for step in steps if posts else ():
            posts = _restored(posts, step)
        for row, post in zip(np.flatnonzero(rows).tolist(), posts, strict=True):
            shown[row] = post
    return shown


def careful_reading(profile: Profile | None) -> Restoring:
    step = _widened((profile and profile.find(Restore)) or _shipped()[0])
    return Restoring(step, step.lexicon)


def _restored(texts: Sequence[str], step: Restoring) -> list[str]:
    """A word that the step leaves out stays in view."""
    shown = rendered(pack(texts))
    normalised = _NORMALIZE.apply(shown)
    found = step.decode(normalised)[0]
    places, words = found.take(np.flatnonzero(np.diff(found.words.offsets)))
    posts = normalised.offsets.searchsorted(places[:, 0], "right") - 1
    changes: dict[int, list[tuple[int, int, str]]] = {}
    within = places[:, :2] - normalised.offsets[posts, np.newaxis]
    for post, (start, end), word in zip(posts.tolist(), within.tolist(), words.texts(), strict=True):
        changes.setdefault(post, []).append((start, end, _shipped()[1].respell(word)))
    replaced = (_replace(text, changes[post]) if post in changes else text for post, text in enumerate(shown.texts()))
    return [_ARABIC_WORD.sub(_plain, text) if has_ornament(text) else text for text in replaced]


def _plain(word: regex.Match[str]) -> str:
    """The decoder never sees what normalising undoes, such as tatweel, so it reports no change for that."""
    if not has_ornament(word[0]):
        return word[0]
    written = unicodedata.normalize("NFKC", word[0])
    plain, spans = _NORMALIZE.align(written)
    pairs = zip((written[start] for start in spans[:, 0]), plain, strict=True)
    # The writer's own hamza, ة and ى are kept.
    return "".join(letter if "ء" <= letter <= "ي" else folded for letter, folded in pairs)


def _replace(text: str, changes: list[tuple[int, int, str]]) -> str:
    aligned = _NORMALIZE.align(text)
    pieces: list[str] = []
    done = 0
    for start, end, word in changes:
        start, end = aligned.source_of(start, end)
        pieces += [" " if pieces and start <= done else text[done:start], word]
        done = end
    return "".join(pieces) + text[done:]
