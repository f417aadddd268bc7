"""Any vectors survive each format exactly, and any damage gives vectors or an InputError."""

import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ghirbal.errors import InputError
from ghirbal.text import get_profile
from ghirbal.vectors import Vectors, export_vectors, import_vectors
from ghirbal.vectors.vocabulary import Vocabulary

LETTERS = st.characters(exclude_categories=["Z", "Cc", "Cs"], exclude_characters="\u2800")
WORDS = st.text(LETTERS, min_size=1, max_size=6) | st.sampled_from(["كتاب", "أبو_ظبي", "👍🏽", "3", "1.5", "nan", "-"])
# Floats whose bytes are spaces, line ends and digits, which a reader of the binary format could take for text.
LIKE_TEXT = [float(np.frombuffer(text, "<f4")[0]) for text in (b"    ", b"\n\n\n\n", b"1 2\n", b"1234", b"1\n\n ")]
VALUES = st.floats(-(2.0**40), 2.0**40, width=32) | st.sampled_from(LIKE_TEXT)
EDITS = st.lists(st.tuples(st.integers(0, 2_000), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=3)

quick = settings(max_examples=60)


@st.composite
def sets(draw):
    words = draw(st.lists(WORDS, min_size=1, max_size=6, unique=True))
    matrix = draw(arrays(np.float32, (len(words), draw(st.integers(1, 9))), elements=VALUES))
    matrix[-1, -1] = 1  # Or every byte of a binary file could be text, and nothing could tell the two apart.
    return words, matrix


def ours(words, matrix):
    return Vectors(Vocabulary(words, get_profile("none")), matrix)


def theirs(gensim, words, matrix):
    (keyed := gensim.models.KeyedVectors(matrix.shape[1])).add_vectors(words, matrix)
    return keyed


def assert_holds(vectors, words, matrix):
    assert vectors.words == words
    assert np.array_equal(vectors.matrix, matrix)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@quick
@given(sets(), st.sampled_from(["a.vec", "a.bin", "a.vec.gz", "a.bin.gz"]))
def test_gensim_reads_what_is_exported(gensim, scratch, held, name):
    export_vectors(ours(*held), scratch / name)
    keyed = gensim.models.KeyedVectors.load_word2vec_format(scratch / name, binary=".bin" in name)
    assert keyed.index_to_key == held[0]
    assert np.array_equal(keyed.vectors, held[1])
    assert_holds(import_vectors(scratch / name), *held)


@quick
@given(sets(), st.sampled_from(["b.vec", "b.bin"]))
@example((["a", "b"], np.array([LIKE_TEXT[2:4], [1, 2]], np.float32)), "b.bin")
def test_word2vec_files_of_gensim_are_imported(gensim, scratch, held, name):
    theirs(gensim, *held).save_word2vec_format(str(scratch / name), binary=".bin" in name)
    assert_holds(import_vectors(scratch / name), *held)


@quick
@given(sets(), st.sampled_from(["m", "m.gz"]), st.integers(2, 5), st.sampled_from([0, 10**9]))
def test_pickles_of_gensim_are_imported(gensim, scratch, held, name, protocol, side_files_from):
    theirs(gensim, *held).save(str(scratch / name), sep_limit=side_files_from, pickle_protocol=protocol)
    assert_holds(import_vectors(scratch / name), *held)


@quick
@given(sets())
def test_a_saved_set_opens_and_finds_each_word(scratch, held):
    ours(*held).save(scratch / "set")
    assert_holds(vectors := Vectors.load(scratch / "set"), *held)
    assert list(map(vectors.vocabulary.row, held[0])) == list(range(len(vectors)))


@pytest.fixture(scope="module")
def whole(gensim, tmp_path_factory):
    folder, held = tmp_path_factory.mktemp("whole"), (["كتاب", "قلم", "بيت"], np.eye(3, dtype=np.float32) + 1)
    ours(*held).save(folder / "set")
    for name in ("a.vec", "a.bin", "a.bin.gz"):
        export_vectors(ours(*held), folder / name)
    theirs(gensim, *held).save(str(folder / "pickle"))
    theirs(gensim, *held).save(str(folder / "parts"), sep_limit=0)
    return folder


@pytest.mark.parametrize(
    ("damaged", "opened"),
    [
        *((name, name) for name in ("a.vec", "a.bin", "a.bin.gz", "pickle")),
        ("parts.vectors.npy", "parts"),
        *((f"set/{name}", "set") for name in ("vectors.json", "vectors.npy", "codes.npy", "words.txt")),
    ],
)
@settings(max_examples=25)
@given(edits=EDITS)
@example(edits=[(10, 1, b"(")])
def test_damage_gives_vectors_or_a_message(whole, scratch, damaged, opened, edits):
    copy = shutil.copytree(whole, scratch / "copy", dirs_exist_ok=True)
    content = bytearray((copy / damaged).read_bytes())
    for at, size, new in edits:
        at %= len(content)
        content[at : at + size] = new
    (copy / damaged).write_bytes(content)
    with suppress(InputError):
        vectors = (Vectors.load if opened == "set" else import_vectors)(copy / opened)
        assert all(abs(cosine) < 1.001 for _, cosine in vectors.similar(vectors.words[0]))


def test_values_that_are_no_numbers_are_named(cli, whole, tmp_path):
    folder = shutil.copytree(whole / "set", tmp_path / "set")
    np.load(folder / "vectors.npy", mmap_mode="r+")[0] = np.nan
    result = cli("vectors", "similarity", folder, "كتاب", "قلم", "--json")
    assert (result.code, "damaged" in result.err) == (2, True)


def test_a_setting_of_the_wrong_type_is_damage(folder, tmp_path):
    manifest = shutil.copytree(folder, tmp_path / "set") / "vectors.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"رابطويب"', "{}"), "utf-8")
    with pytest.raises(InputError, match="damaged"):
        Vectors.load(tmp_path / "set")
