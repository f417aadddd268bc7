"""Naming the disguises in a post. The names are those of the attacks that make them."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel, Levenshtein

from ghirbal.text import script
from ghirbal.text.characters import ARABIC, DIGIT, EMOJI, LATIN, LETTER, kinds
from ghirbal.text.profiles import default

_NORMALIZE = default()
_ARABIC = "ء-غف-ي"
_LETTER = f"[{_ARABIC}A-Za-z]"
_DOTLESS = "ٮڡٯں"

# Normalising undoes these, so they are seen in the post itself.
_SEEN = {
    # Left out: shadda and the ending اً, which ordinary spelling has.
    "diacritics": f"[{script.SHORT_VOWELS}\u064c\u064d\u0652](?<=[{_ARABIC}\u0651].)",
    "dotless": f"[{_DOTLESS}]",
    # Laughter is no disguise.
    "elongation": rf"([{_ARABIC}a-z])\1\1(?<![هخٮw])",
    "invisible": f"[{script.INVISIBLE}](?<={_LETTER}.)[{script.INVISIBLE}]*+{_LETTER}",
    "lookalikes": f"[{''.join(script.LOOKALIKES.values()).replace('ں', '')}]",
    # Left out: the ligature لا, which some keyboards type, and the blessings from U+FDF0.
    "presentation": "[\ufb50-\ufdef\ufe80-\ufef4]",
    "tatweel": f"{script.TATWEEL}(?<=[{_ARABIC}].){script.TATWEEL}*+[{_ARABIC}]",
}
_SEARCHES = {kind: re.compile(pattern).search for kind, pattern in _SEEN.items()}
# Those that a restored text goes without. Vowel marks are also honest spelling, and dots need the decoder.
_ORNAMENTS = ("elongation", "invisible", "lookalikes", "presentation", "tatweel")
_has_arabic, _has_latin = re.compile(f"[{_ARABIC}{_DOTLESS}]").search, re.compile("[A-Za-z]").search

# What a letter may have been replaced with. Where two kinds fit, the first is named.
_REPLACEMENTS = (
    ("homoglyphs", script.HOMOGLYPHS),
    ("homoglyphs", script.LEET),
    ("visual", script.SHAPE_SWAPS_INSIDE),
    ("visual", script.SHAPE_SWAPS_FINAL),
    ("phonetic", script.SAME_SOUND),
    ("phonetic", script.SAME_SOUND_FINAL),
    ("misspelling", script.HAMZA_MISSPELLINGS),
    ("misspelling", script.ENDING_MISSPELLINGS),
    ("keyboard", script.NEIGHBOURING_KEYS),
)


def has_ornament(text: str) -> bool:
    return any(_SEARCHES[kind](text) for kind in _ORNAMENTS)


def disguises_in(text: str, restored: str) -> list[str]:
    """The kinds of disguise that show in a post, or that explain how it differs from `ghirbal.restore(text)`."""
    found = {kind for kind, search in _SEARCHES.items() if search(text)}
    if restored != text:
        written, meant = (plain.split() for plain in _NORMALIZE([text, restored]))
        start = first = 0
        for end, last, same in Indel.opcodes(written, meant).as_matching_blocks():
            found.update(_explain(written[start:end], meant[first:last]))
            start, first = end + same, last + same
    # In a dotless post, every letter that lost its dots looks like a swap.
    return sorted(found - {"visual"} if "dotless" in found else found)


def _explain(written: list[str], meant: list[str]) -> Iterator[str]:
    source, target = " ".join(written), " ".join(meant)
    if _has_arabic(target) and any(_has_latin(word) and not _has_arabic(word) and len(word) > 1 for word in written):
        yield "arabizi"
        return
    for tag, start, end, first, last in Levenshtein.opcodes(source, target).as_list():
        if tag == "equal":
            continue
        if tag == "replace" and sorted(source[start:end]) != sorted(target[first:last]):
            yield from map(_replaced, source[start:end], target[first:last], strict=False)
        elif _is_swap(source, target, start, first):
            yield "swap"
        elif tag == "insert":
            yield "join" if " " in target[first:last] else "drop"
        else:
            yield from (_added(character, source[max(start - 1, 0) : end + 1]) for character in source[start:end])


def _is_swap(source: str, target: str, start: int, first: int) -> bool:
    """Two letters that changed places come as one replacement, or as a deletion and an insertion."""
    shifts = ((0, 0), (2, 1), (1, 2))
    pairs = ((source[start - back : start - back + 2], target[first - ago : first - ago + 2]) for back, ago in shifts)
    return any(len(set(one)) == 2 and one.isalpha() and one == other[::-1] for one, other in pairs)


def _added(character: str, around: str) -> str:
    kind = kinds()[ord(character)]
    if kind == EMOJI:
        return "emoji"
    if kind < DIGIT:
        return "split"
    return "elongation" if 2 * character in around else "misspelling"


def _replaced(written: str, meant: str) -> str:
    if written in _DOTLESS:
        return "dotless"
    if named := next((kind for kind, table in _REPLACEMENTS if written in table.get(meant, "")), None):
        return named
    kind = kinds()[ord(written)]
    if kind in (DIGIT, LATIN) and kinds()[ord(meant)] == ARABIC:
        return "digits"
    if kind < LETTER:
        return _added(written, "")
    return "misspelling" if written.isascii() or written in script.ARABIC_LETTERS else "decorated"
