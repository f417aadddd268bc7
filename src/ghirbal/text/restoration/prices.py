"""The prices that decide how readily text is read as something else. Kernels count them in eighths of a nat."""

from typing import NamedTuple

NAT = 8
IMPOSSIBLE = 255
NEVER = 1 << 50

# Which fragments a pass may change: any; only dotless posts and Latin letters; or only Arabic words.
EVERYTHING, OTHER_SCRIPTS, ARABIC_WORDS = range(3)


class Prices(NamedTuple):
    """The defaults are careful: chosen on training posts, so that under 0.5% of clean words change."""

    scope: int = EVERYTHING
    # Added to the cost of keeping a word that is new, new but for its clitics, rare, or a single letter.
    novel: int = -4 * NAT
    inflected: int = -3 * NAT
    rare: int = -3 * NAT
    lone: int = 2 * NAT
    # Reading through a gap: with a space, without one, between single letters, and extra between two valid words.
    space_gap: int = 15 * NAT // 2
    symbol_gap: int = 3 * NAT
    letter_gap: int = 1 * NAT
    valid_gap: int = 3 * NAT
    # A space left out.
    joined: int = 8 * NAT
    # Within one word, costs past the knee count three times: few words hold two real slips.
    knee: int = 7 * NAT
    # Taken off every word's cost, for a lexicon whose costs would otherwise be negative.
    rebate: int = 0
    # If set, a word that the lexicon lacks is left out at this cost instead of being kept.
    unread: int = 0
