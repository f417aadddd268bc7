"""Train the segmenter's weights: python scripts/train_segmenter.py ../shared/data/linguistic/segmented-news-train.txt

It learns from that open file, and from the model-labelled dialect words in segmenter_examples.txt.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ghirbal.text.morphology import affixes, segmenter
from ghirbal.text.morphology.features import FACTS, find_features
from ghirbal.text.morphology.frequencies import shipped_frequencies
from ghirbal.text.morphology.letters import Integers, numbers_of
from ghirbal.text.morphology.ranking import candidates
from ghirbal.text.restoration.counts import shipped_counts
from ghirbal.text.script import fold

TARGET = Path(segmenter.__file__).with_name(segmenter.FILE)
EXAMPLES = Path(__file__).with_name("segmenter_examples.txt")
PENALTY, LEAST_WEIGHT = 0.15, 0.01
FOLDED_WORTH, LISTED_WORTH, BUILT_WORTH = 0.4, 1.5, 0.25

# `a b` combines facts, `a/2` takes one in steps of 2**(2-1), `a-b` is a difference and `*a` multiplies the weight.
TEMPLATES = """
prefix; inner_prefix; outer_prefix; inner_prefix first; inner_prefix first_two; inner_prefix length; prefix first
suffix; inner_suffix; outer_suffix; suffix ending; inner_suffix last; inner_suffix last_two; inner_suffix length
inner_suffix first; inner_prefix inner_suffix; inner_prefix outer_suffix; outer_prefix outer_suffix
has_suffix ending; has_suffix last; has_suffix last_two; has_prefix first; has_prefix first_two
stem; stem has_prefix has_suffix; stem inner_suffix; stem inner_prefix; tail suffix; head prefix; tail has_suffix
shape; shape has_prefix has_suffix; shape inner_prefix; shape inner_suffix; length has_prefix has_suffix
length n_stem/3; length attested/2; attested; length *n_before; length *n_after; length *n_stem
has_prefix has_suffix n_stem-n_word/2; has_prefix has_suffix n_word/3; has_prefix n_tail-n_word/2
has_suffix n_head-n_word/2; inner_prefix n_tail-n_word/3; inner_suffix n_stem-n_tail/3; inner_prefix n_word/3
inner_prefix *n_tail-n_word; inner_suffix *n_head-n_word; inner_suffix *n_stem-n_tail; inner_prefix *n_word
inner_suffix *n_word; inner_prefix *n_article_tail; inner_suffix *n_article_tail; inner_prefix first *n_other_person
inner_suffix first *n_other_person; has_prefix n_before-n_stem/3; has_suffix n_after-n_stem/3
has_suffix n_article_tail-n_article/3; inner_suffix *n_article_tail-n_article; has_prefix *attested
has_prefix n_and-n_stem/3; has_prefix n_article-n_stem/3; has_suffix n_her-n_stem/3; has_suffix last *n_after
has_prefix first *n_before; inner_suffix length *n_stem-n_tail; inner_prefix length *n_tail-n_word
""" + ";".join(f"{fact}/3;inner_suffix *{fact};inner_prefix *{fact}" for fact in FACTS[FACTS.index("n_article") :])


def parse_template(template: str) -> list[int]:
    *named, last = template.split()
    amount, _, step = last.removeprefix("*").partition("/")
    third, _, less = amount.partition("-")
    places = [FACTS.index(name or "one") for name in (*[*named, "", ""][:2], third, less)]
    return [*places, 0 if last.startswith("*") else int(step or 1)]


def written(segmented: str) -> str:
    return segmented.replace("ل+الله", "لله").replace("ل+ال+ل", "لل").replace("ل+ال+", "لل").replace("+", "")


def dialect_examples() -> Iterator[tuple[str, float]]:
    """The listed words. A block that starts with patterns gives each stem in each, where the word list has it."""
    counts = shipped_counts()
    for block in EXAMPLES.read_text(encoding="utf-8").split("\n\n"):
        words = [word for line in block.splitlines() if not line.startswith("#") for word in line.split()]
        patterns, stems = [word for word in words if "_" in word], [word for word in words if "_" not in word]
        built = (pattern.replace("_", stem) for pattern, stem in product(patterns, stems))
        yield from ((word, BUILT_WORTH) for word in built if fold(written(word)) in counts)
        yield from ((word, LISTED_WORTH) for word in stems if not patterns)


def examples(news: list[str]) -> Counter[str]:
    """What each segmented word is worth. Each is also given folded, since posts often lack hamza and ة."""
    worth = Counter({word: count**0.5 for word, count in Counter(news).items()})
    for word, weight in dialect_examples():
        worth[word] = max(worth[word], weight)
    for word, weight in list(worth.items()):
        if (plain := word.translate(str.maketrans("أإآةى", "اااهي"))) != word:
            worth[plain] += FOLDED_WORTH * weight
    return worth


def ways_to_split(segmented: str) -> tuple[Integers, list[bool]]:
    """The candidates for a word, and which of them give this answer."""
    word = written(segmented)
    rows, right = candidates(numbers_of(word), *affixes.trees(), shipped_frequencies()), []
    for start, end in rows[:, -2:].tolist():
        prefix, suffix = affixes.prefixes()[start], affixes.suffixes()[end]
        stem = word[len(prefix.written) : len(word) - len(suffix.written)]
        right.append(fold(prefix.shown + stem + suffix.shown) == fold(segmented))
    return rows, right


def train(worth: Counter[str]) -> dict[str, NDArray[np.generic]]:
    """A softmax over each word's candidates. Words whose answer is no candidate are left out."""
    listed = [part for part in TEMPLATES.replace("\n", ";").split(";") if part.strip()]
    templates = np.array(list(map(parse_template, listed)), np.uint8)
    words = [(*ways, weight) for word, weight in worth.items() if any((ways := ways_to_split(word))[1])]
    places, amounts = find_features(np.concatenate([rows for rows, _, _ in words]), templates)
    used, columns = np.unique(places.ravel(), return_inverse=True)
    matrix = csr_array((amounts.ravel().astype(float), columns, np.arange(0, places.size + 1, len(templates))))
    sizes, right = [len(rows) for rows, _, _ in words], np.concatenate([right for _, right, _ in words])
    starts, worths = np.cumsum([0, *sizes[:-1]]), np.array([weight for _, _, weight in words])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-200
        total, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = odds * (np.repeat(worths / total, sizes) - right * np.repeat(worths / wanted, sizes))
        return worths @ np.log(total / wanted) + PENALTY * weights @ weights, slope @ matrix + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"maxiter": 150, "maxcor": 5}).x
    kept = np.abs(weights) >= LEAST_WEIGHT
    print(f"{len(words):,} of {len(worth):,} words, {kept.sum():,} weights", file=sys.stderr)
    learned = {"places": used[kept].astype(np.int32), "weights": weights[kept].astype(np.float16)}
    return learned | {"templates": templates}


if __name__ == "__main__":
    save_file(train(examples(Path(sys.argv[1]).read_text(encoding="utf-8").split())), TARGET)
