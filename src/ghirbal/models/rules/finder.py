"""Finding a list's entries in raw posts, strictly enough to act on."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ghirbal.models.rules.arabizi import Arabizi
from ghirbal.models.rules.inflection import Verdict, broken_plurals, judge_word
from ghirbal.models.rules.judging import judge_disguised, judge_written
from ghirbal.models.rules.ordinary import is_valid, plain
from ghirbal.models.rules.posts import Posts
from ghirbal.models.rules.sieve import Sieve
from ghirbal.text.matching.matcher import Matcher
from ghirbal.text.matching.search import DISGUISED, WRITTEN

# The matcher finds no longer phrase.
MOST_WORDS = 5


class Found(NamedTuple):
    """The first and last of `Posts.words` that mean an entry."""

    first: int
    last: int
    entry: int
    certain: bool
    # The post, and the start and end in its raw text.
    post: int = 0
    start: int = 0
    end: int = 0


class Finder:
    """With `as_written`, an entry takes only prefixes: no suffix, plural or disguise."""

    def __init__(self, entries: Sequence[str], as_written: bool = False, plurals: bool = True) -> None:
        self.as_written = as_written
        # Each spelling that is looked for, with its entry and the most that a match of it can be.
        forms = {text: (at, Verdict.CERTAIN) for at, text in enumerate(plain(list(entries)))}
        for text, (at, _) in list(forms.items()) if plurals and not as_written else ():
            for plural, verdict in broken_plurals(text):
                forms.setdefault(plural, (at, verdict))
        self.forms, self.owners = list(forms), list(forms.values())
        self.sieve, self.matcher = Sieve.of(self.forms, not as_written), Matcher(self.forms)

    @cached_property
    def _arabizi(self) -> Arabizi:
        return Arabizi(self.forms)

    def find(self, posts: Posts) -> list[Found]:
        """In the order of the text. A match inside another of the same entry is left out."""
        found = []
        for first, last, form, verdict in self._candidates(posts):
            entry, most = self.owners[form]
            # A guess at a plural, in a guess at a disguise, is nothing.
            if verdict + most > Verdict.CERTAIN:
                found.append(Found(first, last, entry, min(verdict, most) == Verdict.CERTAIN))
        kept: list[Found] = []
        for one in sorted(found, key=lambda one: (one.first, not one.certain, -one.last)):
            if not (kept and one.last <= kept[-1].last and one.certain <= kept[-1].certain and _same(one, kept[-1])):
                kept.append(one)
        places = posts.places([one[:2] for one in kept])
        return [Found(*one[:4], *place) for one, place in zip(kept, places, strict=True)]

    def _candidates(self, posts: Posts) -> Iterator[tuple[int, int, int, Verdict]]:
        kept, doubtful = self.sieve.sift(posts.words, posts.sorts, not self.as_written)
        matches, places, sure = self.matcher.find(posts.only(kept), doubtful[kept]), np.flatnonzero(kept), set()
        for column in (WRITTEN, DISGUISED):
            firsts = np.flatnonzero(matches["entry"][:, column] >= 0)
            chosen = matches[firsts, column]
            found = (places[firsts].tolist(), places[chosen["last"]].tolist(), chosen["entry"].tolist())
            for first, last, form in zip(*found, strict=True):
                written, text = posts.text(first, last), self.forms[form]
                if column == WRITTEN:
                    verdict = self._judge_written(written, text)
                    sure |= {(first, last)} if verdict == Verdict.CERTAIN else set()
                elif (first, last) in sure:
                    continue
                elif (run := posts.spelt_out(first, last)) != (first, last):
                    first, last, verdict = _in_spelt_word(posts, (first, last), run, text)
                else:
                    verdict = judge_disguised(written, text)
                yield first, last, form, verdict
        for start, words in () if self.as_written else posts.latin_runs:
            for first, last, form, verdict in self._arabizi.find(words):
                yield start + first, start + last, form, verdict

    def _judge_written(self, written: str, form: str) -> Verdict:
        verdict = judge_written(written, form)
        if self.as_written and not (verdict == Verdict.CERTAIN and written.endswith(form.rpartition(" ")[2])):
            return Verdict.OTHER_WORD
        return verdict


def _same(one: Found, other: Found) -> bool:
    return one.entry == other.entry or (one.first, one.last) == (other.first, other.last)


def _in_spelt_word(posts: Posts, match: tuple[int, int], run: tuple[int, int], form: str) -> tuple[int, int, Verdict]:
    """The match is part of a longer row of lone letters, which is a form of the entry, another word or several."""
    whole = "".join(posts.text(word, word) for word in range(run[0], run[1] + 1))
    if verdict := judge_word(whole, form.replace(" ", "")):
        return *run, verdict
    if is_valid(whole) or len(form) < 3:
        return *match, Verdict.OTHER_WORD
    return *match, min(judge_disguised(posts.text(*match), form), Verdict.DOUBTFUL)
