import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.data.cells import unescape_formula
from ghirbal.data.formats import quoting

cells = st.text(st.sampled_from([*"\"',;\t\r\n =+-@1aكﻻ😀\x7f\x80\u07ff\u0800\uffff\U00010000", "\ud83d"]), max_size=4)


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("worth_compiling", [-1, 10**9], ids=["compiled", "interpreted"])
@given(st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[cells] * width), min_size=1, max_size=4)))
def test_pythons_reader_gets_the_cells_back_and_none_is_a_formula(delimiter, worth_compiling, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quoting, "_WORTH_COMPILING", worth_compiling)
        written = quoting.delimited_lines(list(zip(*rows, strict=True)), [True] * len(rows[0]), delimiter)
    read = list(csv.reader(io.StringIO(written.decode(), newline=""), delimiter=delimiter, strict=True))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in read for cell in row)
    expected = [[cell.encode(errors="backslashreplace").decode() for cell in row] for row in rows]
    assert [list(map(unescape_formula, row)) for row in read] == expected
