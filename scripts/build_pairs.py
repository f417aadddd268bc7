"""Build the word pairs that restoration ships with: python scripts/build_pairs.py ../shared/data/corpus"""

import gzip
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
from build_lexicon import TARGET as LEXICON
from numpy.typing import NDArray
from safetensors.numpy import save_file

from ghirbal import normalize
from ghirbal.text.packed import encode
from ghirbal.text.restoration.alphabet import ARABIC, signs
from ghirbal.text.restoration.pairs import COLUMNS, EDGE, FILE, MOST_BONUS, ROWS, entry_of, pair_hash, word_hash

# Only the openly licensed corpora, with how much each one's odds count. Posts are what gets restored.
SHARES = {"posts-open.txt.gz": 0.7, "wikipedia.txt.gz": 0.3}
# Taken off each pair's count, since a pair seen once is mostly chance.
DISCOUNT = 0.85
_WORD = re.compile(f"[{ARABIC}]{{2,}}|\n")

Numbers = NDArray[np.int64]


@cache
def hashed(word: str) -> int:
    return EDGE if word == "\n" else word_hash(signs()[encode(word)])


def pairs_in(path: Path) -> tuple[Numbers, NDArray[np.float64], NDArray[np.float64]]:
    """Each pair's hash, its share of all pairs, and how many times more that is than chance would give."""
    lines = normalize(list(dict.fromkeys(gzip.decompress(path.read_bytes()).decode().split("\n"))))
    stream = np.fromiter((hashed(word) for line in lines for word in _WORD.findall(line + "\n")), np.int64)
    _, words, counts = np.unique(stream, return_inverse=True, return_counts=True)
    pairs, at, seen = np.unique(pair_hash.py_func(stream[:-1], stream[1:]), return_index=True, return_counts=True)
    shares = (seen - DISCOUNT) / len(stream)
    return pairs, shares, shares * len(stream) ** 2 / counts[words[at]] / counts[words[at + 1]]


def main(corpus: Path) -> None:
    found = [(weight, *pairs_in(corpus / name)) for name, weight in SHARES.items()]
    pairs, rows = np.unique(np.concatenate([hashes for _, hashes, _, _ in found]), return_inverse=True)
    shares = np.bincount(rows, np.concatenate([weight * shares for weight, _, shares, _ in found]))
    nats = np.log1p(2 * np.bincount(rows, np.concatenate([weight * odds for weight, _, _, odds in found])))
    entries = entry_of.py_func(pairs) | np.minimum(np.round(2 * nats), MOST_BONUS).astype(np.int64)
    # Each row keeps the pairs that tell most in all.
    order = np.lexsort((-shares * np.minimum(nats, 3), pairs % ROWS))
    places = pairs[order] % ROWS
    columns = np.arange(len(order)) - places.searchsorted(places)
    table, kept = np.zeros((ROWS, COLUMNS), np.uint16), columns < COLUMNS
    table[places[kept], columns[kept]] = entries[order][kept]
    save_file({"pairs": table}, LEXICON.with_name(FILE))
    print(f"{kept.sum():,} of {len(pairs):,} pairs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
