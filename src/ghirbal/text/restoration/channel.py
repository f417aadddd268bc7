"""What each disguise costs: minus the log of how often a writer puts that sign for that letter."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import script
from ghirbal.text.restoration.alphabet import ARABIC, LATIN, LETTER_COUNT, SIGN, SIGNS, Signs, digraphs
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT

# How a fragment of text is written. Each way has its own costs.
PLAIN, DOTLESS, ARABIZI, ENGLISH = range(4)

# In nats.
T = dict(SHAPE=5.0, SOUND=5.5, SPELLING=6.0, KEY=8.5, DROP=8.5, STRAY=9.5, SWAP=7.5, REPEAT=3.0, ENG=3.0)

# A sign, the letter that it stands for ("" for none) and the cost.
Rule = tuple[str, str, float]


class Channel(NamedTuple):
    """Each array is indexed first by the way of writing, then by the sign seen."""

    costs: NDArray[np.uint8]
    # A mask of the letters that have a cost.
    letters: NDArray[np.uint64]
    skips: NDArray[np.uint8]
    # The least that the sign can cost, to bound the search.
    least: NDArray[np.uint8]
    digraphs: Signs
    swaps: NDArray[np.uint8]
    repeat: int


def _written_as(table: Mapping[str, Iterable[str]], cost: float) -> Iterator[Rule]:
    for letter, written in table.items():
        for sign in written:
            yield script.FOLDS.get(sign, sign), script.FOLDS.get(letter, letter), cost


def _any_script(letters: str) -> Iterator[Rule]:
    for letter in letters:
        yield from ((letter, letter, 0), (f"~{letter}", letter, 1))
        yield from ((sign, letter, 5) for sign in ("symbol", "foreign", "@", "$"))
        yield from ((digit, letter, 7) for digit in "0123456789")
    yield from ((sign, "", 7) for sign in (*"ٮڡٯ0123456789", "foreign"))


def _slips(letters: str, extra: float) -> Iterator[Rule]:
    keys = {key: around for key, around in script.NEIGHBOURING_KEYS.items() if script.FOLDS.get(key, key) in letters}
    yield from _written_as(keys, T["KEY"] + extra)
    for letter in letters:
        yield from (("nothing", letter, T["DROP"] + extra), (letter, "", T["STRAY"] + extra))


def _plain() -> Iterator[Rule]:
    yield from _any_script(ARABIC)
    yield from _slips(ARABIC, 0)
    for table in (script.SHAPE_SWAPS_INSIDE, script.SHAPE_SWAPS_FINAL):
        yield from _written_as(table, T["SHAPE"])
        yield from ((f"~{sign}", letter, 2) for sign, letter, _ in _written_as(table, 0))
    for table in (script.SAME_SOUND, script.SAME_SOUND_FINAL):
        yield from _written_as(table, T["SOUND"])
    yield from ((sign, letter, 3) for sign, letters in script.DIALECT_LETTERS.items() for letter in letters)
    for table in (script.HAMZA_MISSPELLINGS, script.ENDING_MISSPELLINGS):
        yield from _written_as(table, T["SPELLING"])
    yield from ((sign, "", T["SPELLING"] + 1.5) for sign in "اويء")
    for table in (script.DOTLESS, script.DOTLESS_FINAL):
        yield from (rule for rule in _written_as(table, 0.5) if rule[0] in "ٮڡٯ")
    yield from _written_as(script.DIGIT_LETTERS, 1)
    yield from _written_as(script.ARABIZI, 2)
    yield from ((letter, "", 5) for letter in LATIN)


def _dotless() -> Iterator[Rule]:
    yield from (rule for rule in _plain() if rule[2] < T["SHAPE"])
    yield from _written_as(script.DOTLESS, 0.125)
    yield from _written_as(dict.fromkeys("بتثن", "ين") | {"ي": "ن", "ف": "ٯ"}, 4)


def _arabizi() -> Iterator[Rule]:
    for letter, spellings in script.ARABIZI.items():
        for rank, spelling in enumerate(spellings):
            yield spelling, letter, 0.25 if rank == 0 or spelling[0].isdigit() else 0.75 + rank / 4
    yield from ((vowel, "", 1.25) for vowel in script.ARABIZI_VOWELS)
    yield from (("nothing", letter, 4) for letter in "الءعهي")
    yield from _written_as(script.DIGIT_LETTERS, 2)


def _english(slips: bool) -> Iterator[Rule]:
    yield from _any_script(LATIN)
    yield from _written_as(script.LEET, 2)
    if slips:
        yield from _slips(LATIN, T["ENG"])


def build_channel(arabic: bool) -> Channel:
    """For a lexicon that knows little English, an odd English word is no slip; for one that does, it is no Arabizi."""
    ways = (_plain(), _dotless(), _arabizi() if arabic else (), _english(slips=not arabic))
    # The last column is for signs that stand for nothing.
    table = np.full((len(ways), len(SIGNS), LETTER_COUNT + 1), IMPOSSIBLE, np.uint8)
    for way, rules in enumerate(ways):
        for sign, letter, cost in rules:
            if sign in SIGN:
                place = way, SIGN[sign], SIGN.get(letter, LETTER_COUNT)
                table[place] = min(table[place], round(cost * NAT))
    swaps = [T["SWAP"] * NAT, IMPOSSIBLE, IMPOSSIBLE, IMPOSSIBLE if arabic else (T["SWAP"] + T["ENG"]) * NAT]
    return channel_of(table, np.array(swaps, np.uint8))


def channel_of(table: NDArray[np.uint8], swaps: NDArray[np.uint8]) -> Channel:
    possible = np.packbits(table[..., :LETTER_COUNT] < IMPOSSIBLE, axis=2, bitorder="little")
    letters = np.ascontiguousarray(possible.view(np.uint64)[..., 0])
    return Channel(table, letters, table[..., -1].copy(), table.min(axis=2), digraphs(), swaps, int(T["REPEAT"] * NAT))
