"""The forms of a listed word, and telling them from other words that happen to hold its letters."""

import re
from collections.abc import Iterator
from enum import IntEnum

from ghirbal.models.rules.ordinary import COMMON, VALID, count, innocent_words, is_abusive, severity, uses
from ghirbal.text.script import word_set

_ARTICLES = word_set("ال بال لل كال هال عال")
PREFIXES = frozenset(first + second for first in ("", "و", "ف") for second in ("", "ب", "ل", "ك", "يا", *_ARTICLES))
_PLURALS = word_set("ين ون ات يين")
# Feminine, plural and adjective endings, which can follow the article.
_ENDINGS = _PLURALS | word_set("ه ي يه ان")
_PRONOUNS = word_set("ك ها هم كم نا هن كن كي كو")
# These end many other words, so a known word that has one is another word.
_WEAK = word_set("ا و وا ج ت ني")
SUFFIXES = frozenset({"", *_ENDINGS, *_PRONOUNS, *_WEAK})
LATIN_PREFIXES, LATIN_SUFFIXES = (
    ("", "el", "al", "l", "w", "ya", "wel"),
    ("", "s", "a", "in", "at", "ak", "ek", "kom"),
)

_C = "([ء-ي](?<![او]))"
_BROKEN_PLURALS = [
    (re.compile(singular.replace("C", _C)), plurals.split())
    for singular, plurals in {
        "CCC[اوي]Cه?": r"\1\2ا\3ي\4",
        "CCC[اوي]?Cي": r"\1\2ا\3\4ه",
        "CCC(?<!ي)C(?<![هي])ه?": r"\1\2ا\3\4",
        "CCC(?<![هي])ه?": r"\1\2ا\3 \1\2و\3 ا\1\2ا\3",
        "CCيC": r"\1\2\3اء \1\2ا\3",
        "CCيCه": r"\1\2اي\3",
        "CCي": r"ا\1\2ياء",
        "CCاC": r"\1\2ي\3",
        "CاCCه?": r"\1\2\3ه \1\2ا\3 \1وا\2\3",
    }.items()
]


class Verdict(IntEnum):
    OTHER_WORD = 0
    DOUBTFUL = 1
    CERTAIN = 2


def broken_plurals(entry: str) -> Iterator[tuple[str, Verdict]]:
    """By the usual patterns. One that spells an innocent word is left out, and a short unknown one is a guess."""
    for singular, plurals in _BROKEN_PLURALS:
        if found := singular.fullmatch(entry):
            for pattern in plurals:
                plural = found.expand(pattern)
                if is_abusive(plural) and is_abusive(entry):
                    yield plural, Verdict.CERTAIN
                elif uses(plural) < COMMON and plural not in innocent_words():
                    yield plural, Verdict.CERTAIN if len(plural) > 4 and not uses(plural) else Verdict.DOUBTFUL


def stems(entry: str) -> list[str]:
    """The entry, and for a feminine word its plural and the form that takes a pronoun."""
    feminine = len(entry) > 3 and entry.endswith("ه") and " " not in entry
    return [entry, entry[:-1] + "ات", entry[:-1] + "ت"] if feminine else [entry]


def affixes(entry: str) -> tuple[frozenset[str] | tuple[str, ...], frozenset[str] | tuple[str, ...]]:
    return (LATIN_PREFIXES, LATIN_SUFFIXES) if entry.isascii() else (PREFIXES, SUFFIXES)


def splits(word: str, entry: str) -> Iterator[tuple[str, str, str]]:
    """Each way in which the word is a prefix, a stem of the entry and a suffix."""
    prefixes, suffixes = affixes(entry)
    for stem in stems(entry):
        at = word.find(stem)
        while at >= 0:
            if word[:at] in prefixes and word[at + len(stem) :] in suffixes:
                yield word[:at], stem, word[at + len(stem) :]
            at = word.find(stem, at + 1)


def judge_word(word: str, entry: str) -> Verdict:
    return max((judge_form(*split, entry) for split in splits(word, entry)), default=Verdict.OTHER_WORD)


def judge_form(prefix: str, stem: str, suffix: str, entry: str) -> Verdict:
    """Whether these parts make a form of the entry, as الكلبة does of كلب, or another word, as الثورة of ثور."""
    if prefix + stem + suffix == entry:
        return Verdict.CERTAIN
    if severity(prefix + stem + suffix) > 2:
        return Verdict.CERTAIN
    has_article = prefix.lstrip("وف") in _ARTICLES
    if (has_article and suffix and suffix not in _ENDINGS) or (stem != entry and stem[-2:] != "ات" and not suffix):
        return Verdict.OTHER_WORD
    heads = [prefix[at:] for at in range(len(prefix) + 1) if prefix[:at] in PREFIXES]
    verdict = min(_judge_core(head, stem, tail, entry) for head in heads for tail in {"", suffix})
    return (
        min(verdict, Verdict.DOUBTFUL) if len(stem) < 3 and prefix and not has_article and prefix != "يا" else verdict
    )


def _judge_core(head: str, stem: str, tail: str, entry: str) -> Verdict:
    """A word that is much commoner than the entry's forms should be has a life of its own."""
    core, own = head + stem + tail, uses(entry)
    if core == entry or is_abusive(core) or (stem != entry and stem[-2:] != "ات" and not tail):
        return Verdict.CERTAIN
    if core in innocent_words():
        return Verdict.OTHER_WORD
    if head.lstrip("وف") in _ARTICLES or head.endswith("يا"):
        # A short entry with the article can be any word, as له gives الله.
        return Verdict.OTHER_WORD if len(stem) < 3 and count(core) > max(3 * count(entry), COMMON) else Verdict.CERTAIN
    # The article never comes before a clitic, or with a pronoun.
    if (head or (tail and tail not in _ENDINGS)) and count(f"ال{core}") >= VALID:
        return Verdict.OTHER_WORD
    if core[0] in "وفبل" and not head and count(core[1:]) > max(10 * own, 10 * COMMON) and not is_abusive(core[1:]):
        return Verdict.OTHER_WORD
    is_plural = not head and (tail in _PLURALS or (stem != entry and not tail))
    if is_plural and tail == "ات" and _judge_core("", stem, "ه", entry) == Verdict.OTHER_WORD:
        return Verdict.OTHER_WORD
    if is_plural and len(entry) > 3:
        return Verdict.OTHER_WORD if uses(core) > max(10 * own, 10 * COMMON) else Verdict.CERTAIN
    usual = 1 if not head and tail in _ENDINGS else 0.1 if tail in _WEAK else 0.3
    if uses(core) <= usual * own or uses(core) < VALID:
        return Verdict.DOUBTFUL if tail in ("ا", "ج", "ت", "ني") else Verdict.CERTAIN
    return Verdict.OTHER_WORD if uses(core) >= COMMON or tail in _WEAK else Verdict.DOUBTFUL
