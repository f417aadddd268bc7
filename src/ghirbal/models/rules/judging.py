"""How sure it is that a stretch of a post means an entry. The matcher finds too much for a rule to act on."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product

from rapidfuzz.distance import OSA

from ghirbal.models.rules.inflection import PREFIXES, SUFFIXES, Verdict, affixes, judge_form, judge_word, splits, stems
from ghirbal.models.rules.ordinary import (
    COMMON,
    VALID,
    count,
    is_abusive,
    is_valid,
    outline,
    squeezed,
    uses,
    words_by_outline,
)
from ghirbal.models.rules.sieve import SLIP_LETTERS
from ghirbal.text.restoration.certainty import sign_readings, spells

_PIECE = re.compile(r"(?:[^\W_]|\*\*+)+")
_SENTENCE_END = re.compile(r"[.!?؟،,؛;:] ")
_DOTLESS = frozenset("ٮڡٯ")
_ORDINARY_LETTERS = re.compile("[ء-ي]+|[a-z]+")
_NUMBER = re.compile(r"[0-9][.,/:-]?[0-9]")
_MOST_DIGIT_READINGS = 64


@lru_cache(maxsize=100_000)
def judge_written(written: str, entry: str) -> Verdict:
    """For a stretch that has the entry's very letters."""
    pieces, words = _PIECE.findall(written), entry.split()
    if not pieces or not entry.replace(" ", "").isalnum():
        return Verdict.CERTAIN
    if len(words) == 1:
        return judge_word("".join(pieces), entry)
    if len(pieces) < len(words):
        # Words run together, unless that makes an ordinary word.
        joined = "".join(pieces)
        clean = is_abusive(joined) or not is_valid(joined)
        fits = clean and _cuts_at_words(pieces, words) and any(splits(joined, "".join(words)))
        return Verdict.CERTAIN if fits else Verdict.OTHER_WORD
    if pieces[1:-1] != words[1:-1] or not (pieces[0].endswith(words[0]) and pieces[-1].startswith(words[-1])):
        return Verdict.OTHER_WORD
    verdict = min(judge_word(pieces[0], words[0]), judge_word(pieces[-1], words[-1]))
    if pieces[-1].removeprefix(words[-1]) in ("ك", "كم", "ها", "هم") and pieces[0] == words[0]:
        verdict = Verdict.CERTAIN
    return min(verdict, Verdict.DOUBTFUL) if _SENTENCE_END.search(written) else verdict


def _cuts_at_words(pieces: list[str], words: list[str]) -> bool:
    return all(any(piece.endswith(word) for word in words) for piece in pieces[:-1])


@lru_cache(maxsize=100_000)
def judge_disguised(written: str, entry: str) -> Verdict:
    """For a stretch that the matcher can read as the entry."""
    pieces = _PIECE.findall(written)
    joined, letters = "".join(pieces), entry.replace(" ", "")
    if _ORDINARY_LETTERS.fullmatch(joined) and squeezed(letters[:-1]) not in squeezed(joined):
        return _judge_misspelt(written, pieces, entry)
    digits = sum(map(str.isdigit, joined))
    if 2 * digits > len(joined) or (2 * digits == len(joined) and _NUMBER.search(written)):
        return Verdict.OTHER_WORD
    if _is_innocent(pieces, written):
        return Verdict.OTHER_WORD
    verdicts = [
        min(judge_form(*parts, letters), _among_rivals(joined, "".join(parts), letters))
        for parts in _readings(joined, letters)
    ]
    if verdicts:
        # Two letters apart, or a piece of a longer entry beside an ordinary word, can be chance.
        by_chance = len(pieces) > 1 and (len(joined) < 3 or (" " in written and any(map(_is_long_word, pieces))))
        return min(max(verdicts), Verdict.DOUBTFUL) if by_chance and " " not in entry else max(verdicts)
    return _judge_misspelt(written, pieces, entry)


def _judge_misspelt(written: str, pieces: list[str], entry: str) -> Verdict:
    joined = "".join(pieces)
    is_whole = len(pieces) <= entry.count(" ") + 1 or " " not in written or len(pieces) == len(joined)
    is_near = is_whole and _is_misspelling(written, joined, entry) and not _is_innocent(pieces, written)
    return Verdict.DOUBTFUL if is_near else Verdict.OTHER_WORD


def _is_innocent(pieces: list[str], written: str) -> bool:
    return _are_words(pieces, written) or (len(pieces) == 1 and _is_inflected_word(pieces[0]))


def _is_misspelling(written: str, joined: str, entry: str) -> bool:
    """Stars for letters, other dots on four letters or more, or any one slip in a long word that nobody writes."""
    letters, (prefixes, suffixes) = entry.replace(" ", ""), affixes(entry)
    if "*" not in written and (len(letters) < 4 or count(joined)):
        return False
    starts = [size for size in range(5) if joined[:size] in prefixes]
    if "*" in written:
        fits = (re.sub(r"\\\*(?:\\\*)*", ".{1,3}", re.escape(written[start:])) for start in starts)
        return len(letters) > 2 and any(re.fullmatch(fit, entry + ending) for fit in fits for ending in ("", "ه", "ك"))
    # A letter more at an end makes a longer word.
    if letters in joined or any(count(joined[start:]) >= VALID for start in starts):
        return False
    shortest = min((len(word) for word in entry.split() if word not in joined), default=len(letters))
    if shortest >= SLIP_LETTERS and any(OSA.distance(joined[start:], letters) == 1 for start in starts):
        return True
    ends = [len(joined) - size for size in range(4) if joined[len(joined) - size :] in suffixes]
    cores = [joined[start:end] for start in starts for end in ends if outline(joined[start:end]) == outline(letters)]
    # One dot may change, or all of them go.
    return shortest > 3 and any(OSA.distance(core, letters) == 1 or core == outline(letters) for core in cores)


def _is_long_word(piece: str) -> bool:
    return len(piece) > 2 and count(piece) >= COMMON


def _are_words(pieces: list[str], written: str) -> bool:
    """Whether the pieces read as they stand. A lone letter among words is a clitic or an initial."""
    words = [piece for piece in pieces if len(piece) > 1]
    is_spaced = " " in written and len(pieces) - len(words) < 2
    return bool(words) and is_spaced and all(is_valid(word) or word.isdigit() for word in words)


def _is_inflected_word(word: str) -> bool:
    """Whether it is a common harmless word with clitics."""
    starts = [size for size in range(5) if word[:size] in PREFIXES]
    ends = [len(word) - size for size in range(4) if word[len(word) - size :] in SUFFIXES]
    cores = (word[start:end] for start in starts for end in ends)
    return any(len(core) > 3 and count(core) >= COMMON and not is_abusive(core) for core in cores)


def _readings(written: str, entry: str) -> Iterator[tuple[str, str, str]]:
    """The prefixes, stems and suffixes that the signs spell with no letter changed for another ordinary one."""
    is_dotless, shape = not _DOTLESS.isdisjoint(written), outline(written)
    is_ordinary = _ORDINARY_LETTERS.fullmatch(written)
    prefixes, suffixes = map(_outlined, affixes(entry))
    for start in range(min(5, len(written))):
        for end in range(max(start + 2, len(written) - 3), len(written) + 1):
            for prefix, suffix in product(prefixes.get(shape[:start], ()), suffixes.get(shape[end:], ())):
                for stem in stems(entry):
                    word = prefix + stem + suffix
                    if is_ordinary and squeezed(written) != squeezed(word):
                        continue
                    if (is_dotless and _lacks_only_dots(written, word)) or spells(written, word):
                        yield prefix, stem, suffix


@lru_cache(maxsize=4)
def _outlined(parts: frozenset[str] | tuple[str, ...]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for part in sorted(parts):
        found.setdefault(outline(part), []).append(part)
    return found


def _lacks_only_dots(written: str, word: str) -> bool:
    # Normalising reads a dotless final ن or ي as the dotted letter, which `outline` makes a tooth again.
    return outline(written) == outline(word) and all(
        seen in (letter, outline(letter), "ٯ") or seen.isdigit() for seen, letter in zip(written, word, strict=True)
    )


def _among_rivals(written: str, word: str, entry: str) -> Verdict:
    """Dotless letters and digits may spell an innocent word just as well."""
    if _DOTLESS.isdisjoint(written):
        options = [sign_readings().get(sign, [sign]) if sign.isdigit() else [sign] for sign in written]
        others = ["".join(letters) for letters in islice(product(*options), _MOST_DIGIT_READINGS)]
    else:
        others = [other for other in words_by_outline().get(outline(written), ()) if _lacks_only_dots(written, other)]
    return against_rivals([other for other in others if other != word], word, entry)


def against_rivals(others: list[str], word: str, entry: str) -> Verdict:
    """How the word stands against the other words that the same signs spell."""
    innocent = (other for other in others if not is_abusive(other) and not judge_word(other, entry))
    rival, own = max(map(count, innocent), default=0), max(count(word), uses(entry) // 2, COMMON)
    return Verdict.CERTAIN if rival < own else Verdict.DOUBTFUL if rival < 10 * own else Verdict.OTHER_WORD
