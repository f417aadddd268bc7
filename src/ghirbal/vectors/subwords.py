"""FastText's word vectors: the mean of a word's own row and the rows that its character n-grams hash to."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel
from ghirbal.text.packed import Offsets
from ghirbal.vectors.kernels import Floats

MAX_NGRAM = 100
_FNV_START, _FNV_PRIME = 2166136261, 16777619


def with_subwords(words: list[str], own: Floats, ngrams: Floats, shortest: int, longest: int) -> Floats:
    if not len(ngrams):
        return own
    # The kernel checks no bounds.
    if own.ndim != 2 or (len(own), *ngrams.shape[1:]) != (len(words), own.shape[1]) or longest > MAX_NGRAM:
        raise ValueError("the words, their rows and the n-grams do not belong together")
    marked = [f"<{word}>".encode() for word in words]
    offsets = np.cumsum([0, *map(len, marked)])
    matrix = np.array(own, np.float32, order="C")
    text = np.frombuffer(b"".join(marked), np.int8)
    _add_ngrams(matrix, np.ascontiguousarray(ngrams, np.float32), text, offsets, shortest, longest)
    return matrix


@kernel
def _add_ngrams(
    matrix: Floats, ngrams: Floats, text: NDArray[np.int8], offsets: Offsets, shortest: int, longest: int
) -> None:
    # FastText hashes UTF-8 as signed bytes. Those below -64 continue a character.
    for word in range(len(matrix)):
        first, last, rows = offsets[word], offsets[word + 1], 1
        for start in range(first, last):
            if text[start] < -64:
                continue
            code, length = _FNV_START, 0
            for end in range(start + 1, last + 1):
                code = (((code ^ text[end - 1]) & 0xFFFFFFFF) * _FNV_PRIME) & 0xFFFFFFFF
                if end < last and text[end] < -64:
                    continue
                length += 1
                if length > longest:
                    break
                is_bracket = length == 1 and (start == first or end == last)
                if length >= shortest and not is_bracket:
                    matrix[word] += ngrams[code % len(ngrams)]
                    rows += 1
        matrix[word] /= np.float32(rows)
