"""Farasa in place of the built-in segmenter, for those who have Java and its jar."""

import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from ghirbal.errors import InputError
from ghirbal.text.morphology.affixes import prefixes, suffixes
from ghirbal.text.morphology.words import Word
from ghirbal.text.packed import Packed, pack
from ghirbal.text.steps import Aligned, Step, substitute_aligned

JAR_VARIABLE = "FARASA_JAR"
_WORD = regex.compile(r"[ء-غف-ي][ء-\u0652]*")
_REMEMBERED_WORDS = 1_000_000


@dataclass(frozen=True)
class Farasa(Step):
    """The jar is named by the environment and never by a saved model, so opening a model cannot choose what runs."""

    name = "farasa"
    spaced: bool = False

    @cached_property
    def _known(self) -> dict[str, str]:
        return {}

    def apply(self, texts: Packed) -> Packed:
        listed = texts.texts()
        known = self._segmented(listed)
        return pack([_WORD.sub(lambda found: known[found[0]], text) for text in listed])

    def align(self, text: str) -> Aligned:
        known = self._segmented([text])
        return substitute_aligned(_WORD, lambda found: known[found[0]], text)

    def _segmented(self, texts: list[str]) -> dict[str, str]:
        """Farasa looks at no context, so it is asked about each word once."""
        if len(self._known) > _REMEMBERED_WORDS:
            self._known.clear()
        if new := sorted({word for text in texts for word in _WORD.findall(text) if word not in self._known}):
            answers = _run(new)
            self._known.update(zip(new, map(_with_spaces, answers) if self.spaced else answers, strict=True))
        return self._known


def _run(words: list[str]) -> list[str]:
    jar = Path(os.environ.get(JAR_VARIABLE, "")).absolute()
    if not jar.is_file():
        raise InputError(f"This profile uses Farasa. Set {JAR_VARIABLE} to the path of FarasaSegmenterJar.jar.")
    with TemporaryDirectory() as scratch:
        given, answer = Path(scratch, "words.txt"), Path(scratch, "segmented.txt")
        given.write_text("\n".join(words) + "\n", encoding="utf-8")
        command = ["java", "-Dfile.encoding=UTF-8", "-jar", str(jar), "-i", str(given), "-o", str(answer)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        lines = answer.read_text(encoding="utf-8").split() if answer.exists() else []
    if done.returncode or len(lines) != len(words):
        raise InputError(f"Farasa answered for {len(lines):,} of {len(words):,} words. {done.stderr[-300:]}".strip())
    return lines


def _with_spaces(segmented: str) -> str:
    """Farasa does not say which part is the stem: it is the longest one with known affixes on both sides."""
    parts = segmented.split("+")
    words = [Word(parts[:place], stem, parts[place + 1 :]) for place, stem in enumerate(parts)]
    return str(max(words, key=lambda word: (_has_known_affixes(word), len(word.stem))))


def _has_known_affixes(word: Word) -> bool:
    before, after = "".join(f"{part}+" for part in word.prefixes), "".join(f"+{part}" for part in word.suffixes)
    return before in _PREFIXES and after.replace("ة", "ه") in _SUFFIXES


_PREFIXES, _SUFFIXES = ({chain.shown for chain in chains} for chains in (prefixes(), suffixes()))
