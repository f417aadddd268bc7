import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.estimators.linear.windows import products
from ghirbal.models import create
from ghirbal.text.packed import pack

WORDS = st.lists(st.sampled_from(["يا", "غبي", "صباح", "الخير", "انت", "حمار", "😂", "ظظظ"]), max_size=30)


@given(posts=st.lists(WORDS, max_size=4), outputs=st.integers(1, 3))
def test_each_window_scores_as_its_words_would_alone(defended, posts, outputs):
    # A window also holds the pair of words across its start, which its words alone do not.
    tfidf = defended.estimator.tfidf_
    weights = np.random.default_rng(0).normal(size=(len(tfidf.signed_idf), outputs)).astype(np.float32)
    letters = weights * (tfidf.signed_idf > 0)[:, np.newaxis]
    texts = pack([" ".join(words) for words in posts])
    np.testing.assert_allclose(products(tfidf, weights, 4, texts)[0], tfidf.rows(texts).times(weights), atol=1e-5)
    _, windows, starts = products(tfidf, letters, 4, texts)
    for words, found in zip(posts, np.split(windows, starts[1:-1]), strict=False):
        stretches = [" ".join(words[at : at + 8]) for at in range(0, len(words) - 4, 4) if len(words) > 8]
        np.testing.assert_allclose(found, tfidf.rows(pack(stretches)).times(letters), atol=1e-5)


def test_an_insult_is_seen_among_hundreds_of_harmless_words(defended, sample_parts):
    train, test = sample_parts
    harmless = [text for text, label in zip(test.texts, defended.predict(test.texts), strict=True) if label == "clean"]
    calm = sorted(harmless, key=lambda text: defended.predict_proba([text])[0, 1])[:40]
    posts = [" ".join([*calm[:20], "انت غبي و حمار يا تافه يا حقير", *calm[20:]]), " ".join(calm)]
    assert defended.predict(posts).tolist() == ["offensive", "clean"]
    whole_only = create("linear", windows=False).fit(train.texts, train.labels)
    assert whole_only.predict(posts).tolist() == ["clean", "clean"]
