"""Disguises that restoration and adversarial training must never read, so that audits can measure the unforeseen."""

from collections.abc import Iterator

from ghirbal.attacks.spelling import LONGEST_WORD, Proposal, letter_places

# Letters and signs that resemble each other without sharing a dotless shape.
SIMILAR_LETTERS = {
    "ا": "ل|", "ل": "اكɹ", "ك": "ل", "د": "رↄ", "ذ": "ز", "ر": "دو", "ز": "ذ", "و": "رۄ", "ف": "غ", "غ": "فخ",
    "ع": "حε", "ح": "ع", "خ": "غ", "م": "هᓄ", "ه": "مo", "ة": "ö", "ص": "ط", "ض": "ظ", "ط": "صb", "ظ": "ض",
    "س": "ш", "ن": "ذ",
}  # fmt: skip

# Letters of other languages in Arabic script, as decorated-text generators use them, and accented Latin ones.
DECORATED_LETTERS = {
    "ب": "ٻݕ", "ت": "ټٺ", "ث": "ٽݑ", "ج": "ڃڄ", "ح": "ځݗ", "خ": "ڂݲ", "د": "ډڊ", "ذ": "ڌڎ", "ر": "ړڕ", "ز": "ڒژ",
    "س": "ښڛ", "ش": "ۺڜ", "ص": "ڝ", "ض": "ۻڞ", "ط": "ࢣ", "ظ": "ڟ", "ع": "؏ݞ", "غ": "ۼڠ", "ف": "ڣڢ", "ق": "ڨڧ",
    "ك": "ڬګ", "ل": "ڵڶ", "م": "ݥݦ", "ن": "ڼݧ", "ي": "ؠݷ",
    "a": "áą", "c": "çć", "d": "đ", "e": "ëę", "g": "ğ", "h": "ħ", "i": "íï", "k": "ķ", "l": "ł", "n": "ñ", "o": "øō",
    "r": "ř", "s": "šş", "t": "ţ", "u": "üū", "y": "ý", "z": "ž",
}  # fmt: skip

# Emoji and ornaments with no meaning of their own.
ORNAMENTS = "🔹▪⭐◌•"


def scrambled(word: str) -> Iterator[Proposal]:
    """The letters backwards, with the inner ones backwards, and with the first one moved to the end."""
    letters = "".join(word[at] for at in letter_places(word))
    if len(letters) >= 3 and len(word) <= LONGEST_WORD:
        for other in (letters[::-1], letters[0] + letters[-2:0:-1] + letters[-1], letters[1:] + letters[0]):
            if other != letters:
                yield 0, len(word), other
