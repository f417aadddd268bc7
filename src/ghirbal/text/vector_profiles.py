"""The cleaning of published Arabic word vectors."""

from ghirbal.text.profile import Profile
from ghirbal.text.treebank import Treebank

LINK, MENTION = "رابطويب", "حسابشخصي"
ARAVEC_FOLDS = {"أ": "ا", "إ": "ا", "آ": "ا", "ة": "ه", "ى": "ي"}


def arab2vec() -> Profile:
    """Hamdy, Youssef and Ryan (2025): placeholders for links and mentions, and repeats cut to one."""
    return Profile("arab2vec", (Treebank(LINK, MENTION, repeats=1),))


def aravec() -> Profile:
    """Soliman, Eissa and El-Beltagy (2017): letter variants folded, repeats cut to two, no links or mentions."""
    fold, into = "".join(ARAVEC_FOLDS), "".join(ARAVEC_FOLDS.values())
    return Profile("aravec", (Treebank("", "", repeats=2, fold=fold, into=into),))
