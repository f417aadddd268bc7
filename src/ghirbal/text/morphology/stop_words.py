"""Removing words and clitics that carry no topic. Negations and religious terms are not among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ghirbal.text.morphology.words import ENDINGS, Word, WordStep, protected_forms
from ghirbal.text.script import fold

# Spelt as they are written, since folding would make stop words of علي (Ali), آن (time) and أم (mother).
_LISTED = """
في فى من إلى الى إلي الي على عن مع عند لدى حتى حتي منذ مذ بين حول خلال عبر نحو بعد قبل فوق تحت أمام
و ف ب ل ك ع ال أو او ثم بل لكن لاكن إذ إذا اذا لو لما كما بما مما عما فيما بينما عندما كلما حيث حين كي لكي
أن ان إن كأن لأن لان قد لقد سوف إذن أي اي أيضا ايضا جدا فقط كل بعض هل كم كيف متى أين اين ماذا لماذا يا أيها ايها
أنا انا نحن أنت انت أنتم انتم أنتن أنتما هو هي هى هم هما هن
هذا هذه هذان هذين هاتان هاتين هؤلاء ذلك تلك ذاك أولئك اولئك هنا هناك هنالك هكذا كذلك لذلك لذا
الذي الذى التي التى الذين اللذان اللتان اللاتي اللواتي كان يكون تكون كن أصبح اصبح صار تم يتم
اللي اللى إللي يلي ده دا دي دى هاد هادا هاي هيدا هيدي هذي هدول هيك كده كدا كذا هون
احنا إحنا نحنا انتي أنتي انتو انتوا بس عشان علشان مشان يعني يعنى كمان برضه برضو شو ايش وش ليش ليه وين فين
ازاي شلون زي متل مثل رح معا
"""
STOP_WORDS = frozenset(_LISTED.split())
# What a preposition becomes before a pronoun, as in علي+ه.
_BEFORE_PRONOUNS = frozenset({"علي", "لدي", "لي", "بي", "ايا", "إيا"})
# With these, a stem that looks like a stop word is a noun or a verb: ال+هم, بي+ان.
_OF_NOUNS = frozenset({"ة", "ات", "ين", "ون", "ان"})


@dataclass(frozen=True)
class StopWords(WordStep):
    """Conjunctions, prepositions, the article and pronouns go too when they have been split from a word."""

    name = "stop-words"
    # Terms that lose nothing, whatever they look like.
    protected: Sequence[str] = ()

    @cached_property
    def _protected(self) -> frozenset[str]:
        return protected_forms(self.protected)

    def rewrite(self, word: str) -> str:
        prefixes, stem, suffixes = Word.parse(word).protecting(self._protected)
        # Levantine م+نعرف is "we know": there م negates only with ش.
        negated = "ما" in prefixes or "ش" in suffixes
        if _is_stop_word(prefixes, stem, suffixes) and fold(stem) not in self._protected:
            return "ما" if negated else ""
        ending = [suffix for suffix in suffixes[:1] if suffix in ENDINGS]
        return "ما " * negated + str(Word([], stem, ending))


def _is_stop_word(prefixes: list[str], stem: str, suffixes: list[str]) -> bool:
    if "ال" in prefixes or not _OF_NOUNS.isdisjoint(suffixes):
        return False
    return stem in STOP_WORDS or (bool(suffixes) and (stem in _BEFORE_PRONOUNS or stem + suffixes[0] in STOP_WORDS))
