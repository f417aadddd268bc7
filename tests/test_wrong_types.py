import pytest

import ghirbal
from ghirbal.vectors import train_vectors


def test_a_list_is_refused_by_name(tmp_path):
    with pytest.raises(ghirbal.InputError, match="one text"):
        ghirbal.tokenize(["مرحبا"])
    with pytest.raises(ghirbal.InputError, match="Posts"):
        train_vectors(["مرحبا"], tmp_path / "vectors")


def test_a_table_of_one_column_is_a_list_of_texts(undefended):
    table = pytest.importorskip("pandas").DataFrame({"text": ["يا غبي", "صباح الخير"], "id": ["1", "2"]})
    assert undefended.predict(table[["text"]]).tolist() == undefended.predict(table["text"]).tolist()
    with pytest.raises(ghirbal.InputError, match="one column"):
        undefended.predict(table)
