"""Reading words in Latin letters against entries in Arabic ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from ghirbal.models.rules.inflection import Verdict, judge_form, stems
from ghirbal.models.rules.judging import against_rivals
from ghirbal.models.rules.ordinary import COMMON, common_words, count, is_abusive, is_valid
from ghirbal.text import script
from ghirbal.text.restoration.certainty import sign_readings

_PREFIXES = {"": "", "el": "ال", "al": "ال", "l": "ال", "w": "و", "ya": "يا", "wel": "وال", "wal": "وال"}
_SUFFIXES = {"": "", "a": "ه", "ak": "ك", "ek": "ك", "ik": "ك", "kom": "كم", "in": "ين", "een": "ين", "at": "ات"}
_LONGEST_WORD = 24
# Spellings that Arabizi seldom has.
_FOREIGN = re.compile("c(?!h)|[pvx]|ng")
_START = frozenset([""])


class Speller:
    """Follows Latin signs through the beginnings of some Arabic words and phrases."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.beginnings = {text[:size] for text in texts for size in range(1, len(text) + 1)}

    def after(self, begun: Iterable[str], written: str) -> set[str]:
        """Short vowels and doubled signs stand for no letter."""
        reached: list[set[str]] = [set(begun), *(set() for _ in written)]
        for at, sign in enumerate(written):
            if not (reached[at] or reached[at + 1]):
                return set()
            if at and (sign == written[at - 1] or (sign in script.ARABIZI_VOWELS and at + 1 < len(written))):
                reached[at + 1] |= reached[at]
            for end in range(at + 1, min(at + 2, len(written)) + 1):
                letters = sign_readings().get(written[at:end], ())
                longer = {done + gap + letter for done in reached[at] for letter in letters for gap in ("", " ")}
                reached[end] |= longer & self.beginnings
        return reached[-1]


@cache
def _common() -> Speller:
    return Speller(word for word in common_words() if not word.isascii())


class Arabizi:
    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = entries
        self.stems = {stem: at for at, entry in enumerate(entries) if not entry.isascii() for stem in stems(entry)[:2]}
        self.speller = Speller(self.stems)
        self._step = lru_cache(maxsize=100_000)(self._read)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, int, Verdict]]:
        """In a run of Latin words: the first and last word of each match, its entry and how sure it is."""
        for first in range(len(words)):
            begun = _START
            for last in range(first, len(words)):
                begun, ended = self._step(begun, words[last])
                for parts in ended:
                    if verdict := self._judge(tuple(words[first : last + 1]), *parts):
                        yield first, last, self.stems[parts[1]], verdict
                if not begun:
                    break

    def _read(self, begun: frozenset[str], word: str) -> tuple[frozenset[str], list[tuple[str, str, str]]]:
        """The phrases that can go on after this word, and the prefix, stem and suffix of what it completes."""
        going_on, ended = set[str](), []
        for prefix in filter(word.startswith, _PREFIXES if begun == _START else [""]):
            for suffix in filter(word.endswith, _SUFFIXES if len(word) <= _LONGEST_WORD else ()):
                if core := word[len(prefix) : len(word) - len(suffix)]:
                    read = self.speller.after(begun, core)
                    ended += [(_PREFIXES[prefix], stem, _SUFFIXES[suffix]) for stem in sorted(read & self.stems.keys())]
                    if not suffix:
                        going_on |= {f"{done} " for done in read} & self.speller.beginnings
                        going_on |= {done for done in read if done.endswith(" ال")}
        return frozenset(going_on), ended

    def _judge(self, words: tuple[str, ...], prefix: str, stem: str, suffix: str) -> Verdict:
        return _judge(words, prefix, stem, suffix, self.entries[self.stems[stem]])


@lru_cache(maxsize=100_000)
def _judge(words: tuple[str, ...], prefix: str, stem: str, suffix: str, entry: str) -> Verdict:
    written = " ".join(words)
    listed, has_digit = is_abusive(written), any(map(str.isdigit, written))
    if not listed and (all(count(word) >= COMMON for word in words) or sum(map(str.isalpha, written)) < 3):
        return Verdict.OTHER_WORD
    if stem[0] == "ه" and not prefix and written[0] != "h":
        return Verdict.OTHER_WORD
    if len(words) > 1:
        return Verdict.CERTAIN
    if listed and not (prefix or suffix):
        return Verdict.CERTAIN
    rivals = sorted(_common().after(_START, written))
    verdict = min(judge_form(prefix, stem, suffix, entry), against_rivals(rivals, prefix + stem + suffix, entry))
    # With no digit, a few Latin letters may be a name or a word of any language.
    evidence = len(stem) + has_digit + 2 * listed - bool(prefix or suffix)
    if not (has_digit or listed):
        evidence = min(evidence, 3) - is_valid(written) if count(written) or _FOREIGN.search(written) else evidence
    return min(verdict, Verdict.CERTAIN if evidence > 3 else Verdict.DOUBTFUL if evidence == 3 else Verdict.OTHER_WORD)
