"""The kinds of harm that other services name, and which of a model's scores stands for each."""

from functools import lru_cache

from ghirbal.data.meanings import is_spam
from ghirbal.data.names import name_words
from ghirbal.serve.schemas import Details, Result

# Any harm but spam.
TOXIC = "toxic"
_NAMES = {
    "insult": "insult, insults, insulting, إهانة",
    "hate": "hate, hateful, hate speech, identity hate, identity attack, كراهية, خطاب كراهية",
    "obscene": "obscene, obscenity, profanity, profane, vulgar, بذاءة, بذيء",
    "threat": "threat, threats, threatening, تهديد",
    "spam": "spam, سبام",
}
_KINDS = {tuple(name_words(name)): kind for kind, names in _NAMES.items() for name in names.split(",")}


@lru_cache(maxsize=1_000)
def _kind(name: str) -> tuple[str | None, bool]:
    return _KINDS.get(tuple(name_words(name))), is_spam(name)


def thresholds(details: Details) -> dict[str, float]:
    """For the kinds that are categories, the probability above which a post has each."""
    return {kind: threshold for name, threshold in details["categories"].items() if (kind := _kind(name)[0])}


def harms(result: Result, details: Details) -> dict[str, float]:
    """The probability of each kind that the model has a category or a harmful class for, and of no other."""
    classes = {name: result["scores"][name] for name in details["harmful"]}
    found = {kind: score for name, score in (classes | result["categories"]).items() if (kind := _kind(name)[0])}
    if toxic := [score for name, score in classes.items() if not _kind(name)[1]]:
        found[TOXIC] = min(sum(toxic), 1.0)
    return found
