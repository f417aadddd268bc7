"""Which disguises have no innocent reading. All others are guesses, which may ask for review and never block."""

import re
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from ghirbal.jit import kernel
from ghirbal.text import script
from ghirbal.text.packed import encode
from ghirbal.text.restoration.alphabet import ARABIC, LATIN, LETTERS, SIGN, SIGNS, signs
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import NOWHERE, ROOT, Nodes, child
from ghirbal.text.restoration.workspace import Integers

_PIECE = re.compile(r"[^\W_]+")
_COUNTED = re.compile("([وف]?(?:ال|بال|لل|[بل])?)[0-9]+([ء-ي]{3,})")
_DOTLESS = frozenset("ٮڡٯ")
# These stand alone in everyday writing, as clitics or initials.
_LONE_LETTERS = "وبلفعكام"
# Arabizi spellings that more often mean another letter.
_RARE_SPELLINGS = {("p", "ب"), ("k", "ق"), ("c", "س"), ("x", "خ"), ("a", "ع"), ("a", "ي"), ("t", "ث"), ("s", "ث")}
# The share of its outline's uses that a word must have, for dotless letters to mean it.
_LEAST_SHARE = 0.8


@cache
def sign_readings() -> dict[str, list[str]]:
    """The letters that one or two signs may stand for; "" if they may be noise or a short vowel."""
    readings = defaultdict(list)
    for table in (script.ARABIZI, script.DIGIT_LETTERS, script.LEET):
        for letter, spellings in table.items():
            for spelling in spellings:
                if (spelling, letter) not in _RARE_SPELLINGS:
                    readings[spelling].append(letter)
    return dict(readings)


@lru_cache(maxsize=4096)
def spells(written: str, word: str) -> bool:
    """Whether the signs give the word with none of its letters swapped, dropped or replaced by an ordinary one."""
    # A sign of another script inside an Arabic word cannot be part of any innocent word.
    foreign_is_noise = any(sign in ARABIC for sign in written)
    # For each place among the signs, how much of the word those before it can spell.
    reached: list[set[int]] = [{0}, *(set() for _ in written)]
    for at, character in enumerate(written):
        named = SIGNS[signs()[ord(character)]]
        sign = named.lstrip("~")
        # An unusual letter has lost the dots that tell its shape's letters apart.
        alike = script.SHAPE_SWAPS_INSIDE.get(sign, "") if named != sign else ""
        repeats = at > 0 and character == written[at - 1]
        silent = sign not in LETTERS and not sign.isdigit() if len(sign) > 1 else not sign.isalnum()
        noise = foreign_is_noise and sign not in ARABIC
        short_vowel = sign in script.ARABIZI_VOWELS and word[0] not in LATIN and at + 1 < len(written)
        if repeats or silent or noise or short_vowel:
            reached[at + 1] |= reached[at]
        for width, spelling in ((1, sign), (2, written[at : at + 2])):
            if at + width <= len(written):
                letters = (spelling, *sign_readings().get(spelling, ()), *(alike if width == 1 else ""))
                reached[at + width] |= {done + 1 for done in reached[at] if word[done : done + 1] in letters}
    return len(word) in reached[-1]


def is_certain(written: str, word: str, lexicon: Lexicon) -> bool:
    """Whether `written` can only be a disguise of `word`."""
    pieces = _PIECE.findall(written)
    if _DOTLESS.intersection(written):
        return _share_of_outline("".join(pieces), word, lexicon) >= _LEAST_SHARE
    if len(word) < 2 or not spells(written.lower(), word):
        return False
    if len(pieces) < 2 or (len(pieces) > 2 and sum(len(piece) == 1 for piece in pieces) > 1):
        return True
    if not re.search(r"[\s.,،/-]", written):
        return not all(len(piece) > 1 and lexicon.is_valid(piece) for piece in pieces)
    lone = (script.ARABIC_LETTERS if all(len(piece) == 1 for piece in pieces) else _LONE_LETTERS) + "ai"
    if " " not in written and len(word) > 2:
        lone = "و"
    return not all(
        piece.isdigit() or (piece in lone if len(piece) == 1 else lexicon.is_valid(piece)) for piece in pieces
    )


def is_counted_word(written: str, word: str, lexicon: Lexicon) -> bool:
    """Whether a change would lose the number before a valid word, as in و7معلمين."""
    counted = _COUNTED.fullmatch(written)
    if not counted or not lexicon.is_valid(counted[2]):
        return False
    return word == counted[1] + counted[2] or not spells(written, word)


@cache
def _dotted() -> dict[str, int]:
    """For each letter of a dotless word, a mask of the letters that it may be."""
    masks = {letter: 1 << SIGN[letter] for letter in ARABIC} | dict.fromkeys(_DOTLESS, 0)
    for table in (script.DOTLESS, script.DOTLESS_FINAL):
        for letter, bare in table.items():
            if bare in masks and letter in SIGN:
                masks[bare] |= 1 << SIGN[letter]
    return masks


def _share_of_outline(written: str, word: str, lexicon: Lexicon) -> float:
    masks = np.array([_dotted().get(letter, 0) for letter in written], np.int64)
    fits = len(word) == len(masks) and all(masks >> signs()[encode(word)] & 1)
    return lexicon.chance(word) / max(_chance_of_any(lexicon.nodes, masks), 1e-300) if fits else 0.0


@kernel
def _chance_of_any(nodes: Nodes, masks: Integers) -> float:
    """The total chance of the words whose letters are within the masks."""
    total, paths = 0.0, [(ROOT, 0)]
    while paths:
        node, depth = paths.pop()
        if depth == len(masks):
            total += np.exp(-float(nodes[node]["cost"]) / NAT) if nodes[node]["cost"] < IMPOSSIBLE else 0.0
            continue
        for letter in range(len(ARABIC)):
            following = child(nodes, node, letter) if masks[depth] >> letter & 1 else NOWHERE
            if following != NOWHERE:
                paths.append((following, depth + 1))
    return total
