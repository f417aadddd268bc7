"""One spelling for each label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_INVISIBLE = re.compile("[\0\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")

# What pandas and Excel write for a missing value. "None" and "NA" can be real classes.
_MISSING = ("nan", "#n/a")


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).split())


def label_key(label: str) -> str:
    """What is left of a label without its case and spacing. Labels with one key are one class."""
    key = unicodedata.normalize("NFKC", _tidy(label)).casefold()
    return "" if key in _MISSING else re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", key)


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to the commonest spelling of its class; a missing label maps to nothing."""
    written = Counter(labels)
    counts: Counter[str] = Counter()
    for label, count in written.items():
        counts[_tidy(label)] += count
    usual = {"": ""}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        usual.setdefault(label_key(spelling), spelling)
    return {label: usual[label_key(label)] for label in written}
