"""Finding the header row, which may stand under a title or be absent."""

from collections import Counter
from collections.abc import Sequence
from itertools import starmap

from ghirbal.data.cells import Row, cell_text, is_blank, is_number, shown
from ghirbal.data.formats.columns import Values, column_values
from ghirbal.data.names import LABEL_WORDS, TEXT_WORDS, head_word, is_usual_name, name_words, same_name
from ghirbal.progress import log

_SEARCHED_ROWS = 25
_COMPARED_ROWS = 300
_LONGEST_NAME = 80


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if not is_blank(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def find_header(head: Sequence[Row], asked: Sequence[str]) -> int | None:
    """The header's position among the first rows. `asked` holds the column names that the user gave."""
    named = find_named_header(head, asked)
    return _find_unlike_row(_as_text(head)) if named is None else named


def find_named_header(head: Sequence[Row], asked: Sequence[str]) -> int | None:
    """The first of the rows that hold the most usual column names."""
    rows = _as_text(head)
    scores = {position: _name_score(row, asked) for position, row in enumerate(rows[:_SEARCHED_ROWS])}
    for position in sorted(scores, key=lambda position: -scores[position]):
        sure = scores[position] >= 4
        if scores[position] and (sure or (_may_end_title(rows, position) and not _is_like_data(rows, position))):
            return position
    return None


def title_rows(head: Sequence[Row]) -> int:
    """In a table with no header, how many rows a title takes: single cells, set apart by an empty row."""
    filled = [_filled(row) for row in _as_text(head[:_SEARCHED_ROWS])]
    first_full = next((position for position, count in enumerate(filled) if count > 1), 0)
    return first_full if first_full and not filled[first_full - 1] else 0


def _as_text(head: Sequence[Row]) -> list[list[str]]:
    return [[cell_text(cell).strip() for cell in row] for row in head[:_COMPARED_ROWS]]


def _name_score(row: list[str], asked: Sequence[str]) -> int:
    """Two for a text name, two for a label name, and less for names that could be short posts."""
    whole = {words[0] for words in map(name_words, row) if len(words) == 1}
    heads = set(map(head_word, row))
    score = sum(bool(whole & words) + bool(heads & words) for words in (TEXT_WORDS, LABEL_WORDS))
    all_could_be_names = all(map(_could_be_name, row))
    is_phrase = not whole & (TEXT_WORDS | LABEL_WORDS) and (not all_could_be_names or " " in _lone_cell(row))
    if is_phrase or (score < 4 and any(len(cell) > _LONGEST_NAME for cell in row)):
        score = 0
    elif not score and _filled(row) > 1 and all_could_be_names:
        score = any(map(is_usual_name, row))
    return score + 4 * sum(any(same_name(cell, name) for cell in row) for name in asked)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _lone_cell(row: list[str]) -> str:
    return "".join(row) if _filled(row) == 1 else ""


def _could_be_name(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and len(cell.split()) <= 3 and not is_number(cell)


def _may_end_title(rows: list[list[str]], position: int) -> bool:
    """Whether the rows above are narrower than this one, or set apart from it, and the rows below are no wider."""
    above, filled = rows[:position], _filled(rows[position])
    if filled == 1 and usual_width(rows[position + 1 :]) > len(rows[position]) and position + 1 < len(rows):
        return not any(map(any, above)) and not any(values.categorical for values in _below(rows, position)[1:])
    if filled == 1 and sum(len(values.cells) * 2 > len(rows) for values in _below(rows, position)) > 2:
        return False
    if filled == 1 and len(rows[position]) == 1 and sum(map(any, above)) > 2:
        return False
    return all(_filled(row) < filled for row in above) or not any(above[-1])


def _below(rows: list[list[str]], position: int) -> list[Values]:
    below = [row for row in rows[position + 1 :] if row != rows[position]]
    return column_values(below, max(usual_width(below), len(rows[position])))


def _is_like_data(rows: list[list[str]], position: int) -> bool:
    """Whether one of the row's cells is a value that its column goes on to hold."""
    return any(
        (values.categorical and cell.casefold() in values.distinct) or (values.numeric and is_number(cell))
        for cell, values in zip(rows[position], _below(rows, position), strict=False)
    )


def _find_unlike_row(rows: list[list[str]]) -> int | None:
    if rows and _is_frame_header(rows[0]):
        return 0
    searched = range(min(len(rows), _SEARCHED_ROWS))
    position = next((position for position in searched if _is_unlike_data(rows, position)), None)
    if position is not None:
        log.info(f"Taking this row for the header: {', '.join(map(shown, rows[position]))}.")
    return position


def _is_unlike_data(rows: list[list[str]], position: int) -> bool:
    """A header with unusual names: a full row of short cells, none of which fits the column under it."""
    row = rows[position]
    if not any(row) or len(row) < usual_width(rows) or rows.count(row) > 1 or not all(map(_could_be_name, row)):
        return False
    if not _may_end_title(rows, position) or _is_like_data(rows, position):
        return False
    columns = [(cell, values) for cell, values in zip(row, _below(rows, position), strict=False) if values.cells]
    return all(starmap(_could_head, columns)) and any(cell and _stands_out(cell, values) for cell, values in columns)


def _is_frame_header(row: list[str]) -> bool:
    """pandas numbers unnamed columns from 0."""
    names = list(filter(None, row))
    return len(names) > 1 and names == list(map(str, range(len(names))))


def _could_head(cell: str, values: Values) -> bool:
    """Over posts, three words are more likely a short post; only a column of numbers may lack a name."""
    return len(cell.split()) < 3 or values.words < 2 if cell else not values.words


def _stands_out(cell: str, values: Values) -> bool:
    is_identifier = cell.isascii() and cell.isidentifier() and values.words > 2
    in_other_script = sum(map(str.isascii, values.cells)) * 10 < len(values.cells)
    many = len(values.cells) >= 4
    return values.numeric or (values.categorical and many) or (is_identifier and ("_" in cell or in_other_script))
