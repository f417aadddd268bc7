"""word2vec's updates, as products of small matrices that stay in the processor's cache.

Every mode does the same thing at each position of a post: it scores inputs against a few output rows, and moves both
along the gradient of a logistic loss. The outputs are the word's path in the Huffman tree, or the word and its
negatives. The inputs are the window's words (skip-gram) or their mean (CBOW). The whole window shares the outputs, so
they come from memory once; they are taken three at a time, so each line of the input is loaded once for three.

One matrix holds both sides: row `w` is the vector of word `w`, and output rows follow the last word. Threads update it
without locks.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import tight_kernel
from ghirbal.vectors.simd import WIDTH, lane_inline, load, multiply_add, padded_zeros, prefetch, spread, store, total

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]

END = -1
MAX_TREE_DEPTH = 96  # A deeper Huffman tree needs more than 2**64 words of text.

_INPUT, _CHANGE = 0, 1
_SIGMOID_LIMIT, _SIGMOID_STEPS = 8, 128
_LAST_STEP = 2 * _SIGMOID_LIMIT * _SIGMOID_STEPS - 1
_SIGMOID = (1 / (1 + np.exp(_SIGMOID_LIMIT - (np.arange(_LAST_STEP + 1) + 0.5) / _SIGMOID_STEPS))).astype(np.float32)


class Block(NamedTuple):
    """A stretch of the corpus with all its random choices made."""

    words: Rows  # END stands between posts, and first and last.
    reaches: Rows  # The shrunken window at each position.
    negatives: Rows  # One row a position; no columns under hierarchical softmax.
    rates: Floats


class Scratch(NamedTuple):
    """One thread's working memory."""

    context: Rows
    outputs: Rows  # Two rows: this position's, and the next one's while it is being fetched.
    labels: Floats
    steps: Floats  # Error times learning rate, for each output.
    hidden: Floats  # The input, and its change.
    copies: Floats  # A path's rows as they are being trained, then as they were.
    own_rows: Rows

    @classmethod
    def sized(cls, dim: int, window: int, negative: int) -> Scratch:
        outputs = max(negative + 1, MAX_TREE_DEPTH) + 3
        return cls(
            context=np.zeros(2 * window, np.int32),
            outputs=np.zeros((2, outputs), np.int32),
            labels=np.zeros((2, outputs), np.float32),
            steps=np.zeros(outputs, np.float32),
            hidden=padded_zeros(2, dim),
            copies=padded_zeros(2 * outputs, dim),
            own_rows=np.arange(outputs, dtype=np.int32),
        )


@tight_kernel
def train_block(weights: Floats, links: Rows, block: Block, cbow: bool, scratch: Scratch) -> None:
    words, (context, outputs, labels, steps, hidden, copies, own_rows), coming = block.words, scratch, 0
    # Every path starts at the root. If each input moved it in place, cores would spend their time passing it around.
    on_copies = not cbow and block.negatives.shape[1] == 0
    for position in range(len(words) - 1):
        now, later, count = position % 2, (position + 1) % 2, coming
        coming = _choose_outputs(len(weights) // 2, links, block, position + 1, outputs[later], labels[later])
        _fetch(weights, words[min(position + len(context) // 2 + 1, len(words) - 1)], outputs[later, :coming])
        neighbours = _find_context(words, position, block.reaches[position], context)
        together = max(neighbours, 1) if cbow else 1
        matrix, rows = (copies, own_rows) if on_copies else (weights, outputs[now])
        if on_copies:
            _copy_out(weights, outputs[now, :count], copies)
        for first in range(0, neighbours, together):
            inputs = context[first : first + together]
            _average(weights, inputs, hidden)
            _score(matrix, hidden, rows, count, steps)
            _weigh_errors(steps, labels[now], count, block.rates[position])
            _descend(matrix, hidden, rows, count, steps)
            _apply_change(weights, inputs, hidden)
        if on_copies:
            _add_back(weights, outputs[now, :count], copies)


@lane_inline
def _copy_out(weights: Floats, rows: Rows, copies: Floats) -> None:
    for at, row in enumerate(rows):
        for column in range(0, weights.shape[1], WIDTH):
            line = load(weights, row, column)
            store(copies, at, column, line)
            store(copies, len(copies) // 2 + at, column, line)


@lane_inline
def _add_back(weights: Floats, rows: Rows, copies: Floats) -> None:
    """Add what the copies learned, which keeps what other threads learned meanwhile."""
    for at, row in enumerate(rows):
        for column in range(0, weights.shape[1], WIDTH):
            before = load(copies, len(copies) // 2 + at, column)
            _move(weights, row, column, spread(1), multiply_add(spread(-1), before, load(copies, at, column)))


@lane_inline
def _fetch(weights: Floats, word: int, outputs: Rows) -> None:
    """Ask for the next position's rows. Most outputs are cached already, so only their first lines are asked for."""
    for column in range(0, weights.shape[1], WIDTH):
        prefetch(weights, max(word, 0), column)
    for row in outputs:
        prefetch(weights, row, 0)


@lane_inline
def _choose_outputs(first_output: int, links: Rows, block: Block, position: int, outputs: Rows, labels: Floats) -> int:
    """List the position's output rows with their labels."""
    word, count = block.words[position], 0
    if word == END:
        return 0
    if block.negatives.shape[1] == 0:
        link = links[word]
        while link >= 0:
            outputs[count], labels[count] = link >> 1, link & 1
            link, count = links[link >> 1], count + 1
    else:
        outputs[0], labels[0], count = first_output + word, 1, 1
        for draw in range(block.negatives.shape[1]):
            noise = block.negatives[position, draw]
            outputs[count], labels[count] = first_output + noise, 0
            count += noise != word
    # The last three are filled up with a row that then takes a step of zero.
    outputs[count] = outputs[count + 1] = outputs[0]
    return count


@lane_inline
def _find_context(words: Rows, position: int, reach: int, context: Rows) -> int:
    count = 0
    if words[position] != END:
        for direction in (-1, 1):
            for distance in range(1, reach + 1):
                word = words[position + direction * distance]
                if word == END:
                    break
                context[count] = word
                count += 1
    return count


@lane_inline
def _average(weights: Floats, inputs: Rows, hidden: Floats) -> None:
    share, first = spread(1 / len(inputs)), inputs[0]
    for column in range(0, weights.shape[1], WIDTH):
        store(hidden, _INPUT, column, multiply_add(share, load(weights, first, column), spread(0)))
        store(hidden, _CHANGE, column, spread(0))
    for index in range(1, len(inputs)):
        row = inputs[index]
        for column in range(0, weights.shape[1], WIDTH):
            store(hidden, _INPUT, column, multiply_add(share, load(weights, row, column), load(hidden, _INPUT, column)))


@lane_inline
def _score(weights: Floats, hidden: Floats, outputs: Rows, count: int, scores: Floats) -> None:
    for at in range(0, count, 3):
        a, b, c = outputs[at], outputs[at + 1], outputs[at + 2]
        sum_a = sum_b = sum_c = spread(0)
        for column in range(0, weights.shape[1], WIDTH):
            line = load(hidden, _INPUT, column)
            sum_a = multiply_add(line, load(weights, a, column), sum_a)
            sum_b = multiply_add(line, load(weights, b, column), sum_b)
            sum_c = multiply_add(line, load(weights, c, column), sum_c)
        scores[at], scores[at + 1], scores[at + 2] = total(sum_a), total(sum_b), total(sum_c)


@lane_inline
def _weigh_errors(steps: Floats, labels: Floats, count: int, rate: float) -> None:
    for at in range(count):
        cell = int((steps[at] + np.float32(_SIGMOID_LIMIT)) * np.float32(_SIGMOID_STEPS))
        steps[at] = (labels[at] - _SIGMOID[min(max(cell, 0), _LAST_STEP)]) * rate
    steps[count] = steps[count + 1] = 0


@lane_inline
def _descend(weights: Floats, hidden: Floats, outputs: Rows, count: int, steps: Floats) -> None:
    """Move each output, and add up the input's change from the outputs as they were."""
    for at in range(0, count, 3):
        a, b, c = outputs[at], outputs[at + 1], outputs[at + 2]
        step_a, step_b, step_c = spread(steps[at]), spread(steps[at + 1]), spread(steps[at + 2])
        for column in range(0, weights.shape[1], WIDTH):
            line, change = load(hidden, _INPUT, column), load(hidden, _CHANGE, column)
            change = multiply_add(step_a, _move(weights, a, column, step_a, line), change)
            change = multiply_add(step_b, _move(weights, b, column, step_b, line), change)
            change = multiply_add(step_c, _move(weights, c, column, step_c, line), change)
            store(hidden, _CHANGE, column, change)


@lane_inline
def _move(weights: Floats, row: int, column: int, step: Any, line: Any) -> Any:
    """Add `step * line` to a line of the weights, and return it as it was."""
    before = load(weights, row, column)
    store(weights, row, column, multiply_add(step, line, before))
    return before


@lane_inline
def _apply_change(weights: Floats, inputs: Rows, hidden: Floats) -> None:
    # As in word2vec, every word of a CBOW window takes the mean's whole change.
    for row in inputs:
        for column in range(0, weights.shape[1], WIDTH):
            _move(weights, row, column, spread(1), load(hidden, _CHANGE, column))
