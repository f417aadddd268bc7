"""Vectors that were trained elsewhere, together with the cleaning that their words show."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import regex

from ghirbal.data.formats.streams import open_file
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log
from ghirbal.text import Profile, get_profile
from ghirbal.text.steps import Substitute
from ghirbal.text.treebank import Treebank
from ghirbal.text.vector_profiles import ARAVEC_FOLDS, LINK, MENTION
from ghirbal.vectors.gensim_files import read_gensim
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.vectors import Vectors
from ghirbal.vectors.vocabulary import JOINER, Vocabulary
from ghirbal.vectors.word2vec_files import read_word2vec

_WRAPPERS = {
    b"PK\x03\x04": "a zip archive. Unpack it, and give the model's file",
    b"\x93NUM": "a side file. Give the model's file, whose name it starts with",
    b"\xba\x16\x4f\x2f": "in fastText's own binary format. Give the .vec file that goes with it",
}
# In raw text, at least one distinct word in a hundred has each spelling that these cleanings remove.
_TELLING_WORDS, _STRAY_SHARE = 1_000, 0.002
_DOUBLED_VOWEL = r"([اوي])\1+"


def import_vectors(file: StrPath, profile: str | Profile | None = None) -> Vectors:
    """Read vectors that another tool made.

    Args:
        file: word2vec text or binary, or a gensim model.
        profile: How their words were cleaned. Without it, the vocabulary tells which profile fits.
    """
    chosen = None if profile is None else get_profile(profile)
    words, matrix = _read(file)
    if matrix.ndim != 2 or len(words) != len(matrix) or not matrix.size:
        raise InputError(f"{file} has {len(words):,} words, and vectors of shape {matrix.shape}. Copy its files again.")
    if not max(matrix.max(), -matrix.min()) < 1e15:
        raise InputError(f"{file} holds values that are not finite numbers, or are too large to multiply.")
    words, matrix = _distinct(words, matrix)
    arabic = [word for word in words[:100_000] if regex.match(r"\p{Arabic}", word)]
    cleaning = _as_trained(chosen or _likely_profile(words, arabic), arabic)
    vocabulary = Vocabulary(words, cleaning, phrases=any(JOINER in word for word in words))
    return Vectors(vocabulary, matrix, {"imported": Path(file).name})


def _read(source: StrPath) -> tuple[list[str], Floats]:
    with open_file(source) as file, file.bytes(rows_are_lines=False) as stream:
        if (start := stream.peek(4)[:4]) in _WRAPPERS:
            raise InputError(f"{file.name} is {_WRAPPERS[start]}.")
        return read_gensim(stream, Path(source)) if start[:1] == b"\x80" else read_word2vec(stream, file.name)


def _distinct(words: list[str], matrix: Floats) -> tuple[list[str], Floats]:
    """Spaces inside a word become joiners. Of equal words the first is kept, as gensim does."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        # Ghirbal takes the blank Braille pattern for a space, and Python does not.
        rows.setdefault(JOINER.join(word.replace("\u2800", " ").split()), row)
    rows.pop("", None)
    if len(rows) == len(words):
        return list(rows), matrix
    log.warning(f"Left out {len(words) - len(rows):,} blank or repeated words.")
    return list(rows), matrix[np.fromiter(rows.values(), np.int64)]


def _lacks(arabic: list[str], pattern: str) -> bool:
    return sum(map(bool, map(regex.compile(pattern).search, arabic))) <= _STRAY_SHARE * len(arabic)


def _likely_profile(words: list[str], arabic: list[str]) -> Profile:
    folded = bool(arabic) and _lacks(arabic, f"[{''.join(ARAVEC_FOLDS)}]")
    name = "arab2vec" if LINK in words or MENTION in words else "aravec" if folded else "none"
    log.info(f"The words suggest the profile {name}. --profile chooses another.")
    return get_profile(name)


def _as_trained(profile: Profile, arabic: list[str]) -> Profile:
    """Add what the published models' code does beyond their papers, where the vocabulary shows that it was done."""
    step = profile.find(Treebank)
    if step is None or profile.steps != (step,):
        return profile
    if _lacks(arabic, f"[{''.join(ARAVEC_FOLDS)}]") and arabic:
        step = replace(step, fold="".join(ARAVEC_FOLDS), into="".join(ARAVEC_FOLDS.values()))
    single_vowels = len(arabic) >= _TELLING_WORDS and _lacks(arabic, _DOUBLED_VOWEL)
    return replace(profile, steps=(step, Substitute(_DOUBLED_VOWEL, r"\1")) if single_vowels else (step,))
