"""A post as a site shows it: without tags, Markdown, character references and direction overrides."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from ghirbal.text.packed import Packed, encode, pack
from ghirbal.text.restoration.rude import count_rude, rude_words_like
from ghirbal.text.script import word_set
from ghirbal.text.steps import Aligned, Spans, unchanged

# The start and end of a stretch of text, and what takes its place.
Edit = tuple[int, int, str]

_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\u202d\u202e"
_OPENS_MARKUP = np.zeros(0x110000, bool)
_OPENS_MARKUP[encode(f"<&*~`|]_{_LEFT_TO_RIGHT}{_RIGHT_TO_LEFT}")] = True

_BLOCKS = word_set("br p div li ul ol hr tr td th table blockquote pre h1 h2 h3 h4 h5 h6")
_INLINE = word_set("a b i u s em strong span font small big sub sup mark del ins code img wbr bdi bdo")
_TAG = re.compile(r"<!--[^<>]{0,500}-->|<(/?)([A-Za-z][A-Za-z0-9-]{0,20})(?:[\s/][^<>]{0,500})?>")
_LINK = re.compile(r"""(!?\[)[^\[\]\n]{0,500}(\]\([!-'*-~]{0,2000}(?: "[ !#-~]{0,200}")?\))""")
# As in Markdown, one underscore inside a word is no emphasis.
_EMPHASIS = re.compile(
    r"(\*{1,3}|~~|\|\||`|(?<![\w#@])_{1,3}|__)(?=[^\W\d_])[^*~|`_\n]{1,500}(?<!\s)(\1)(?!(?<!__)(?<=_)\w)"
)
_STARRED_WORD = re.compile(r"(?<![\w*])[ء-ي]{1,12}(?:\*{1,3}[ء-ي]{1,12}){2}(?![\w*])")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z][A-Za-z0-9]{1,31};)")
_OVERRIDE = re.compile(f"[{_LEFT_TO_RIGHT}{_RIGHT_TO_LEFT}]([^\u202a-\u202e\u2066-\u2069\n]+)")
_ARABIC, _NOT_ARABIC = re.compile("[ء-ي]"), re.compile("[0-9A-Za-z]+")


def rendered(texts: Packed) -> Packed:
    """Only the few posts that may hold markup are looked at."""
    characters, offsets = texts
    places = np.flatnonzero(_OPENS_MARKUP[characters])
    if len(places) == 0:
        return texts
    rows = offsets.searchsorted(places, "right") - 1
    # Hashtags are full of underscores, which follow an Arabic letter.
    in_hashtag = (characters[places] == ord("_")) & (characters[places - 1] >> 8 == 6) & (places > offsets[rows])
    rows = np.unique(rows[~in_hashtag | (characters[np.minimum(places + 1, len(characters) - 1)] == ord("_"))])
    written = texts.take(rows).texts()
    shown = [_render(text, None)[0] for text in written]
    if shown == written:
        return texts
    posts = texts.texts()
    for row, text in zip(rows.tolist(), shown, strict=True):
        posts[row] = text
    return pack(posts)


def rendered_aligned(text: str) -> Aligned:
    shown, spans = _render(text, unchanged(text).spans)
    assert spans is not None
    return Aligned(shown, spans)


def _render(text: str, spans: Spans | None) -> tuple[str, Spans | None]:
    for find in _PASSES:
        if not (edits := list(find(text))):
            continue
        kept = list(pairwise([0, *(place for start, end, _ in edits for place in (start, end)), len(text)]))[::2]
        if spans is not None:
            rows = [spans[slice(*kept[0])]]
            for (start, end, shown), after in zip(edits, kept[1:], strict=True):
                rows += [np.full((len(shown), 2), (spans[start, 0], spans[end - 1, 1])), spans[slice(*after)]]
            spans = np.concatenate(rows)
        inserts = [*(shown for *_, shown in edits), ""]
        text = "".join(text[start:end] + shown for (start, end), shown in zip(kept, inserts, strict=True))
    return text, spans


def _tags(text: str) -> Iterator[Edit]:
    """Arabic inside a tag stays, for sites that show tags as written, unless the tag breaks a word."""
    tags = list(_TAG.finditer(text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    for tag in tags:
        name, (start, end) = (tag[2] or "").lower(), tag.span()
        breaks_word = text[start - 1 : start].isalpha() and text[end : end + 1].isalpha()
        is_tag = not name or name in _BLOCKS or name in _INLINE or name in closed
        if is_tag and (breaks_word or not _ARABIC.search(tag[0])):
            yield start, end, " " if name in _BLOCKS else ""


def _both_ends(pairs: Iterable[re.Match[str]]) -> Iterator[Edit]:
    return ((*pair.span(end), "") for pair in pairs for end in (1, 2))


def _links(text: str) -> Iterator[Edit]:
    return _both_ends(_LINK.finditer(text))


def _emphasis(text: str) -> Iterator[Edit]:
    """Stars that stand for the letters of a rude word are left for restoration."""
    censored = {at for word in _STARRED_WORD.finditer(text) if rude_words_like(word[0]) for at in range(*word.span())}
    return _both_ends(
        pair for pair in _EMPHASIS.finditer(text) if pair.start() not in censored and not _spans_words(pair)
    )


def _spans_words(pair: re.Match[str]) -> bool:
    """Marks inside two different words, as in ح**ر ك**ب, are no pair."""
    inside_word = (
        pair.string[pair.start() - 1 : pair.start()].isalpha() or pair.string[pair.end() : pair.end() + 1].isalpha()
    )
    return inside_word and " " in pair[0]


def _references(text: str) -> Iterator[Edit]:
    return ((*found.span(), html.unescape(found[0])) for found in _REFERENCE.finditer(text))


def _overrides(text: str) -> Iterator[Edit]:
    """Letters run backwards under an override against their script. Where the other order is ruder, it is taken."""
    for found in _OVERRIDE.finditer(text):
        written, backwards = found[1], found[1][::-1]
        if _ARABIC.search(written):
            backwards = _NOT_ARABIC.sub(lambda run: run[0][::-1], backwards)
            reverse = (count_rude(backwards), found[0][0] == _LEFT_TO_RIGHT) > (count_rude(written), False)
        else:
            reverse = found[0][0] == _RIGHT_TO_LEFT
        if reverse:
            yield *found.span(1), backwards


# Emphasis can hold emphasis.
_PASSES: tuple[Callable[[str], Iterable[Edit]], ...] = (_tags, _links, _emphasis, _emphasis, _references, _overrides)
