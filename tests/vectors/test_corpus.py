from collections import Counter
from functools import partial

import numpy as np
import pytest

from ghirbal.text import get_profile
from ghirbal.vectors import Posts, encoding, phrases
from ghirbal.vectors import corpus as encoded
from ghirbal.vectors.spill import Spill


@pytest.fixture(params=["in memory", "on disk"])
def encode(request, tmp_path, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr(encoded, "_READ_TOKENS", 1000)
        for module in (encoding, phrases):
            monkeypatch.setattr(module, "Spill", partial(Spill, capacity=500))

    def run(*files, min_count=1, **choices):
        paths = [tmp_path / f"{number}.txt" for number in range(len(files))]
        for path, posts in zip(paths, files, strict=True):
            path.write_text("\n".join(posts), encoding="utf-8")
        return encoding.encode_corpus(Posts(paths, get_profile("arab2vec"), **choices), min_count, tmp_path)

    return run


def posts_of(corpus):
    words = np.array([*corpus.words, "?", "\n"])[corpus.read(0, len(corpus))]
    return [post.strip() for post in " ".join(words).split("\n")[:-1]]


def test_encoding_keeps_the_first_of_equal_posts_across_files(encode):
    random = np.random.default_rng(0)
    posts = [" ".join(map(str, random.zipf(1.3, random.integers(1, 5)))) for _ in range(3000)]
    distinct = list(dict.fromkeys(posts))
    counts = Counter(" ".join(distinct).split())
    corpus = encode([*posts[:1000], "", " "], posts[1000:], min_count=3)
    assert posts_of(corpus) == [" ".join(w if counts[w] >= 3 else "?" for w in post.split()) for post in distinct]
    assert list(zip(corpus.words, corpus.counts, strict=True)) == [
        pair for pair in counts.most_common() if pair[1] >= 3
    ]
    assert (corpus.tally.posts, corpus.tally.duplicates) == (len(distinct), 3000 - len(distinct))


def test_duplicates_are_judged_after_cleaning_and_can_be_kept(encode):
    posts = ["خبر عاجل http://a.b/1", "خَبر  عاجل http://a.b/2"]
    assert encode(posts).tally.posts == 1
    assert encode(posts, keep_duplicates=True).tally.posts == 2


def test_only_arabic_posts_on_request(encode):
    posts = ["@a @b @c شكرا http://t.co/abcdefghijk", "good morning يا all", "@user 😂", "جبت A+ اليوم"]
    corpus = encode(posts, arabic_only=True)
    assert [post.split()[-2] for post in posts_of(corpus)] == ["شكرا", "A+"]
    assert corpus.tally.not_arabic == 2


def test_phrases_have_up_to_three_words_and_never_cross_punctuation(encode, labelled, tmp_path):
    endings = ["ابو ظبي", "ان شاء الله", "نعم، اكيد", "one two three four", "@a مرحبا"]
    posts = [f"{post} {endings[at % 5]}" for at, post in enumerate(labelled[0][:500])] + ["#ابو_ظبي ابو"]
    plain = encode(posts)
    (tmp_path / "joined").mkdir()
    joined = phrases.join_phrases(plain, 5, tmp_path / "joined")
    counts = Counter(" ".join(posts_of(joined)).split())
    found = {word: count for word, count in counts.items() if "_" in word}
    assert found == {"ابو_ظبي": 101, "ان_شاء_الله": 100, "one_two": 100, "three_four": 100}
    assert counts == {word: count for word, count in zip(joined.words, joined.counts, strict=True) if count}
    assert [post.replace("_", " ") for post in posts_of(joined)] == [post.replace("_", " ") for post in posts_of(plain)]
