"""Decoding many posts into the list of what to change."""

import numpy as np

from ghirbal.jit import tight_kernel
from ghirbal.text.packed import CodePoints, Offsets, Packed
from ghirbal.text.restoration.arabizi import mark_arabizi
from ghirbal.text.restoration.fragments import cut, price, price_gaps
from ghirbal.text.restoration.readings import choose_readings
from ghirbal.text.restoration.trie import ROOT, walk
from ghirbal.text.restoration.workspace import KEPT, SPLIT, Integers, Knowledge, Workspace
from ghirbal.text.steps import Mask

# The steps of search that a post may take, which keeps any input within a small multiple of ordinary text's time.
# Arabic takes about 2 a character and Arabizi about 100, so a post's first characters are allowed more.
_STEPS_A_CHARACTER, _EXTRA_STEPS, _FIRST_CHARACTERS = 30, 370, 160


def find_changes(texts: Packed, known: Knowledge) -> tuple[Integers, Mask]:
    """Rows of start, end and node: the characters from start to end read as that word, or as nothing for ROOT.

    Also gives which posts ran out of steps.
    """
    work = Workspace.for_length(int(np.diff(texts.offsets).max(initial=0)))
    changes = np.empty((len(texts.characters), 3), np.int64)
    unfinished = np.zeros(len(texts.offsets) - 1, bool)
    return changes[: _decode(texts.characters, texts.offsets, known, work, changes, unfinished)], unfinished


@tight_kernel
def _decode(
    characters: CodePoints, offsets: Offsets, known: Knowledge, work: Workspace, changes: Integers, unfinished: Mask
) -> int:
    count = 0
    for post in range(len(offsets) - 1):
        offset, done = offsets[post], 0
        text = characters[offset : offsets[post + 1]]
        fragments = work.fragments[: cut(text, known, work)]
        if len(fragments) == 0:
            continue
        work.steps_left[0] = _STEPS_A_CHARACTER * len(text) + _EXTRA_STEPS * min(len(text) + 10, _FIRST_CHARACTERS)
        price(text, known, work, fragments)
        price_gaps(text, known, work, fragments)
        mark_arabizi(text, known, work, fragments)
        choose_readings(known, work, fragments)
        unfinished[post] = work.steps_left[0] == 0
        for index in range(len(fragments)):
            this = fragments[index]
            start = this["start"]
            while done <= start < this["stop"] and this["reading"] != KEPT:
                done, node = this["stop"], this["reading"]
                if node == SPLIT:
                    done = work.split_end[start]
                    node = walk(known.nodes, ROOT, work.seen, start, done)
                changes[count, 0], changes[count, 1], changes[count, 2] = offset + start, offset + done, node
                start, count = done, count + 1
    return count
