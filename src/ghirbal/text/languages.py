"""Which language a post is in, so that a model can hand over what it never learned to read.

A script's name stands for its usual languages. `Arabizi` and `Persian` are told apart from the rest of their scripts,
and `Persian` takes in Urdu, Kurdish and Pashto.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import telltales
from ghirbal.text.normalizer import LINK, MENTION, Normalize
from ghirbal.text.packed import Packed, chunks, encode, pack
from ghirbal.text.profile import Profile
from ghirbal.text.profiles import defended
from ghirbal.text.restoration.lines import Lines
from ghirbal.text.restoration.literals import MEASURES, literals
from ghirbal.text.restoration.step import Restore
from ghirbal.text.steps import Mask, Reading
from ghirbal.text.writing_systems import LEAST_SHARE, SCRIPTS, count_by_class, letter_counts, sample_of

ARABIZI, PERSIAN, MISREAD, LOST = "Arabizi", "Persian", "misread", "lost"

_NORMALIZE = Normalize(emoji_joiners=False)
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_ARABIC_WORD = re.compile("[\u0620-\u06d5]")
# Accented languages seldom have four accented letters or signs in a row.
_HIGH_RUN = re.compile(r"([\x80-\u024f])(?!\1)[\x80-\u024f\u2010-\u2122]{3}")
_ARABIC, _LATIN = SCRIPTS.index("Arabic"), SCRIPTS.index("Latin")
# What each character is a sign of: most are none.
_, _PLAIN_ARABIC, _OF_EAST, _OF_MISREADING, _TAH, _OF_LOSS, _ASCII_LETTER, _OTHER_LETTER = range(8)
# An Arabic post may hold this many foreign words, whatever its length.
_FEW = 3


@cache
def _signs() -> NDArray[np.uint8]:
    table = np.zeros(0x110000, np.uint8)
    table[0x250:0x600] = table[0x700:0x2000] = table[0x2D00:0xD800] = table[0xFB00:0xFE00] = _OTHER_LETTER
    table[0xFE70:0xFF5F] = table[0x1D400:0x1D800] = _OTHER_LETTER
    table[0x621:0x64B], table[0x671:0x6D6], table[0x80:0x250] = _PLAIN_ARABIC, _OF_EAST, _OF_MISREADING
    table[encode("«»\xa0")] = 0
    table[encode("†‡„‚‰ˆ")], table[encode("طظ")], table[encode("?\ufffd")] = _OF_MISREADING, _TAH, _OF_LOSS
    table[65:91] = table[97:123] = _ASCII_LETTER
    return table


def languages_of(written: Packed, arabizi: NDArray[np.int64] | None = None) -> list[str | None]:
    """Each post's language, `misread` or `lost`; None for a post with no words. `arabizi` is a reading's."""
    posts = len(written.offsets) - 1
    _, arabic, eastern, high, tah, lost, ascii_letters, other = count_by_class(written, _signs(), 8).T
    arabic = arabic + tah + eastern
    languages = np.full(posts, "Arabic", object)
    rows = np.flatnonzero((eastern > 0) | (arabic <= ascii_letters + high + other))
    if len(rows) == 0 and not (high.any() or lost.any()):
        return list(languages)
    languages[rows] = _by_words(written.take(rows), np.full(len(rows), -1) if arabizi is None else arabizi[rows])
    # UTF-8 that was read a byte at a time starts each Arabic letter with Ø or Ù, or under Windows-1256 with ط or ظ.
    rows = np.flatnonzero((high >= 4) & (high > arabic + other) & (2 * high > ascii_letters))
    languages[rows[[bool(_HIGH_RUN.search(text)) for text in written.take(rows).texts()]]] = MISREAD
    languages[(tah >= 3) & (2 * tah > arabic) & (high > 0)] = MISREAD
    no_words = np.array([language is None for language in languages], bool)
    languages[(lost >= 3) & (arabic + other == 0) & (no_words | (lost > ascii_letters))] = LOST
    return list(languages)


def _by_words(written: Packed, arabizi: NDArray[np.int64]) -> list[str | None]:
    normalised = _NORMALIZE.apply(written)
    for start, end in literals(Lines(normalised)):
        normalised.characters[start:end] = ord(" ")
    texts = [text.replace(MENTION, " ").replace(LINK, " ") for text in normalised.texts()]
    return list(map(_language, texts, letter_counts(pack(texts)).tolist(), arabizi.tolist(), strict=True))


def _language(text: str, letters: list[int], arabizi: int) -> str | None:
    words = [word for word in _WORD.findall(text) if not word.isdigit() and word.lower() not in MEASURES]
    arabic = [word for word in words if _ARABIC_WORD.search(word)]
    others = [word for word in words if not _ARABIC_WORD.search(word) and not telltales.belongs_anywhere(word.lower())]
    script = SCRIPTS[max(range(len(SCRIPTS)), key=lambda at: letters[at] * (at != _ARABIC))]
    if arabic:
        foreign = sum(map(telltales.is_foreign_in_arabic_script, arabic))
        if foreign and foreign >= len(arabic) / (6 if foreign > 1 else 4):
            return PERSIAN
        unnamed = [word for word in others if not word[0].isupper() or telltales.is_foreign(word.lower())]
        if len(unnamed) <= max(_FEW, 2 * len(arabic)) and (script == "Latin" or len(others) <= _FEW * len(arabic)):
            return "Arabic"
    if not others or script == "Arabic":
        return None
    if script != "Latin":
        return script
    return _latin_language(others, len(arabic), lambda: _reads_as_arabic(text, letters, arabizi))


def _latin_language(words: list[str], arabic_words: int, reads_as_arabic: Callable[[], bool]) -> str | None:
    """Arabizi is full of French and English, so a few of its own words outweigh more of theirs."""
    lower = [word.lower().replace("’", "'") for word in words]
    ours, foreign = sum(map(telltales.is_arabizi, lower)), sum(map(telltales.is_foreign, lower))
    if foreign > 3 * ours + arabic_words and (foreign > 1 or len(words) <= _FEW or not reads_as_arabic()):
        return "Latin"
    if ours or reads_as_arabic():
        return ARABIZI
    if len(words) <= 4 and all(word.istitle() for word in words):
        # Somebody's name, as when friends are tagged.
        return None if len(words) > 1 or not telltales.looks_european(lower[0]) else "Latin"
    return "Latin" if 3 * sum(map(telltales.looks_european, lower)) >= len(words) else ARABIZI


def _reads_as_arabic(text: str, letters: list[int], arabizi: int) -> bool:
    if arabizi < 0:
        arabizi = _shipped().read(pack([text])).arabizi[0]
    return 2 * arabizi >= letters[_LATIN]


_shipped = cache(defended)


def usual_languages(texts: Sequence[str]) -> list[str]:
    """What a model trained on these texts can read, commonest first."""
    found = [language for chunk in chunks(sample_of(texts)) for language in languages_of(pack(chunk))]
    counts = Counter(language for language in found if language not in (None, MISREAD, LOST))
    return [str(language) for language, count in counts.most_common() if count >= LEAST_SHARE * counts.total()]


def unreadable(written: Packed, reading: Reading, languages: Sequence[str] | None, profile: Profile) -> Mask:
    """Whether each post is mostly outside the model's languages, which are None for a model with no record."""
    # Nothing turns on what is Arabizi if all of the Latin script is readable.
    reads_latin = not languages or "Latin" in languages
    found = languages_of(written, np.zeros_like(reading.arabizi) if reads_latin else reading.arabizi)
    readable = {None, *(languages or (*SCRIPTS, PERSIAN))}
    if reads_latin or ("Arabic" in readable and (reading.arabizi >= 0).any()):
        readable.add(ARABIZI)
    if PERSIAN in found and _knows_persian(profile):
        readable.add(PERSIAN)
    return np.array([language not in readable for language in found], bool)


def _knows_persian(profile: Profile) -> bool:
    """An older model recorded only its scripts, but its lexicon shows what it was trained on."""
    restore = profile.find(Restore)
    return restore is not None and restore.lexicon.chance("از") > restore.lexicon.chance("في") / 10


def likely_cause(texts: Sequence[str], languages: Sequence[str] | None) -> str:
    """Why these unreadable posts, which make up most of a file, cannot be read, and what to do about it."""
    commonest = Counter(languages_of(pack(texts))).most_common(1)[0][0]
    if commonest == MISREAD:
        return (
            "They look like Arabic that was read in the wrong encoding. Give the right one with --encoding or, if the "
            "file was saved that way, export it again as UTF-8."
        )
    if commonest == LOST:
        return "Their letters were replaced with question marks when the file was saved. Export it again as UTF-8."
    named = {PERSIAN: "Persian or a related language", ARABIZI: ARABIZI}.get(commonest or "", f"{commonest} letters")
    return (
        f"They are in {named}, and the model learned {' and '.join(languages or ())}. Check the text column with "
        "--text, or train on posts in that language."
    )
