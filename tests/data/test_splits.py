import random
from collections import Counter

import numpy as np
import pytest

from ghirbal.data import Dataset, check_trainable, fold_numbers, near_repeat_groups, split
from ghirbal.errors import InputError

POST = "هذا الفريق لا يعرف كيف يلعب الكرة منذ رحيل المدرب القديم"


def random_posts(count):
    generator = random.Random(0)
    return [" ".join(f"w{generator.randrange(5000)}" for _ in range(10)) for _ in range(count)]


@pytest.mark.parametrize(
    "copy",
    [
        POST,
        f"RT @some_one: {POST}",
        f"@other {POST} https://example.org/x 😂😂",
        POST.replace("الكرة", "الكُـــره"),
        POST[:33] + "…",
        f"والله صدقت {POST} يا جماعة",
        *[POST.replace(word, "شيء") for word in POST.split()],
    ],
)
def test_copies_share_a_group(copy):
    groups = near_repeat_groups([POST, copy, "هذا الفريق لا يستحق كل هذا النقد من الصحافة", *random_posts(20)])
    assert groups[0] == groups[1]
    assert len(set(groups)) == 22


def test_posts_without_words_group_only_with_themselves():
    groups = near_repeat_groups(["😂", "😡", "😂", "", "@a"])
    assert groups[0] == groups[2] != groups[1]
    assert near_repeat_groups([]).shape == (0,)


def test_small_changes_do_not_chain_a_file_into_one_group():
    words = [f"w{number}" for number in range(1010)]
    assert np.bincount(near_repeat_groups([" ".join(words[at : at + 10]) for at in range(1000)])).max() <= 50


def test_folds_are_stratified_and_keep_groups_whole():
    generator = np.random.default_rng(0)
    labels, groups = generator.choice(list("abc"), 2000, p=[0.9, 0.08, 0.02]), generator.integers(1500, size=2000)
    folds = fold_numbers(labels, groups, 5, seed=1)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert all(np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 2 for label in "abc")
    assert (folds == fold_numbers(labels, groups, 5, seed=1)).all()
    assert (folds != fold_numbers(labels, groups, 5, seed=2)).any()


def test_split_keeps_retweets_together_whatever_the_row_order():
    posts = random_posts(200)
    texts = posts + [f"RT @user: {post}" for post in posts]
    data = Dataset(texts, ["rare" if row % 10 == 0 else "usual" for row in range(400)], {"copy": texts})
    train, test = split(data)
    assert Counter(test.labels) == {"usual": 72, "rare": 8}
    assert sorted(train.texts + test.column("copy")) == sorted(texts)
    assert not {text[-30:] for text in train.texts} & {text[-30:] for text in test.texts}
    assert split(data.take(range(399, -1, -1)))[1].texts == test.texts[::-1]


def test_five_posts_a_class_are_enough():
    train, test = split(Dataset(random_posts(10), list("ab" * 5)))
    check_trainable(train.labels)
    assert sorted(test.labels) == ["a", "b"]


def test_copies_of_one_post_cannot_be_split():
    with pytest.raises(InputError, match="too few different posts"):
        split([(POST, label) for label in "ab" * 10])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("a" * 50, "only one class, 'a'"),
        ("abab", "too few rows to train on: 4"),
        ("", "too few rows"),
        ("ab" * 10 + "c", "'c' has 1"),
        (range(300), "300 classes; the limit is 200"),
    ],
)
def test_untrainable_labels_say_why(labels, cause):
    with pytest.raises(InputError, match=cause):
        check_trainable(list(labels))
