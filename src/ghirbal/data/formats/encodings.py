"""The encoding of a text file: Unicode, the one that the user named, or the one that charset-normalizer is sure of."""

import codecs
import json
import re

from ghirbal.errors import InputError
from ghirbal.progress import log

# Windows, ISO, DOS and Mac Arabic, and those that could be taken for them.
_ARABIC, _OTHERS = ["cp1256", "iso8859_6", "cp720", "cp864", "mac_arabic"], ["cp1252", "cp1251"]
_MAC_SIGNS = re.compile(b"[\x80-\xa0]")
# Arabic that is read as Western or Cyrillic.
_GARBLED = re.compile("[\xa1-\xff]{3}|[\u0400-\u04ff]")
_CLEAR_LEAD = 0.1
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (encoding= in Python), such as cp1256 for Windows."


def encoding_of(name: str, start: bytes, telling: bytes, named: str | None) -> str:
    """`start` is the file's first block, and `telling` the first one that is not plain ASCII.

    A file that is plainly Unicode stays so whatever is `named`, since a folder may hold files of both kinds.
    """
    named = named and _checked(named)
    if (marked := json.detect_encoding(start)) in ("utf-16", "utf-32", "utf-8-sig"):
        return marked
    if named and named.startswith("utf"):
        return named
    if telling.count(0) > 1 + len(telling) // 1000:
        raise InputError(f"{name} is not text, a workbook or Parquet, or is UTF-16 with no byte-order mark. {_ADVICE}")
    if _is_utf8(telling):
        return "utf-8"
    return named or _legacy_encoding(name, telling)


def _legacy_encoding(name: str, telling: bytes) -> str:
    from charset_normalizer import from_bytes

    sample = b"\n".join(line for line in telling.splitlines() if not line.isascii())
    # Mac has ISO's letters, and spaces and signs where ISO has a no-break space and controls.
    possible = [other for other in _ARABIC + _OTHERS if other != "iso8859_6" or not _MAC_SIGNS.search(sample)]
    fits = list(from_bytes(sample, cp_isolation=possible))
    is_clear = fits and all(fits[0].coherence >= other.coherence + _CLEAR_LEAD for other in fits[1:])
    if not is_clear or (fits[0].encoding in _OTHERS and _GARBLED.search(str(fits[0]))):
        raise InputError(f"{name} is not UTF-8, and its encoding cannot be told for sure. {_ADVICE}")
    log.info(f"{name} is not UTF-8; reading it as {fits[0].encoding}. --encoding changes this.")
    return fits[0].encoding


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {encoding!r}. Usual ones are utf-8, cp1256 and cp720.") from error
    return codecs.lookup(encoding).name


def _is_utf8(block: bytes) -> bool:
    """A few damaged bytes leave a file UTF-8: any other reading would garble all of its Arabic."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return (text.count("\ufffd") - block.count("\ufffd".encode())) * 2 <= beyond_ascii
