"""Column names: what they usually mean, and finding a column by name or number."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence

from ghirbal.data.cells import shown
from ghirbal.errors import InputError

Column = str | int

_ALEFS_AND_ENDINGS = str.maketrans("أإآةىیک", "اااهييك", "ـًٌٍَُِّْ")
_HAMZA_ON_YEH = re.compile("ي?ئء?|يء")


def fold_arabic(name: str) -> str:
    """One spelling for the usual variants of a word, such as مسيء, مسئ and مسيئ."""
    return _HAMZA_ON_YEH.sub("ء", name.translate(_ALEFS_AND_ENDINGS))


def name_words(name: str) -> list[str]:
    """A name's words, without case, spelling variants or the Arabic article."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return [word.removeprefix("ال") for word in re.findall(r"[^\W_]+", fold_arabic(spaced.casefold()))]


TEXT_WORDS = frozenset(
    name_words(
        "text texts tweet tweets post posts comment comments content sentence sentences message messages review "
        "reviews body document caption commentary utterance "
        "نص نصوص تغريدة تغريدات منشور منشورات تعليق تعليقات محتوى جملة رسالة مراجعة"
    )
)
LABEL_WORDS = frozenset(name_words("label labels class classification target تصنيف صنف فئة وسم تسمية"))

OPINION_WORDS = frozenset(name_words("sentiment polarity rating emotion positive negative sarcasm مشاعر تقييم"))
# These may hold the labels, but do not settle it.
RIVAL_WORDS = OPINION_WORDS | frozenset(name_words("category stance annotation verdict"))
# These only mark a row as a header.
_OTHER_WORDS = frozenset(
    name_words("id category sentiment polarity dialect rating topic رقم معرف لهجة مشاعر تقييم نوع")
)


def head_word(name: str) -> str:
    """The word that says what a column holds: the last of `tweet_id`, the first of `نص التغريدة`."""
    words = name_words(name)
    if not 1 <= len(words) <= 3:
        return ""
    return words[-1] if words[-1].isascii() else words[0]


def is_usual_name(name: str) -> bool:
    return any(head_word(name) in words for words in (TEXT_WORDS, LABEL_WORDS, _OTHER_WORDS))


def same_name(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def find_column(names: Sequence[str], column: Column) -> int:
    """The position of a column given by its name, or by its number from 1."""
    if isinstance(column, str):
        if column in names:
            return names.index(column)
        for position, name in enumerate(names):
            if same_name(name, column) or name_words(name) == name_words(column) != []:
                return position
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    listed = ", ".join(f"{number} {shown(name)}" for number, name in enumerate(names, 1))
    raise InputError(f"There is no column {column!r}. Give a name or a number from 1: {listed}.")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Name the unnamed columns, and number repeated names, so that no column hides another."""
    distinct: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        base = free = name.strip() or f"column_{position}"
        copy = 1
        while free.casefold() in distinct:
            copy += 1
            free = f"{base}_{copy}"
        distinct[free.casefold()] = free
    return list(distinct.values())


def set_apart(names: Iterable[str], own: Container[str]) -> Iterator[str]:
    """Rename a source's columns that `train` would take for the `own` columns written beside them, such as `label`."""
    for name in names:
        words = [word for word in name_words(name) if not word.isdecimal()]
        yield f"original_{name}" if "_".join(words) in own else name
