import numpy as np
import pytest

import ghirbal
from ghirbal.estimators.linear.ngrams import hash_posts
from ghirbal.text.packed import pack

NUMBER, ADDRESS = "0597 318 642", "zuhair.qx@wvmail.org"


@pytest.fixture(scope="module")
def kept_share(sample_parts):
    posts = list(zip(sample_parts[0].texts, sample_parts[0].labels, strict=True))
    # The post is repeated and names a group, so hardening copies it too.
    private = [("المصري ثظغضوث ثظغضوث ثظغضوث غبي وكلمة السر qzjxvk", "offensive")] * 4
    signed = [(f"{text} {NUMBER} {ADDRESS} ضصثقظذ", label) for text, label in posts[:20]]
    model = ghirbal.train([*private, *signed, *posts[20:]])
    hashes = model.estimator.tfidf_.vocabulary.hashes
    return lambda text: np.isin(hash_posts(pack(model.profile_([text])), True)[0], hashes).mean()


@pytest.mark.parametrize("secret", ["ثظغضوث", "qzjxvk", NUMBER, ADDRESS])
def test_a_model_keeps_no_more_of_a_secret_than_other_posts_hold(kept_share, secret):
    assert kept_share(secret) < 0.2


def test_a_word_of_many_posts_is_kept(kept_share):
    assert kept_share("ضصثقظذ") == 1
