"""Replacing a word by one that word vectors place near it."""

from ghirbal.text import normalize
from ghirbal.text.vector_profiles import LINK, MENTION
from ghirbal.vectors import Vectors
from ghirbal.vectors.vocabulary import JOINER

# Below this, the nearest words have little to do with the word.
MIN_SIMILARITY = 0.5


def nearest_words(vectors: Vectors, word: str, count: int = 5) -> list[str]:
    """Near words, other than spellings of the word itself; none for an unknown word. Antonyms can be among them."""
    if word not in vectors:
        return []
    near = [near.replace(JOINER, " ") for near, cosine in vectors.similar(word, 4 * count) if cosine >= MIN_SIMILARITY]
    own, *forms = normalize([word, *near])
    swaps = [swap for swap, form in zip(near, forms, strict=True) if form != own and swap.replace(" ", "").isalpha()]
    return [swap for swap in swaps if swap not in (LINK, MENTION)][:count]
