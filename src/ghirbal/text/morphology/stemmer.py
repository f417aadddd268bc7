"""Light stemming that keeps the distinctions RADAR# names: verbal nouns, group plurals and protected terms."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import regex

from ghirbal.text.morphology.frequencies import (
    Frequencies,
    level,
    load_frequencies,
    save_frequencies,
    shipped_frequencies,
)
from ghirbal.text.morphology.letters import hash_of
from ghirbal.text.morphology.words import ENDINGS, Word, WordStep, protected_forms
from ghirbal.text.script import fold

_LISTED = """
الله اللهم إله رحمن قرآن إيمان إسلام نبي رسول صلاة زكاة شريعة سنة شيعة عقيدة فتنة جنة آية سورة توبة توحيد تكفير
جهاد خلافة خليفة بيعة هجرة غزوة شهادة ردة جزية دولة ولاية إمارة أمة جماعة قاعدة نصرة طائفة رافضة صحابة صحوات
إخوان شيطان طالبان حماس داعش يهود يهودي نصارى نصراني تكبير تفجير يمن يمني يوسف ياسين فلسطين
"""
PROTECTED = tuple(_LISTED.split())

_PARTICIPLE_OR_ORIGIN = regex.compile(r"م...+|.ا..|...+ي|..ا.")
# مبايعة, خلافة, إبادة, استقامة and تعبئة, without their ة.
_VERBAL_NOUN_BEFORE_TA = regex.compile(r"م.ا..|..ا.|است.ا.|ت...")
_PLAIN = regex.compile(r"[ء-غف-ي]{4,12}")
_UNSEGMENTED = regex.compile(r"(?:[وفبك]?ال|و?لل)?(?P<stem>.{3,}?)(?P<ending>ات|ون|ين|وا|[هة])?")
# In levels, of which two are a doubling: a verb is much rarer with the article than without.
_VERB_MARGIN = 10


@dataclass(frozen=True, eq=False)
class Stem(WordStep):
    """Drops endings, and the person of an imperfect verb. Broken plurals and diminutives are never touched."""

    name = "stem"
    protected: tuple[str, ...] = PROTECTED
    # Without a segmenter before it, the step finds the article and the ending by their letters.
    segmented: bool = True
    learned: Frequencies | None = field(default=None, repr=False)

    @property
    def frequencies(self) -> Frequencies:
        return shipped_frequencies() if self.learned is None else self.learned

    @cached_property
    def _protected(self) -> frozenset[str]:
        return protected_forms(self.protected)

    def rewrite(self, word: str) -> str:
        prefixes, stem, suffixes = Word.parse(word).protecting(self._protected) if self.segmented else self._split(word)
        # Folding has made ه of ة.
        count = bool(suffixes) and suffixes[0] in (*ENDINGS, "ه")
        ending, rest = "".join(suffixes[:count]), suffixes[count:]
        # Before a pronoun, ة is written ت.
        for written in (ending, "ه") if ending == "ت" else (ending,):
            if self._is_protected(stem + written) or self._keeps_ending(stem, written):
                return str(Word(prefixes, stem + written, rest))
        return str(Word(prefixes, stem[1:] if self._is_imperfect(stem) else stem, rest))

    def _split(self, word: str) -> Word:
        found = None if self._is_protected(word) or word.endswith("لله") else _UNSEGMENTED.fullmatch(word)
        return Word([], found["stem"], found.captures("ending")) if found else Word([], word, [])

    def _is_protected(self, word: str) -> bool:
        return fold(word) in self._protected

    def _keeps_ending(self, stem: str, ending: str) -> bool:
        if ending in ("ون", "ين"):
            return bool(_PARTICIPLE_OR_ORIGIN.fullmatch(fold(stem))) and not self._is_imperfect(stem)
        if ending not in ("ه", "ة") or not _VERBAL_NOUN_BEFORE_TA.fullmatch(fold(stem)):
            return False
        return self._level(f"ال{stem}ه") > 0

    def _is_imperfect(self, stem: str) -> bool:
        """Only a verb has the other persons' forms and never the article, which keeps تفجير and يهود whole."""
        if stem[0] not in "يتن" or not _PLAIN.fullmatch(stem) or self._is_protected(stem):
            return False
        other_person = ("ت" if stem[0] == "ي" else "ي") + stem[1:]
        own, other = self._level(stem), self._level(other_person)
        return other > max(own - _VERB_MARGIN, 0) and self._level("ال" + stem) <= max(own - _VERB_MARGIN, 0)

    def _level(self, word: str) -> int:
        return level(self.frequencies, hash_of(word)) if _PLAIN.fullmatch(word) else 0

    def save(self, folder: Path) -> dict[str, Any]:
        save_frequencies(self.frequencies, folder)
        return {"protected": self.protected, "segmented": self.segmented}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(tuple(settings["protected"]), settings["segmented"], load_frequencies(folder))
