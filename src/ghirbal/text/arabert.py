"""Text as AraBERT, AraELECTRA and AraGPT2 met it in pretraining. The order of the steps is part of the result."""

import html
from dataclasses import dataclass, replace

import regex

from ghirbal.text.morphology.plain import Digits
from ghirbal.text.morphology.words import WordStep
from ghirbal.text.normalizer import LINK
from ghirbal.text.profile import Profile
from ghirbal.text.steps import Step, Substitute

# AraBERT's code uses Python's `re`, where a combining mark ends a word and four control characters are spaces.
_WORD, _SPACE = r"\p{L}\p{N}_", r"\s\x1c-\x1f"
_LETTERS, _DIGITS = "ء-غف-ي", "0-9٠-٩"
_IN_HOST = r"0-9A-Za-z@:%._+~#=\-"
_IN_PATH = r"0-9A-Za-z_./~?=%&\-"

# (*SKIP) keeps a long run that fails from being tried again at each of its characters.
_LINKS = (
    rf"(?:https?://.)?(?:www\.)?[{_IN_HOST}]{{2,256}}\.[a-z]{{2,6}}(?![{_WORD}])[{_IN_HOST}?&/]*",
    rf"https?://[{_IN_PATH}]+",
    rf"www[{_IN_PATH}]+",
    r"[A-Za-z]++(*SKIP)\.com",
    rf"http[^{_SPACE}]*",
    rf"www[^{_SPACE}]*",
    # The defence, and many published data sets, leave a placeholder for a link.
    rf"://|\b{LINK}\b",
)
_ADDRESSES = (
    rf"[{_WORD}\-]++(*SKIP)@[{_WORD}\-]++(?:\.[{_WORD}\-]++)+",
    rf"(?<![^{_SPACE}])[^{_SPACE}]+@[^{_SPACE}]+",
)

_ASCII_KEPT = r"[[!-~]--[&/]]"
_KEPT = rf"{_ASCII_KEPT}{_LETTERS}\u064b-\u066c\u0671-\u0674\u06da\u0b4d،؛؟«»·–—‘’“”…"
# The emoji of Unicode 13.1, and their parts. The encoder's vocabulary has no later ones.
_EMOJI = (
    r"[[\p{Emoji}\p{Emoji_Component}]"
    r"--[\ufe0f\U0001f6d8-\U0001f6df\U0001f7f0\U0001f979\U0001f9cc\U0001fa00-\U0010ffff]]"
    r"\U0001fa70-\U0001fa74\U0001fa78-\U0001fa7a\U0001fa80-\U0001fa86\U0001fa90-\U0001faa8\U0001fab0-\U0001fab6"
    r"\U0001fac0-\U0001fac2\U0001fad0-\U0001fad6"
    # The tags that spell the flags of England, Scotland and Wales.
    r"\U000e0062\U000e0063\U000e0065\U000e0067\U000e006c\U000e006e\U000e0073\U000e0074\U000e0077\U000e007f"
)
_TAGS = Substitute(r"<[^>]++(*SKIP)>", " ")
_TAGS_WITHOUT_ARABIC = Substitute(rf"<[^>{_LETTERS}]++(*SKIP)>", " ")


@dataclass(frozen=True)
class Entities(WordStep):
    """HTML's character references, such as `&amp;`, become their characters."""

    name = "entities"
    pattern = regex.compile(r"&#?[0-9A-Za-z]{1,64};?")

    def rewrite(self, word: str) -> str:
        return html.unescape(word)


def arabert_steps(emoji: bool = False) -> tuple[Step, ...]:
    return (
        Entities(),
        Substitute(r"[\u064b-\u0652\u0640]+", ""),
        *(Substitute(link, " [رابط] ") for link in _LINKS),
        *(Substitute(address, " [بريد] ") for address in _ADDRESSES),
        Substitute(rf"@[{_WORD}]+", " [مستخدم] "),
        Substitute("<br />", " "),
        _TAGS,
        Substitute(r"(\D)\1{2,}", r"\1\1"),
        Substitute(rf"[^{_DIGITS}{_LETTERS}A-Za-z\[\] ]", r" \g<0> "),
        Substitute(rf"([{_DIGITS}]++)(*SKIP)([{_LETTERS}]+)", r" \1 \2 "),
        Substitute(rf"([{_LETTERS}]++)(*SKIP)([{_DIGITS}]+)", r" \1 \2 "),
        Substitute("/", "-"),
        Substitute(f"[^{_KEPT}{_EMOJI if emoji else ''}]+", " "),
        Digits(),
        Substitute(r"^ | $", ""),
    )


def keeping_bracketed_arabic(profile: Profile) -> Profile:
    """AraBERT drops all that stands between < and >, so two characters would hide a post from a defended model."""
    return replace(profile, steps=tuple(_TAGS_WITHOUT_ARABIC if step == _TAGS else step for step in profile.steps))
