"""The preparation of the RADAR# paper, as a profile whose steps can be left out."""

from collections.abc import Sequence

from ghirbal.errors import InputError
from ghirbal.registry import choose
from ghirbal.text import script
from ghirbal.text.characters import EMOJI_CLASS, MARK_CLASS
from ghirbal.text.morphology.farasa import Farasa
from ghirbal.text.morphology.plain import Digits, Plain
from ghirbal.text.morphology.segmenter import Segment
from ghirbal.text.morphology.stemmer import PROTECTED, Stem
from ghirbal.text.morphology.stop_words import StopWords
from ghirbal.text.profile import Profile
from ghirbal.text.steps import Step, Substitute

_LETTER = r"[\p{L}&&\p{Arabic}]"

# The link and handle patterns also match what the defence leaves in their place.
_CLEANING: dict[str, tuple[Step, ...]] = {
    "forms": (Plain(),),
    "diacritics": (Substitute(MARK_CLASS + "+", ""),),
    "links": (Substitute(r"(?i:https?://|www\.)[!-~]+|\bURL\b", " "),),
    "handles": (Substitute(r"(?<![A-Za-z0-9])@[A-Za-z0-9_]+", " "),),
    "emoji": (Substitute(EMOJI_CLASS + "+", " "),),
    "latin": (Substitute(r"\p{Latin}+", " "),),
    "digits": (Digits(),),
    "numbers": (Substitute(r"\p{N}+", " "),),
    "hashtag-signs": (Substitute("#", " "),),
    "underscores": (Substitute("_", " "),),
    "punctuation": (Substitute(rf"[[\p{{P}}\p{{S}}]--[!#_]--{EMOJI_CLASS}]+", " "), Substitute("!+", " ! ")),
    # A word that is one letter repeated, such as هههه, keeps two.
    "elongation": (Substitute(rf"(?<!{_LETTER})(({_LETTER})\2)\2++(?!{_LETTER})|({_LETTER})\3{{2,}}", r"\1\3"),),
}
STEP_NAMES = (*_CLEANING, "segment", "stop-words", "fold", "stem")
NORMALISATION = ("forms", "diacritics", "digits", "elongation", "fold")
ALL_BUT_MINIMAL = tuple(name for name in STEP_NAMES if name not in ("links", "handles"))

_FOLD = tuple(Substitute(f"[{variants}]", letter) for letter, variants in script.VARIANTS.items())
_SPACES = (Substitute(r"\s{2,}|[^\S ]", " "), Substitute(r"^ | $", ""))


def radar_profile(
    skip: Sequence[str] = (), protected: Sequence[str] = (), segmenter: str = "builtin", keep_latin: bool = False
) -> Profile:
    """`skip` names the steps to leave out, and `protected` adds terms that stemming must leave whole."""
    skip, protected = (
        listed_names("skip", skip) + ["latin"] * keep_latin,
        [*PROTECTED, *listed_names("protected", protected)],
    )
    segmenters: dict[str, Step] = {"builtin": Segment(spaced=True), "farasa": Farasa(spaced=True)}
    steps = _CLEANING | {
        "segment": (choose("segmenter", segmenter, segmenters),),
        "stop-words": (StopWords(tuple(protected)),),
        # Only now: folded earlier, ة would be a pronoun and the name علي a stop word.
        "fold": _FOLD,
        "stem": (Stem(tuple(protected), segmented="segment" not in skip),),
    }
    for name in skip:
        choose("step", name, steps)
    return Profile("radar", (*(step for name in steps if name not in skip for step in steps[name]), *_SPACES))


def listed_names(setting: str, value: Sequence[str]) -> list[str]:
    """A list, or one string with commas as it is typed on a command line."""
    names = value.replace("،", ",").split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{setting} is {value!r:.60}. Give a list of words.")
    return [name.strip() for name in names if name.strip()]
