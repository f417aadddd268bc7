"""One spelling for each label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from ghirbal.data.names import fold_arabic

_INVISIBLE = re.compile("[\0\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")

# What pandas, R, databases and Excel write for a missing value. "None" is a usual name of the harmless class.
_MISSING = frozenset({"nan", "na", "n/a", "#n/a", "<na>", "null", "\\n", "?"})


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", label)).split())


def label_key(label: object) -> str:
    """What is left of a label without its case, spacing and Arabic spelling. Labels with one key are one class."""
    key = unicodedata.normalize("NFKC", _tidy(str(label))).casefold()
    return "" if key in _MISSING else re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", fold_arabic(key))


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
