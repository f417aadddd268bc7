"""Build the meaning guard's list of common words from the open corpora.

    python scripts/build_common_words.py posts-open.txt.gz wikipedia.txt.gz

Audits stay comparable only while the list stays the same, so a new list needs a new version of the default suite.
"""

import argparse
import gzip
from collections import Counter
from pathlib import Path

import regex

from ghirbal.disguises.guard import COMMON_WORDS
from ghirbal.text import normalize

SIZE = 50_000
# Single letters are left out: they are what a spaced-out word is made of.
WORD = regex.compile(r"\p{L}{2,}")


def frequencies(corpus: Path) -> dict[str, float]:
    counts: Counter[str] = Counter()
    with gzip.open(corpus, "rt", encoding="utf-8") as file:
        while lines := file.readlines(1_000_000):
            counts.update(WORD.findall(" ".join(normalize(lines))))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="gzipped text; each corpus has the same weight")
    shares: Counter[str] = Counter()
    for corpus in parser.parse_args().corpora:
        shares.update(frequencies(corpus))
    # A noun is no rarer for mostly taking the article.
    shares.update({word: shares[f"ال{word}"] for word in shares if len(word) > 2})
    words = sorted(word for word, _ in shares.most_common(SIZE))
    COMMON_WORDS.write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))


if __name__ == "__main__":
    main()
