"""Decorations. Restoration meets these with general rules, so it has no table of them to share."""

# Letters of other languages in Arabic script, as decorated-text generators use them, and accented Latin ones.
DECORATED_LETTERS = {
    "ب": "ٻݕ", "ت": "ټٺ", "ث": "ٽݑ", "ج": "ڃڄ", "ح": "ځݗ", "خ": "ڂݲ", "د": "ډڊ", "ذ": "ڌڎ", "ر": "ړڕ", "ز": "ڒژ",
    "س": "ښڛ", "ش": "ۺڜ", "ص": "ڝ", "ض": "ۻڞ", "ط": "ࢣ", "ظ": "ڟ", "ع": "ݞ", "غ": "ۼڠ", "ف": "ڣڢ", "ق": "ڨڧ",
    "ك": "ڬګ", "ل": "ڵڶ", "م": "ݥݦ", "ن": "ڼݧ", "ي": "ؠݷ",
    "a": "áą", "c": "çć", "d": "đ", "e": "ëę", "g": "ğ", "h": "ħ", "i": "íï", "k": "ķ", "l": "ł", "n": "ñ", "o": "øō",
    "r": "ř", "s": "šş", "t": "ţ", "u": "üū", "y": "ý", "z": "ž",
}  # fmt: skip

# Emoji and ornaments with no meaning of their own.
ORNAMENTS = "🔹▪⭐◌•"
