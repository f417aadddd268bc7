"""A word list beside `glin-profanity`: catches on disguised words, false matches, and the cost of 10,000 entries."""

import gzip
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from random import Random

from glin_profanity import Filter

import ghirbal
from benchmarks.harness import SHARED, Figure, task
from ghirbal.data.abuse import abusive_entries
from ghirbal.models.rules.rules import Rules
from ghirbal.text import script

_WORDS, _SENTENCES, _ENTRIES, _TIMED_POSTS = 200, 1000, 10_000, 10_000
_DIGITS = str.maketrans("حعخطق", "73569")
_DISGUISES: dict[str, Callable[[str], str]] = {
    "as listed": lambda word: word,
    "with clitics": lambda word: f"وال{word}",
    "spaced": " ".join,
    "dotted": ".".join,
    "stretched": lambda word: word[:2] + word[1] * 3 + word[2:],
    "with tatweel": script.TATWEEL.join,
    "dotless": lambda word: word.translate(str.maketrans(script.DOTLESS)),
    "with a digit": lambda word: word[0].translate(_DIGITS) + word[1:],
    "in Arabizi": lambda word: (
        "".join(script.ARABIZI[letter][0] for letter in script.fold(word)).removesuffix("h")
        + "a" * word.endswith(("ة", "ه"))
    ),
}


def run() -> Iterator[Figure]:
    listed = [entry.text for entry in abusive_entries() if entry.severity == 3]
    arabic = [word for word in listed if len(word) > 3 and set(word) <= set(script.ARABIC_LETTERS)]
    words = Random(0).sample([word for word in arabic if not word.startswith("ال")], _WORDS)
    rules, peer = Rules(block=tuple(words)), _peer(words)
    for name, disguise in _DISGUISES.items():
        changed = [disguise(word) for word in words if name == "as listed" or disguise(word) != word]
        yield _compared(f"caught: {name}", [f"هذا {word} فعلا" for word in changed], rules, peer)
    yield _compared("Wikipedia paragraphs that match", _lines("wikipedia", _SENTENCES), rules, peer)
    yield from _speed([*listed, *_made_up(_ENTRIES - len(listed))])


def _peer(words: list[str]) -> Filter:
    return Filter({"languages": [], "custom_words": words, "detect_leetspeak": True, "normalize_unicode": True})


def _compared(measure: str, posts: list[str], rules: Rules, peer: Filter) -> Figure:
    found = rules.find(posts).values()
    blocked = sum(any(match.certain for match in matches) for matches in found)
    ours = f"{len(found) / len(posts):.1%} ({blocked / len(posts):.1%} blocked)"
    return Figure(f"{measure}, of {len(posts):,}", ours, f"{sum(map(peer.is_profane, posts)) / len(posts):.1%}")


def _lines(corpus: str, count: int) -> list[str]:
    with gzip.open(SHARED / "data" / "corpus" / f"{corpus}.txt.gz", "rt", encoding="utf-8") as lines:
        return [line.strip() for line in islice(lines, 0, 10 * count, 10)]


def _made_up(count: int) -> list[str]:
    """Words of the pattern of شرموط."""
    roots = Random(0).sample(list(product("بتجحخدرزسشصطعغفقكلمن", repeat=4)), count)
    return ["{}{}{}و{}".format(*root) for root in roots]


def _microseconds(work: Callable[[Sequence[str]], object], posts: Sequence[str]) -> float:
    """CPU time a post, on posts that were not used to warm up."""
    work(posts[: len(posts) // 10])
    start, timed = time.process_time(), posts[len(posts) // 10 :]
    work(timed)
    return (time.process_time() - start) / len(timed) * 1e6


def _speed(entries: list[str]) -> Iterator[Figure]:
    posts, rules, peer = _lines("posts-other", _TIMED_POSTS), Rules(block=tuple(entries)), _peer(entries)
    ours, theirs = (
        _microseconds(rules.find, posts),
        _microseconds(lambda some: [*map(peer.is_profane, some)], posts[:50]),
    )
    yield Figure(f"µs a post to find {_ENTRIES:,} entries", f"{ours:.0f}", f"{theirs:,.0f}")
    data = task("mpold", "train")
    for name, model in (("ready", ghirbal.load("ready")), ("linear", ghirbal.train(data, rounds=0))):
        alone = _microseconds(model.classify, posts)
        yield Figure(f"speed lost, {name} ({alone:.0f} µs a post)", f"{ours / (alone + ours):.0%}", target="10%")
