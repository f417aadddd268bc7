"""Numbers, dates, prices, units, abbreviations, codes and e-mail addresses, which restoration passes by."""

import re
from collections.abc import Iterator

from ghirbal.text.restoration.lines import Lines
from ghirbal.text.script import word_set

# As normalising leaves them.
MEASURES = word_set("""
    ريال ريالات ريالا درهم دراهم دينار دنانير جنيه جنيهات ليره ليرات دولار دولارات يورو شيكل قرش فلس هلله سنتيم الف
    الاف مليون ملايين مليار ميه كيلو كغ كجم كغم غرام جرام غم جم طن لتر مل ملم مم سم متر امتار كم ميل فدان ثانيه ثواني
    دقيقه دقايق ساعه ساعات يوم ايام اسبوع اسابيع شهر شهور اشهر سنه سنين سنوات عام اعوام مره مرات صباحا مساء ظهرا درجه
    درجات نقطه نقاط هدف اهداف حبه حبات قطعه قطع جيجا ميجا رس دك دج دت دل لل لس ده دا رق رع دب يناير فبراير مارس ابريل
    مايو يونيو يوليو اغسطس سبتمبر اكتوبر نوفمبر ديسمبر محرم صفر رجب شعبان رمضان شوال am pm h min mn sec kg g mg km m
    cm mm ml l k gb mb tb kb mp mah hz ghz w kw v x st nd rd th er eme ème sar sr aed egp le kwd kd qar omr bhd jod jd
    mad dh dhs dzd da tnd dt lbp ll iqd usd eur euro euros jan feb apr may jun jul aug sep oct nov dec
""")
_ABBREVIATIONS = word_set("""
    رس دا دك دب دع دج دت دل دم جم جس لل لس رق رع ري قم بم صب اد اه كم سم مم كغ كج كجم كمس مث شمم ذمم شذمم شمع شمل شمك
    شش شمب افب دبا اشا واس واع سج قظ بظ صم
""")

_ARABIC = "[ء-يگچپڤ]"
# Every match starts with a digit, a dot or an @, which lets the search skip ordinary text.
# Three numbers in a row, or more, are one match.
_DIGITS = re.compile(r"[0-9](?:[0-9]|[.,:/٫٬-][0-9])*(?:(?:[^\w\n]{1,3}[0-9]+){2,}\b)?")
_DOT = re.compile(rf"\.(?<=\W{_ARABIC}\.)(?<!{_ARABIC}\.{_ARABIC}\.)(?:{_ARABIC}\b\.?){{1,4}}")
# The commonest case, which needs no closer look.
_AMONG_WORDS = re.compile(rf"(?<={_ARABIC}{{2}} )[0-9]+(?: {_ARABIC}{{2}}|\n)")
_MAILBOX, _DOMAIN = re.compile(r"[A-Za-z0-9._+-]*"), re.compile(r"@(?<=\w@)[A-Za-z0-9-]{1,60}\.[A-Za-z.]{2,30}")
_WORD_AFTER = re.compile(r"[^\W\d_]{0,20}")
_CODE_AFTER = re.compile(r"[A-Za-z0-9]{0,40}(?:[-_/][A-Za-z0-9]{1,40}){0,8}")
_SINGLES_AFTER = re.compile(r"(?:[^\w\n]{1,3}[^\W_](?![^\W_])|_[^\W_](?![^\W_])){0,6}")
_LETTER_BEFORE_NUMBER = frozenset(("", "و", "ب", "ل", "ف", "ال", "بال", "وال", "لل", "وب", "ول"))
_NUMBER_IN_CODE = re.compile(r"(?:^|[-_/])[0-9]{2,}|[0-9]{3,}")
_DATE = re.compile(r"[0-9]{1,2}[-/]?(?i:mar)(?:[-/ ]?[0-9]{2,4}\b)|[0-9]{1,2}[-/](?i:mar)\b")
_BETWEEN_NUMBERS = frozenset("وبلفصمدسثكجهx")
_SHORT_CODES = word_set("h2o h2s n2o b2b b2c c2c p2p")
# The three letters of a number plate, which never follow يا.
_PLATE = re.compile("(?: [ابجحدرسصطعفقكلمنهوي]){3}")
# Question, answer, metre, page and the like.
_NUMBERED = frozenset("سجمدصطق")
_REACH = 60


def literals(texts: Lines) -> Iterator[tuple[int, int]]:
    """The start and end of each, in normalised texts. They may overlap."""
    for at, found in texts.matches(_DIGITS):
        if _AMONG_WORDS.match(found.string, found.start()):
            yield at, at + len(found[0])
            continue
        if reach := _around_number(found[0], _before(found), found.string[found.end() : found.end() + _REACH]):
            yield at - reach[0], at + len(found[0]) + reach[1]
        if date := _DATE.match(found.string, found.start()):
            yield at, at + len(date[0])
    for at, found in texts.matches(_DOMAIN):
        yield at - len(_match(_MAILBOX, _before(found))), at + len(found[0])
    for at, found in texts.matches(_DOT):
        if found.string[found.start() - 1] + found[0].replace(".", "") in _ABBREVIATIONS:
            yield at - 1, at + len(found[0])


def _before(found: re.Match[str]) -> str:
    """Backwards, so that a pattern can be matched outwards from the match."""
    return found.string[max(found.start() - _REACH, 0) : found.start()][::-1]


def _match(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""


def _around_number(number: str, before: str, after: str) -> tuple[int, int] | None:
    """How far a literal reaches on each side of its number; None if the digits may be letters. `before` is reversed."""
    head, tail = _match(_CODE_AFTER, before), _match(_CODE_AFTER, after)
    if (head or tail) and _is_code(head[::-1] + number + tail):
        return len(head), len(tail)
    head, tail = _match(_WORD_AFTER, before), _match(_WORD_AFTER, after)
    if head or tail:
        unit = tail.lower() in MEASURES or len(tail) <= 1
        goes_on = before[len(head) : len(head) + 1].isdigit() or after[len(tail) : len(tail) + 1].isdigit()
        # One digit between two letters, or beside another digit of the word, is more likely a letter.
        is_letter = len(number) == 1 and (goes_on or (head and len(tail) == 1))
        numbered = head[::-1] in _LETTER_BEFORE_NUMBER or (head in _NUMBERED and not tail)
        if not unit or is_letter or not numbered:
            return None
        if len(tail) == 1 and _letters(tail + (rest := _match(_SINGLES_AFTER, after[1:]))) in _ABBREVIATIONS:
            tail += rest
        return len(head), len(tail)
    head, tail = _match(_SINGLES_AFTER, before), _match(_SINGLES_AFTER, after)
    if len(number) in (3, 4) and not before[len(head) :].startswith(" اي"):
        plate = [len(run) if _PLATE.fullmatch(run) else _short(run, run is head) for run in (head, tail)]
        return plate[0], plate[1]
    if len(number) == 1 and _spells_word(head[::-1] + number + tail):
        return None
    return _short(head, backwards=True), _short(tail, backwards=False)


def _letters(run: str) -> str:
    return "".join(filter(str.isalpha, run))


def _short(singles: str, backwards: bool) -> int:
    """A letter or two beside a number is a clitic or a unit. More are a word, spelt out."""
    letters = _letters(singles)
    is_unit = len(letters) < 2 or letters[:: -1 if backwards else 1] in _ABBREVIATIONS
    return len(singles) if is_unit else 0


def _spells_word(run: str) -> bool:
    """Single letters and digits, such as 7 م ا ر, with more letters than a sum or a list has."""
    letters, digits = _letters(run), sum(map(str.isdigit, run))
    if digits > 1 and (_BETWEEN_NUMBERS.issuperset(letters) or ("و" in letters and len(letters) < 4)):
        return False
    enough = len(letters.replace("و", "")) > 1 and len(letters) >= digits + (len(letters) < 3)
    return enough and letters not in _ABBREVIATIONS and (len(letters) > 2 or len(set(run[1::2])) == 1)


def _is_code(token: str) -> bool:
    """Such as H2O, KLB-7MAR-2024 or sn-5ra-001. Arabizi in capitals has none of these shapes."""
    if not (letters := _letters(token)):
        return False
    if re.search("[-_/]", token):
        return (token.isupper() and not token.startswith(("YA", "EL", "AL"))) or bool(_NUMBER_IN_CODE.search(token))
    formula = token[0].isalpha() and len(letters) <= 3 and token.isupper() and not set("37") & set(token[1:-1])
    return formula or token in _SHORT_CODES or (token.isupper() and bool(re.search("[0-9]{3}", token)))
