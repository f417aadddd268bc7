"""Whole words and posts written another way: dotless, in Arabizi, spaced out, stretched."""

from collections.abc import Callable
from functools import cache
from random import Random

from ghirbal.disguises.edits import Edit, apply_edits
from ghirbal.disguises.spelling import is_arabic, letter_places
from ghirbal.text import normalize, script, tokenize

Rewriter = Callable[[str, Random], str]

_DOTLESS = str.maketrans(script.DOTLESS)
_MARKS = script.DIACRITICS + script.TATWEEL + script.INVISIBLE
_LONG_VOWELS = "اوي"
# Arabizi follows the sound, so these letters depend on their place. A repeated spelling is a likelier one.
_FIRST = {"ا": ("a", "a", "e", "i"), "و": ("w",), "ي": ("y",), "ع": ("3",), "ه": ("h",)}
_INSIDE = {
    "ا": ("a", "a", "a", "aa"),
    "و": ("o", "ou", "u", "oo"),
    "ي": ("i", "i", "ee", "e"),
    "ع": ("3",),
    "ه": ("h",),
}
_LAST = _INSIDE | {"ا": ("a",), "ي": ("i", "i", "y"), "ه": ("a", "h", "ah", "o")}
_SOUNDS = {"ة": ("a", "a", "e", "ah"), "ى": ("a",), "ئ": ("2",), "ؤ": ("2",), "گ": ("g",), "چ": ("ch",), "پ": ("p",)}
_SOUNDS |= {"ڤ": ("v",), "ب": ("b",), "ف": ("f",), "س": ("s",), "ك": ("k",)}
_SHORT_VOWELS = "aaaaeeio"


def rewrite_words(text: str, rewrite: Callable[[str], str]) -> str:
    """Links, mentions, emoji and punctuation stay as they are."""
    words = (token for token in tokenize(text) if token.kind == "word")
    return apply_edits(text, [Edit(word.start, word.end, rewrite(word.text)) for word in words])


def to_dotless(text: str) -> str:
    """The text in the undotted script of early manuscripts."""
    return rewrite_words(text, dotless_word)


def to_arabizi(text: str, rng: Random) -> str:
    """The text in Latin letters and digits. Short vowels are guessed from the syllables, and spellings vary."""
    return rewrite_words(text, lambda word: arabizi_word(word, rng))


def dotless_word(word: str, _: Random | None = None) -> str:
    body = word.rstrip(_MARKS)
    return body[:-1].translate(_DOTLESS) + script.DOTLESS_FINAL.get(body[-1:], body[-1:]) + word[len(body) :]


def arabizi_word(word: str, rng: Random) -> str:
    letters = "".join(map(_plain, word))
    if not is_arabic(letters):
        return word
    article = ""
    if letters.startswith("ال") and len(letters) > 4:
        article, letters = rng.choice(("el", "el", "al", "l", "el ", "il")), letters[2:]
    return article + "".join(_syllables(letters, rng))


@cache
def _plain(letter: str) -> str:
    return letter if letter in _SOUNDS else normalize(letter)


def _syllables(letters: str, rng: Random) -> list[str]:
    consonants = [_is_consonant(letters, at) for at in range(len(letters))]
    spelled, closes_syllable = [], False
    for at, letter in enumerate(letters):
        spelled.append(_spell(letter, at, len(letters), consonants[at], rng))
        cluster = consonants[at] and at + 1 < len(letters) and consonants[at + 1]
        # A consonant after a vowel mostly closes its syllable, unless that would end the word on a cluster.
        chance = 0.75 if not closes_syllable else 0.6 if at + 2 == len(letters) else 0.15
        vowel = cluster and rng.random() < chance
        spelled.append(rng.choice(_SHORT_VOWELS) if vowel else "")
        closes_syllable = vowel or not consonants[at]
    return spelled


def _is_consonant(letters: str, at: int) -> bool:
    if letters[at] in "وي":
        return at == 0 or letters[at - 1] == "ا" or letters[at + 1 : at + 2] in tuple("اوة")
    return letters[at] not in "اةى" and is_arabic(letters[at]) and (letters[at], at + 1) != ("ه", len(letters))


def _spell(letter: str, at: int, length: int, consonant: bool, rng: Random) -> str:
    placed = _FIRST if at == 0 or (consonant and letter in "وي") else _LAST if at + 1 == length else _INSIDE
    if spellings := placed.get(letter) or _SOUNDS.get(letter):
        return rng.choice(spellings)
    spellings = script.ARABIZI.get(letter, (letter,))
    return spellings[0] if rng.random() < 0.6 else rng.choice(spellings[:3])


def spaced(word: str, rng: Random) -> str:
    """`غ ب ي` or `غ.ب.ي`."""
    separator = rng.choice("   .." + script.SEPARATORS)
    return apply_edits(word, [Edit(at, at, separator) for at in letter_places(word)[1:]])


def stretched(word: str, rng: Random) -> str:
    """`حمااااار`: a long vowel if there is one, else any letter."""
    places = letter_places(word)
    vowels = [at for at in places[1:] if word[at] in _LONG_VOWELS + script.ARABIZI_VOWELS]
    if not places:
        return word
    at = rng.choice(vowels or places)
    return word[:at] + word[at] * rng.randint(2, 6) + word[at:]


def with_digits(word: str, rng: Random) -> str:
    """`7مار`: digits for one or two letters, or a Latin letter where no digit fits."""
    digits = {at: script.DIGIT_LETTERS.get(word[at]) or script.LEET.get(word[at]) for at in letter_places(word)}
    edits = [Edit(at, at + 1, signs[0]) for at, signs in digits.items() if signs]
    consonants = [edit for edit in edits if word[edit.start] not in _LONG_VOWELS + "ه"]
    latin = [Edit(at, at + 1, script.ARABIZI[word[at]][0]) for at in digits if word[at] in script.ARABIZI]
    choices = consonants or edits or latin
    return apply_edits(word, rng.sample(choices, min(len(choices), rng.choice((1, 1, 2)))))
