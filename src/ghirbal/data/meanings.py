"""What the name of a class or a column says: harmful (True), harmless (False), or nothing that is known (None)."""

import re
from collections.abc import Iterable

from ghirbal.data.labels import label_key
from ghirbal.data.names import fold_arabic, name_words

HARMFUL, HARMLESS = "harmful", "harmless"


def _any_of(english: str, arabic: str) -> re.Pattern[str]:
    """Arabic words also match with the endings of an adjective, a feminine and a plural."""
    return re.compile(rf"{'|'.join(english.split())}|(?:{'|'.join(fold_arabic(arabic).split())})(?:ي?ه?|ات|ين)")


_SPAM = _any_of(r"spam\w* ads? advert\w* promo\w* marketing", "سبام إعلان دعاية مزعج ترويج")
_HARM = _any_of(
    r"off hs hof offen[scd]\w* abus\w* hate\w* hatred extremis\w* radical\w* terror\w* isis jihadi\w* toxic\w* "
    r"insult\w* (?:cyber)?bull(?:y|ying|ied) harass\w* racis\w* sexis\w* misogyn\w* obscen\w* vulgar\w* profan\w* "
    r"violen\w* threat\w* harm harmful spam\w* scam\w* fraud\w* sexual\w* porn\w* nsfw explicit incit\w* "
    r"aggressi\w* hostil\w* rude\w* dangerous discriminat\w* \w+phobi[ac] (?:anti)?semiti\w* sectarian\w* slurs? "
    r"derogat\w* disrespect\w* swear\w* curs(?:e|ing) attack selfharm suicid\w* malicious flagged violat\w*",
    "مسيء إساءة كراهية كره متطرف تطرف إرهاب داعش تنمر متنمر عنصر بذيء بذاءة شتيمة شتائم شتم سب سباب قذف إهانة مهين "
    "هجوم ضار مؤذ تحريض محرض تهديد عنف عنيف تحرش جنسي إباحي فاحش خادش طائفي عدواني عدائي سام خطير جارح مخالف تمييز "
    "سبام احتيال",
)
_SAFETY = _any_of(
    r"harmless clean normal neutral safe sfw benign ham ok okay fine acceptable appropriate civil polite respectful "
    r"friendly innocent innocuous healthy legit legitimate regular ordinary decent peaceful moderate allow allowed "
    r"approved counterspeech",
    "عادي سليم نظيف طبيعي محايد حيادي آمن مقبول لائق مناسب محترم مهذب معتدل سلمي مسموح",
)
_NEGATIONS = frozenset(name_words("not non no none neither nothing un without غير ليس ليست لا بدون دون خالي خال مش"))
# These deny only the next word: "anti-hate" is harmless, and "anti-Muslim hate" is not.
_OPPOSITIONS = frozenset(name_words("anti counter against ضد"))
_JOINING = frozenset(name_words("or nor أو ولا"))
_FILLERS = frozenset(
    name_words("of the a an any above is contain contains speech content شيء يوجد يحتوي على من فيه خطاب محتوى")
)
_PREFIX = re.compile(r"(not|non|no|un|in|im)(\w{2,})")

# Beside a harmful class these are harmless. Alone, they may be a sentiment or a topic.
_PRAISE = frozenset(map(label_key, ["positive", "pos", "good", "إيجابي", "جيد", "0", "false"]))
_REST = frozenset(map(label_key, ["other", "others", "rest", "random", "general", "أخرى", "آخر", "غير ذلك"]))

_FLAGS = {
    label_key(word): value
    for value, words in ((True, "1 true t yes y نعم صح"), (False, "0 false f no n لا خطأ"))
    for word in words.split()
}


def flag(label: object) -> bool | None:
    """The truth that a label such as 1, false or yes stands for."""
    return _FLAGS.get(label_key(label))


def is_spam(name: str) -> bool:
    words = name_words(name)
    return any(map(_SPAM.fullmatch, words)) and not any(_word(word) for word in words if not _SPAM.fullmatch(word))


def meaning(name: object) -> bool | None:
    """Any harm that is not denied makes a name harmful: `offensive_not_hate` is, and `un-offensive` is not."""
    words = [part for word in name_words(str(name)) for part in _without_prefix(word)]
    if "topic" in words:
        return None
    said, denying, was_denied = [], False, False
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if (harmful := _word(word)) is None:
            # A denial ends at any other word: "not targeted insult" is an insult.
            denying = word in _NEGATIONS or (denying and word in _FILLERS) or (was_denied and word in _JOINING)
            continue
        is_opposed = (before in _OPPOSITIONS or words[:2] == ["in", word]) and not word.startswith("semiti")
        was_denied, denying = denying or is_opposed or (after == "free" == words[-1]), False
        said.append(harmful != was_denied)
    if said:
        return any(said)
    is_denial = set(words) <= _NEGATIONS | _FILLERS and not _NEGATIONS.isdisjoint(words)
    return False if is_denial or words == ["counter", "speech"] else None


def meanings(names: Iterable[object]) -> list[bool | None]:
    """The meaning of each of a task's classes, which also depends on the others."""
    names = list(names)
    words, found = [name_words(str(name)) for name in names], list(map(meaning, names))
    harms = [own for own, harmful in zip(words, found, strict=True) if harmful]
    if not harms:
        return found
    for position, own in enumerate(words):
        if label_key(names[position]) in _PRAISE or (own[1:] in harms and own[0] in _NEGATIONS):
            found[position] = False
    # Beside a harmless class, "other" may well be another harm.
    if False not in found:
        return [False if label_key(name) in _REST else harmful for name, harmful in zip(names, found, strict=True)]
    return found


def _word(word: str) -> bool | None:
    return True if _HARM.fullmatch(word) else False if _SAFETY.fullmatch(word) else None


def _without_prefix(word: str) -> list[str]:
    """`inoffensive` and `unsafe` are two words each."""
    if _word(word) is None and (parts := _PREFIX.fullmatch(word)) and _word(parts[2]) is not None:
        return ["not", parts[2]]
    return [word]
