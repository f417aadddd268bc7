"""Script tables. Attacks read them to disguise text, and normalising and restoring read them to undo it."""

from collections.abc import Iterable

ARABIC_LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"
# Real letters of dialect spelling, with the standard letters that they stand in for.
DIALECT_LETTERS = {"گ": "قكج", "چ": "جك", "پ": "ب", "ڤ": "ف"}

SHORT_VOWELS = "\u064e\u064f\u0650"
DIACRITICS = SHORT_VOWELS + "\u064b\u064c\u064d\u0651\u0652"
TATWEEL = "\u0640"
INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad\u061c\u034f"

# Persian, Urdu and Kurdish letters that pass for an Arabic one.
LOOKALIKES = {
    "ك": "کڪ",
    "ي": "یےېۍۓ",
    "ى": "یے",
    "ه": "ہھەۂۀۿ",
    "ة": "ۃ",
    "ا": "ٱٲٳٵ",
    "و": "ۆۇۈۋۅۉۄۊۏٶٷ",
    "ن": "ں",
}

# Spellings that writers use interchangeably, under the letter that they fold to.
VARIANTS = {"ا": "أإآ", "ي": "ىئ", "ه": "ة", "و": "ؤ"}

# Letters that differ only by dots: inside a word, and at its end.
SAME_SHAPE = ("جحخ", "دذ", "رز", "سش", "صض", "طظ", "عغ", "فق")
SAME_SHAPE_INSIDE = (*SAME_SHAPE, "بتثني")
SAME_SHAPE_FINAL = (*SAME_SHAPE, "بتث", "هة", "يى")

DOTLESS = {
    letter: bare
    for letters, bare in {
        "بتثنيئپ": "ٮ",
        "جخچ": "ح",
        "ذ": "د",
        "ز": "ر",
        "ش": "س",
        "ض": "ص",
        "ظ": "ط",
        "غ": "ع",
        "فقڤ": "ڡ",
        "ة": "ه",
        "أإآ": "ا",
        "ؤ": "و",
    }.items()
    for letter in letters
}
DOTLESS_FINAL = DOTLESS | {"ن": "ں", "ق": "ٯ", "ي": "ى", "ئ": "ى"}

# How dialects say, and so write, a letter.
SAME_SOUND = {
    "ق": "ءأئغكگج",
    "ث": "تس",
    "ذ": "دزظ",
    "ظ": "ضزذ",
    "ض": "ظد",
    "ج": "يگچ",
    "ص": "س",
    "س": "صث",
    "ط": "ت",
    "ت": "ط",
    "غ": "ق",
    "ك": "چقگ",
    "ز": "ذ",
    "د": "ذض",
    "ب": "پ",
    "ف": "ڤ",
}
# The feminine "you" at a word's end.
SAME_SOUND_FINAL = {"ك": "جش"}

HAMZA_MISSPELLINGS = {
    "ا": "أإآ",
    "أ": "اإآءئؤ",
    "إ": "اأآ",
    "آ": "اأإ",
    "ؤ": "وءئ",
    "ئ": "يءؤ",
    "ء": "ئؤأ",
}
ENDING_MISSPELLINGS = {"ة": "هتا", "ه": "ةا", "ى": "يا", "ي": "ى", "ا": "ىه", "ت": "ة"}

# Arabizi spellings of each letter, the usual one first. Short vowels are written too, and stand for no letter.
ARABIZI: dict[str, tuple[str, ...]] = {
    "ا": ("a", "e", "i", "aa", "2", "2a", "o", "u", "é"),
    "ء": ("2", "'"),
    "ب": ("b", "p"),
    "ت": ("t",),
    "ث": ("th", "s", "t", "4"),
    "ج": ("j", "g", "dj"),
    "ح": ("7", "h"),
    "خ": ("kh", "5", "7'", "'7", "x"),
    "د": ("d",),
    "ذ": ("th", "z", "dh", "d", "4"),
    "ر": ("r",),
    "ز": ("z",),
    "س": ("s", "c"),
    "ش": ("sh", "ch", "4", "$"),
    "ص": ("s", "9"),
    "ض": ("d", "9'", "dh", "th"),
    "ط": ("t", "6"),
    "ظ": ("z", "6'", "th", "dh"),
    "ع": ("3", "a", "'"),
    "غ": ("gh", "3'", "'3", "8"),
    "ف": ("f", "v", "ph"),
    "ق": ("q", "2", "8", "9", "k", "g"),
    "ك": ("k", "c"),
    "ل": ("l",),
    "م": ("m",),
    "ن": ("n",),
    "ه": ("h", "a", "e"),
    "و": ("w", "o", "u", "ou", "oo"),
    "ي": ("y", "i", "e", "ee", "ei", "a", "2"),
}
ARABIZI_VOWELS = "aeiou"

# Digits and signs that stand for a letter inside an otherwise Arabic word.
DIGIT_LETTERS = {
    "ا": "12",
    "ء": "2",
    "ع": "3",
    "ش": "4",
    "خ": "5",
    "ه": "50",
    "ط": "6",
    "ح": "7",
    "ق": "892",
    "غ": "8",
    "ص": "9",
    "و": "9",
}

# Cyrillic and Greek letters that look like a Latin one, then digits and signs that do.
HOMOGLYPHS = {
    "a": "аɑα", "b": "Ьƅ", "c": "сϲ", "d": "ԁ", "e": "еҽ", "f": "ƒ", "g": "ɡց", "h": "һհ", "i": "іι", "j": "ј",
    "k": "κк", "l": "ӏ", "m": "м", "n": "ոη", "o": "оο", "p": "рρ", "q": "ԛ", "r": "г", "s": "ѕ", "t": "τт",
    "u": "υս", "v": "νѵ", "w": "ԝѡ", "x": "хχ", "y": "уγ", "z": "ᴢ",
    "A": "АΑ", "B": "ВΒ", "C": "С", "E": "ЕΕ", "H": "НΗ", "I": "ІΙ", "J": "Ј", "K": "КΚ", "M": "МΜ", "N": "Ν",
    "O": "ОΟ", "P": "РΡ", "S": "Ѕ", "T": "ТΤ", "X": "ХΧ", "Y": "Υ", "Z": "Ζ",
}  # fmt: skip
LEET = {"a": "4@", "b": "8", "e": "3", "g": "9", "i": "1!", "l": "1", "o": "0", "s": "5$", "t": "7"}

# What people put between the letters of a word.
SEPARATORS = " .-_*,/|~+'"

KEYBOARDS = (("ضصثقفغعهخحجد", "شسيبلاتنمكط", "ئءؤر ىةوزظ"), ("qwertyuiop", "asdfghjkl", "zxcvbnm"))


def _others_in_group(groups: Iterable[str]) -> dict[str, str]:
    return {letter: group.replace(letter, "") for group in groups for letter in group}


def _keys_around(rows: tuple[str, ...], row: int, column: int) -> str:
    places = ((row, column - 1), (row, column + 1), (row - 1, column), (row + 1, column))
    return "".join(rows[r][c] for r, c in places if 0 <= r < len(rows) and 0 <= c < len(rows[r])).replace(" ", "")


SHAPE_SWAPS_INSIDE = _others_in_group(SAME_SHAPE_INSIDE)
SHAPE_SWAPS_FINAL = _others_in_group(SAME_SHAPE_FINAL)
NEIGHBOURING_KEYS = {
    key: _keys_around(rows, row, column)
    for rows in KEYBOARDS
    for row, keys in enumerate(rows)
    for column, key in enumerate(keys)
    if key != " "
}
FOLDS = {variant: letter for letter, variants in VARIANTS.items() for variant in variants}


def fold(text: str) -> str:
    for variant, letter in FOLDS.items():
        text = text.replace(variant, letter)
    return text


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
