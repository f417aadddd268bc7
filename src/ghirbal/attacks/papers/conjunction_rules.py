"""Which conjunction may stand for which, and where. With no parser, each rule reads the neighbouring words."""

from dataclasses import dataclass

import regex

from ghirbal.attacks.papers.affixed import bare, frequency, is_negation, parts_of, plain
from ghirbal.disguises.spelling import LONGEST_WORD, is_arabic, letter_places
from ghirbal.text import Token

# Where the conjunction ends in the post, and what may take its place.
Choices = tuple[int, list[str]]

_PRONOUN = r"(?P<pronoun>ه|ها|هم|هن|هما|ك|كم|ي|ني|نا|نني|ننا)?"
_BUT = regex.compile(rf"(?:و?(?:لا?كن|بس)|(?:غير|الا|بيد) ان){_PRONOUN}")
_BECAUSE = regex.compile(rf"(?:لان|(?:اذ|حيث) ان){_PRONOUN}")
_DIALECT_BECAUSE = ("عشان", "علشان", "مشان")
_ALIKE = (("لذلك", "لذا"), ("عندما", "حينما", "حين"))
_STARTS_CLAUSE = regex.compile(r"انا|انت|انتي|انتم|انتو|احنا|نحن|هو|هي|هم|مش|مو|مفيش")
_VERB = regex.compile(r"[يتن]\w{3,}")
_ASKS = frozenset({"هل", "سواء", "وهل", "فهل", "ايهما", "اهو", "اهي", "اهذا"})
_SECOND_OPTION = frozenset({"لا", "لم", "ان", "انه", "انها", "ماذا", "هو", "هي", "هذا", "ليس", "في", "من", "علي"})
# و before these is an oath, or half of another conjunction.
_NOT_JOINED = regex.compile(r"الله\w*|ربي?|النبي|لا|الا|لو|ان|لا?كن\w{0,3}|ثم|بس|انما|اما|كمان|ايضا|بين|يا")
_SENTENCE_END = regex.compile(r"[.!?؟؛\n]")
_REACH = 8


@dataclass(frozen=True)
class Place:
    text: str
    words: list[Token]
    at: int

    @property
    def word(self) -> Token:
        return self.words[self.at]

    def near(self, steps: int) -> str:
        """The plain form of a word this far along, if it is in the same sentence."""
        first, last = sorted((self.at, self.at + steps))
        if first < 0 or last >= len(self.words):
            return ""
        apart = _SENTENCE_END.search(self.text, self.words[first].end, self.words[last].start) if steps else None
        return "" if apart else plain(self.words[self.at + steps].text[:LONGEST_WORD])

    def before(self, reach: int = _REACH) -> list[str]:
        return [word for steps in range(1, reach + 1) if (word := self.near(-steps))]

    def is_negated(self, reach: int = _REACH) -> bool:
        return any(is_negation(word) for word in self.before(reach) if word not in ("الا", "غير", "دون"))


def choices(place: Place) -> Choices:
    """The first rule that knows the word decides."""
    if len(place.word.text) > LONGEST_WORD or not is_arabic(place.word.text):
        return 0, []
    found = (rule(place) for rule in (_but, _because, _or, _rather, _alike, _and))
    end, others = next(filter(None, found), (0, []))
    own = plain(place.text[place.word.start : end])
    return end, [other for other in others if plain(other) != own]


def _matched(place: Place, pattern: regex.Pattern[str]) -> tuple[int, str] | None:
    """The end of a conjunction of one word or two, and its attached pronoun."""
    if found := pattern.fullmatch(place.near(0)):
        return place.word.end, found["pronoun"] or ""
    if place.near(1) and (found := pattern.fullmatch(f"{place.near(0)} {place.near(1)}")):
        return place.words[place.at + 1].end, found["pronoun"] or ""
    return None


def _but(place: Place) -> Choices | None:
    if not (found := _matched(place, _BUT)):
        return None
    (end, pronoun), word, following = found, place.near(0), place.near(1)
    # بس is also "only" and "enough"; إلا أن and غير أن are also "except to" and "without".
    only = "بس" in word and (pronoun or not (place.near(-1) and place.near(2)))
    excepting = word in ("الا", "غير") and (place.is_negated(4) or place.near(-1) in ("من", ""))
    if only or excepting or not following:
        return end, []
    if pronoun:
        return end, [form + pronoun for form in ("لكن", "ولكن", "غير أن", "إلا أن")]
    # أن must have a noun after it.
    formal = ["غير أن", "إلا أن"] if end > place.word.end or following.startswith(("ال", "هذ")) else []
    return end, ["لكن", "ولكن", "بس", *formal, *["بل"] * ("لكن" in word and place.is_negated(4) and not formal)]


def _because(place: Place) -> Choices | None:
    word, following, end = place.near(0), place.near(1), place.word.end
    if not following:
        return None
    if word in _DIALECT_BECAUSE:
        # Before a verb or a bare noun these mean "so that" or "for", which لأن does not.
        return end, [*_DIALECT_BECAUSE, *["لأن"] * bool(_STARTS_CLAUSE.fullmatch(following))]
    if place.near(-1) == "من" and word == "حيث":
        return end, []
    if found := _matched(place, _BECAUSE):
        end, pronoun = found
        informal = [] if pronoun else ["إذ", "حيث", *_DIALECT_BECAUSE[:2]]
        return end, [*(form + pronoun for form in ("لأن", "إذ إن", "حيث إن")), *informal]
    if word in ("اذ", "حيث"):
        return end, ["إذ", "حيث", *["لأن"] * (word == "اذ" and following.startswith("ال"))]
    return None


def _or(place: Place) -> Choices | None:
    """أم offers a choice in a question or after سواء. Anywhere else it is "mother"."""
    word, last, following = place.near(0), place.near(-1), place.near(1)
    if word not in ("او", "ام"):
        return None
    asked = following and not _ASKS.isdisjoint(place.before()[1:])
    paired = following in _SECOND_OPTION or (last.startswith("ال") and following.startswith("ال"))
    choosing = word == "او" or (last != "يا" and (paired or "سواء" in place.before()))
    return place.word.end, ["أو", "أم"] if asked and choosing else []


def _rather(place: Place) -> Choices | None:
    """بل corrects a negation, as لكن can. Elsewhere, and after "not only", it means "even"."""
    if place.near(0) not in ("بل", "وانما"):
        return None
    corrects = place.near(1) and place.is_negated() and {"فقط", "فحسب"}.isdisjoint(place.before())
    return place.word.end, ["بل", "لكن", "وإنما"] if corrects else []


def _alike(place: Place) -> Choices | None:
    word = place.near(0)
    # حين is also a noun, and لذلك also "for that".
    is_noun = word == "حين" and (place.near(-1) in ("في", "الي", "كل", "من") or not _VERB.fullmatch(place.near(1)))
    group = next((group for group in _ALIKE if word in group), None)
    return (place.word.end, [] if is_noun or not place.near(1) else list(group)) if group else None


def _and(place: Place) -> Choices | None:
    start, word = place.word.start, bare(place.word.text)
    if word in ("و", "ثم") and place.near(1):
        following = place.words[place.at + 1]
        end, rest = following.start, following.text[:LONGEST_WORD]
        if place.text[place.word.end : end].strip(" ") or place.near(-1) in ("من", "ومن"):
            return None
    elif _has_attached(word):
        end, rest = start + letter_places(place.word.text)[1], word[1:]
    else:
        return None
    # Nothing comes before the first word to follow on from, and "between x and y" is no sequence.
    if not place.at or _NOT_JOINED.fullmatch(plain(rest)) or any(one.endswith("بين") for one in place.before(3)):
        return None
    attached = [letter for letter in "وف" if _has_attached(letter + bare(rest))]
    return end, [*(["و "] if "و" not in attached else []), *attached, "ثم "]


def _has_attached(word: str) -> bool:
    """The segmenter must split the letter off, and what is left must be the commoner word: not so in والد or فيل."""
    prefixes, rest = parts_of(word).prefixes, word[1:]
    # In dialects, فال is في ال.
    if prefixes[:1] not in (["و"], ["ف"]) or len(rest) < 2 or word.startswith("فال"):
        return False
    return frequency(rest) > frequency(word) * (1 if word[0] == "و" else 4)
