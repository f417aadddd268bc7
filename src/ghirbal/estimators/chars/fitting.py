"""Choosing the word lists and the features of a new network."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ghirbal.data.abuse import CATEGORIES, abusive_entries, innocent_entries
from ghirbal.estimators.chars.features import BAGS, hash_words
from ghirbal.estimators.chars.reader import Columns, Reader, WordLists
from ghirbal.estimators.privacy import FEWEST_POSTS
from ghirbal.estimators.scores import Scores
from ghirbal.jit import kernel
from ghirbal.text.hashing import IS_WORD, Hashes, Vocabulary
from ghirbal.text.matching.forms import letter_costs
from ghirbal.text.matching.search import WRITTEN
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import Offsets, chunks, pack
from ghirbal.text.restoration.counts import shipped_counts

_KNOWN_WORDS = 120_000
# The shipped counts weigh a word of a post three times.
_POST_WEIGHT = 3
# The share of harmful posts to expect with an entry of each severity, the share under which it is mild, and the nats
# that it is preferred by for all of the rest.
_HARM_OF_LEVEL, _MILD, _WORTH_OF_HARM = (0.25, 0.55, 0.85), 0.45, 10
# A word of the training posts joins the entries if its posts are this much more harmful than others, in log-odds.
_TELLING = (1.5, 2.25, 3.0)
_TELLING_POSTS, _TELLING_LETTERS, _PRIOR_POSTS = 5, 3, 4
_COUNTER_BITS = 25


def fit_lists(posts: Sequence[str], risks: Scores | None) -> WordLists:
    """`risks` is each post's share of harm, for a task with harmful classes."""
    split = [_distinct_words(chunk) for chunk in chunks(posts)]
    counts, harm = Counter[str](), Counter[str]()
    for at, words in enumerate(words for chunk in split for words in chunk):
        counts.update(words)
        if risks is not None and risks[at] > 0.05:
            harm.update(dict.fromkeys(words, risks[at]))
    own = {word: _POST_WEIGHT * count for word, count in counts.items() if count >= FEWEST_POSTS}
    known = [word for word, _ in (Counter(shipped_counts()) | Counter(own)).most_common(_KNOWN_WORDS)]
    if risks is None:
        return WordLists(known, [], np.zeros(0, np.uint8), np.zeros(0, np.float32), letter_costs())
    listed, usual = _with_lexicon(known), risks.mean()
    words = [word for word, count in counts.items() if count >= _TELLING_POSTS and len(word) >= _TELLING_LETTERS]
    shares = np.array([(harm[word] + _PRIOR_POSTS * usual) / (counts[word] + _PRIOR_POSTS) for word in words])
    lists = _with_telling(listed, words, np.digitize(np.log(shares / (1 - shares) * (1 - usual) / usual), _TELLING))
    return _with_worth(lists, posts, risks)


def _with_worth(lists: WordLists, posts: Sequence[str], risks: Scores) -> WordLists:
    """Of the entries that a disguise fits, prefer the harmful and the usual. A mild one would only hide a worse."""
    uses, harm, done = np.zeros(len(lists.entries)), np.zeros(len(lists.entries)), 0
    for chunk in chunks(posts):
        words = cut(pack(chunk))
        found = lists.matcher.find(words, np.zeros(len(words.gaps), bool))[:, WRITTEN]["entry"]
        shares, done = risks[done : done + len(chunk)].repeat(np.diff(words.posts)), done + len(chunk)
        uses += np.bincount(found[found >= 0], minlength=len(uses))
        harm += np.bincount(found[found >= 0], shares[found >= 0], len(uses))
    expected = np.where(lists.groups > 0, np.take(_HARM_OF_LEVEL, (lists.groups - 1) % 3), 0)
    # However often people say it of themselves or in a joke, a severe entry is never mild.
    shares = np.maximum((harm + _PRIOR_POSTS * expected) / (uses + _PRIOR_POSTS), expected - 0.2)
    worth = np.where(shares > _MILD, _WORTH_OF_HARM * (shares - _MILD) + np.log1p(harm), -0.25)
    return replace(lists, worth=np.where(lists.groups > 0, worth, 0).astype(np.float32))


def _distinct_words(posts: Sequence[str]) -> list[list[str]]:
    joined, words = "".join(posts), cut(pack(posts))
    texts = [joined[start:end].lower() for start, end in words.spans.tolist()]
    return [list(dict.fromkeys(texts[start:end])) for start, end in zip(words.posts, words.posts[1:], strict=False)]


def _with_lexicon(known: list[str]) -> WordLists:
    innocent, abusive = innocent_entries(), abusive_entries()
    groups = [3 * CATEGORIES.index(entry.category) + entry.severity for entry in abusive] + [0] * len(innocent)
    entries = [entry.text for entry in abusive] + innocent
    return WordLists(known, entries, np.array(groups, np.uint8), np.zeros(len(entries), np.float32), letter_costs())


def _with_telling(lists: WordLists, words: list[str], levels: Offsets) -> WordLists:
    """Add the words that tell of harm, unless the lexicon finds them already."""
    cuts = cut(pack(words))
    unlisted = lists.matcher.find(cuts, np.zeros(len(cuts.gaps), bool))[cuts.posts[:-1], WRITTEN]["entry"] < 0
    new = np.flatnonzero(unlisted & (levels > 0))
    return replace(
        lists,
        entries=[*lists.entries, *(words[at] for at in new)],
        groups=np.append(lists.groups, 3 * len(CATEGORIES) + levels[new]).astype(np.uint8),
        worth=np.zeros(len(lists.entries) + len(new), np.float32),
    )


def fit_reader(lists: WordLists, posts: Sequence[str], size: int) -> Reader:
    """Keep the features that most posts have, and every one that the public entries have."""
    seen, counts = np.zeros(1 << _COUNTER_BITS, np.uint64), np.zeros((1 << _COUNTER_BITS, 2), np.int32)
    public, done = (
        [entry for entry, group in zip(lists.entries, lists.groups, strict=True) if group <= 3 * len(CATEGORIES)],
        0,
    )
    for texts, weight in ((posts, 1), (public, FEWEST_POSTS)):
        for chunk in chunks(texts):
            words = cut(pack(chunk))
            hashes, ends = hash_words(words, lists.evidence(words), True)
            _count(hashes, ends[BAGS * words.posts], done, weight, seen, counts)
            done += len(chunk)
    # Features that only describe a word are few, and disguises bring out those that are rare in plain posts.
    posts_with = np.where(seen & IS_WORD, counts[:, 0], counts[:, 0] * len(posts))
    kept = np.flatnonzero(posts_with >= FEWEST_POSTS)
    return Reader(lists, Vocabulary.of(seen[kept[np.argsort(-posts_with[kept], kind="stable")[:size]]]))


@kernel
def _count(hashes: Hashes, ends: Offsets, done: int, weight: int, seen: Hashes, counts: Columns) -> None:
    """Count the posts that have each feature, in a table of fixed size. A feature that finds no room is lost."""
    for post in range(1, len(ends)):
        for hashed in hashes[ends[post - 1] : ends[post]]:
            for step in range(8):
                slot = ((hashed >> IS_WORD) + np.uint64(step)) & np.uint64(len(seen) - 1)
                if seen[slot] == 0 or seen[slot] == hashed:
                    counts[slot, 0] += weight * (counts[slot, 1] != done + post)
                    seen[slot], counts[slot, 1] = hashed, done + post
                    break
