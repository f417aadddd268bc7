import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from ghirbal.errors import InputError
from ghirbal.vectors import Vectors, import_vectors


@pytest.fixture(scope="module")
def peer(gensim, labelled):
    return gensim.models.Word2Vec([post.split() for post in labelled[0][:200]], vector_size=10, epochs=1, workers=1)


def assert_same(vectors, keyed):
    assert vectors.words == keyed.index_to_key
    assert np.array_equal(vectors.matrix, keyed.vectors)


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.vec.gz", "a.bin.gz"])
def test_word2vec_files_pass_both_ways_exactly(gensim, cli, folder, peer, tmp_path, name):
    file, binary = tmp_path / name, ".bin" in name
    assert cli("vectors", "export", folder, file).code == 0
    assert_same(Vectors.load(folder), gensim.models.KeyedVectors.load_word2vec_format(file, binary=binary))
    assert_same(import_vectors(file), gensim.models.KeyedVectors.load_word2vec_format(file, binary=binary))
    peer.wv.save_word2vec_format(str(file), binary=binary)
    assert cli("vectors", "import", file, "-o", tmp_path / "set").code == 0
    assert_same(Vectors.load(tmp_path / "set"), peer.wv)


@pytest.mark.parametrize(
    "content", ["\ufeff3 2\r\nأ 1 2 \r\n\r\nب ج 3 4\r\nأ 5 6\r\n", "أ\t1\t2\nب_ج\t3e0\t4.0"], ids=["windows", "glove"]
)
def test_text_as_other_tools_write_it(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    vectors = import_vectors(tmp_path / "a.txt")
    assert (vectors.words, vectors.matrix.tolist()) == (["أ", "ب_ج"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("m", {"pickle_protocol": 2}),
        ("m", {"pickle_protocol": 5}),
        ("m.mdl", {"sep_limit": 0}),
        ("m.gz", {"sep_limit": 0}),
    ],
)
def test_gensim_pickles(peer, tmp_path, whole, name, options):
    (peer if whole else peer.wv).save(str(tmp_path / name), **options)
    assert_same(import_vectors(tmp_path / name), peer.wv)


@pytest.mark.parametrize(
    ("name", "saving"), [("m", {}), ("m", {"sep_limit": 0}), ("m.gz", {"sep_limit": 0})], ids=["one", "side", "gzip"]
)
@pytest.mark.parametrize("ngrams", [{}, {"min_n": 1, "max_n": 2}, {"min_n": 9, "max_n": 12}, {"max_n": 0}])
def test_gensim_fasttext_gives_the_vectors_that_gensim_gives(gensim, labelled, tmp_path, name, saving, ngrams):
    posts = [[*post.split(), "café"] for post in labelled[0][:50]]
    model = gensim.models.FastText(posts, vector_size=10, epochs=1, workers=1, bucket=997, **ngrams)
    for saved in (model, model.wv):
        saved.save(str(tmp_path / name), **saving)
        assert_same(import_vectors(tmp_path / name), model.wv)


def test_a_missing_side_file_of_fasttext_is_one_that_gensim_wrote(gensim, tmp_path):
    gensim.models.FastText([["a"] * 9], vector_size=4, bucket=50).save(str(tmp_path / "m"), sep_limit=100)
    (tmp_path / "m.wv.vectors_ngrams.npy").unlink()
    with pytest.raises(InputError, match=r"m\.wv\.vectors_ngrams\.npy"):
        import_vectors(tmp_path / "m")


@pytest.mark.parametrize("name", ["compatible-hash-true.model", "ft_kv_3.6.0.model.gz", "fasttext_old_sep"])
def test_fasttext_of_old_gensim_releases(name):
    assert import_vectors(pytest.importorskip("gensim.test.utils").datapath(name)).matrix.any()


@pytest.mark.parametrize("version", ["0.12.0", "1.0.1", "2.3.0", "3.2.0", "3.4.0"])
def test_pickles_of_old_gensim_releases(version):
    vectors = import_vectors(pytest.importorskip("gensim.test.utils").datapath(f"old_w2v_models/w2v_{version}.mdl"))
    assert set(vectors.words) == {"first", "second", "sentence"}


def test_old_pickles_hold_what_gensim_reads(gensim):
    file = pytest.importorskip("gensim.test.utils").datapath("model-from-gensim-3.8.0.w2v")
    assert_same(import_vectors(file), gensim.models.Word2Vec.load(file).wv)
    file = pytest.importorskip("gensim.test.utils").datapath("word2vec_pre_kv_sep_py2")
    assert np.array_equal(import_vectors(file).matrix, np.load(f"{file}.syn0.npy"))


class Marker:
    """Unpickling this in the ordinary way makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_code_in_a_file_runs(peer, tmp_path):
    marker, file = Marker(tmp_path / "ran"), tmp_path / "model"
    file.write_bytes(pickle.dumps(marker))
    with pytest.raises(InputError, match="not a whole gensim"):
        import_vectors(file)
    keyed = pickle.loads(pickle.dumps(peer.wv))
    keyed.extra = marker
    keyed.save(str(file), sep_limit=0)
    assert_same(import_vectors(file), peer.wv)
    np.save(f"{file}.vectors.npy", np.array([marker]), allow_pickle=True)
    with pytest.raises(InputError, match="not a whole array"):
        import_vectors(file)
    Path(f"{file}.vectors.npy").unlink()
    with pytest.raises(InputError, match=r"side file, model\.vectors\.npy"):
        import_vectors(file)
    assert not marker.path.exists()


@pytest.mark.parametrize(
    ("more", "profile", "query", "found"),
    [
        (["مدرسه", "ابو_ظبي"], "aravec", "أبو ظبى", "ابو_ظبي"),
        (["سعودين"], "aravec", "سعوديين", "سعودين"),
        (["مدرسه", "رابطويب"], "arab2vec", "مدرسسسسة", "مدرسه"),
        (["مدرسة", "أنا", "إلى", "على", "رابطويب"], "arab2vec", "مدرسسسسة", "مدرسة"),
        (["مدرسة", "أنا", "إلى", "على"], "none", "مدرسة", "مدرسة"),
    ],
)
def test_the_words_tell_their_cleaning(tmp_path, more, profile, query, found):
    words = more + ["".join(letters) for letters in product("بتثجحخدذرز", repeat=3)]
    (tmp_path / "a.vec").write_text("\n".join(f"{word} 1 2" for word in words), encoding="utf-8")
    import_vectors(tmp_path / "a.vec").save(tmp_path / "set")
    vectors = Vectors.load(tmp_path / "set")
    assert (vectors.profile.name, words[vectors.vocabulary.row(query)]) == (profile, found)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a word2vec file"),
        (b"some plain words\n", "not a word2vec file"),
        (b"99999999999 2\na 1 2\n", "promises"),
        (b"2 2\na \0\0\x80?\0\0\x80?b \0\0", "promises 2 words and holds 1"),
        (b"2 2\na 1 2\nb 1\n", "Entry 2"),
        (b"1 2\na nan 2\n", "not finite"),
        (b"0 2\n", "0 words"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "Give the .vec file"),
        (b"PK\x03\x04", "Unpack it"),
        (b"\x80\x02}", "not a whole gensim"),
        (b"\x1f\x8b\x08", "gzip"),
    ],
)
def test_bad_files(cli, tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    result = cli("vectors", "import", tmp_path / "file", "-o", tmp_path / "set")
    assert result.code == 2
    assert message in result.err
    assert not (tmp_path / "set").exists()
